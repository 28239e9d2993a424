// Follows the grammar of the Itanium C++ ABI, section 5.1.
#include "mangler.h"

#include <libiberty/demangle.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/bytes.h"

#define LEFT(node) ((node)->u.s_binary.left)
#define RIGHT(node) ((node)->u.s_binary.right)

typedef struct demangle_component node_t;

enum { CODE_SIZE = 4 };

static void learn(struct sprof_table *codes, enum sprof_fragment kind, const char *list) {
  for (size_t length; (length = strcspn(list, " ")); list += length + (list[length] == ' ')) {
    SPROF_CLEANUP(sprof_mangling_deinit) struct sprof_mangling mangling;
    if (!sprof_mangling_init(&mangling, kind, list, length))
      continue;
    uint64_t key = sprof_mangling_key(&mangling, mangling.root);
    memcpy(sprof_table_get(codes, &key, sizeof key, NULL), list, length);
  }
}

struct sprof_table *sprof_mangler_codes(void) {
  struct sprof_table *codes = sprof_table_create(CODE_SIZE);
  learn(codes, SPROF_FRAGMENT_TYPE, "v w b c a h s t i j l m x y n o f d e g z Di Ds Du Dn Da Dc");
  learn(codes, SPROF_FRAGMENT_NAME,
        "St Sa Sb Ss Si So Sd nw na dl da aw ps ng ad de co pl mi ml dv rm an or eo aS pL mI mL dV "
        "rM aN oR eO ls rs lS rS eq ne lt gt le ge ss nt aa oo pp mm cm pm pt cl ix");
  return codes;
}

struct mangler {
  const struct sprof_table *codes;
  struct sprof_mangling *tree;
  const bool *is_static;
  struct sprof_table *substitutions; // keys, in order
  struct sprof_buffer out;
  bool failed;
};

static void put(struct mangler *mangler, const char *text) {
  sprof_write_bytes(&mangler->out, text, strlen(text));
  mangler->failed |= mangler->out.count > SPROF_MAX_MANGLING;
}

static void put_number(struct mangler *mangler, long number) {
  char digits[24];
  snprintf(digits, sizeof digits, "%ld", number);
  put(mangler, digits);
}

// _, 0_, 1_ and so on.
static void put_index(struct mangler *mangler, long index) {
  if (index)
    put_number(mangler, index - 1);
  put(mangler, "_");
}

static void put_base36(struct mangler *mangler, size_t number) {
  if (number >= 36)
    put_base36(mangler, number / 36);
  put(mangler, (char[]){"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[number % 36], '\0'});
}

static const char *code_of(struct mangler *mangler, node_t *node) {
  uint64_t key = sprof_mangling_key(mangler->tree, node);
  return sprof_table_find(mangler->codes, &key, sizeof key);
}

// Writes the code or the back-reference that stands for a type or prefix, if there is one.
static bool put_short_form(struct mangler *mangler, node_t *node) {
  uint64_t key = sprof_mangling_key(mangler->tree, node);
  const char *code = code_of(mangler, node);
  const void *earlier = sprof_table_find(mangler->substitutions, &key, sizeof key);
  if (code) {
    put(mangler, code);
  } else if (earlier) {
    put(mangler, "S");
    if (sprof_table_index(earlier))
      put_base36(mangler, sprof_table_index(earlier) - 1);
    put(mangler, "_");
  }
  return code || earlier || mangler->failed;
}

static void remember(struct mangler *mangler, node_t *node) {
  uint64_t key = sprof_mangling_key(mangler->tree, node);
  sprof_table_get(mangler->substitutions, &key, sizeof key, NULL);
}

static void put_type(struct mangler *mangler, node_t *node);
static void put_encoding(struct mangler *mangler, node_t *node);

static void put_parameters(struct mangler *mangler, node_t *list) {
  if (!list || !LEFT(list))
    put(mangler, "v");
  for (; list && LEFT(list); list = RIGHT(list))
    put_type(mangler, LEFT(list));
}

static void put_signature(struct mangler *mangler, node_t *function) {
  mangler->failed |= function->type != DEMANGLE_COMPONENT_FUNCTION_TYPE;
  if (mangler->failed)
    return;
  if (LEFT(function))
    put_type(mangler, LEFT(function));
  put_parameters(mangler, RIGHT(function));
}

static void put_digits(struct mangler *mangler, const node_t *node) {
  mangler->failed |= node->type != DEMANGLE_COMPONENT_NAME;
  if (!mangler->failed)
    sprof_write_bytes(&mangler->out, node->u.s_name.s, node->u.s_name.len);
}

static void put_arguments(struct mangler *mangler, const char *opening, node_t *list) {
  put(mangler, opening);
  for (; list && LEFT(list) && !mangler->failed; list = RIGHT(list)) {
    node_t *argument = LEFT(list);
    if (argument->type == DEMANGLE_COMPONENT_TEMPLATE_ARGLIST) {
      put_arguments(mangler, "J", argument);
    } else if (argument->type == DEMANGLE_COMPONENT_LITERAL ||
               argument->type == DEMANGLE_COMPONENT_LITERAL_NEG) {
      put(mangler, "L");
      put_type(mangler, LEFT(argument));
      put(mangler, argument->type == DEMANGLE_COMPONENT_LITERAL ? "" : "n");
      put_digits(mangler, RIGHT(argument));
      put(mangler, "E");
    } else {
      put_type(mangler, argument);
    }
  }
  put(mangler, "E");
}

static void put_identifier(struct mangler *mangler, const node_t *node, bool is_function) {
  static const char anonymous[] = "(anonymous namespace)";
  if (node->u.s_name.len == sizeof anonymous - 1 &&
      !memcmp(node->u.s_name.s, anonymous, sizeof anonymous - 1)) {
    put(mangler, "12_GLOBAL__N_1");
    return;
  }
  if (is_function && mangler->is_static && mangler->is_static[node - mangler->tree->nodes])
    put(mangler, "L");
  put_number(mangler, node->u.s_name.len);
  put_digits(mangler, node);
}

static void put_unqualified(struct mangler *mangler, node_t *node, bool is_function) {
  switch (node->type) {
  case DEMANGLE_COMPONENT_NAME:
    put_identifier(mangler, node, is_function);
    break;
  case DEMANGLE_COMPONENT_TAGGED_NAME:
    put_unqualified(mangler, LEFT(node), is_function);
    put(mangler, "B");
    put_unqualified(mangler, RIGHT(node), false);
    break;
  case DEMANGLE_COMPONENT_CTOR:
    put(mangler, "C");
    put_number(mangler, node->u.s_ctor.kind);
    break;
  case DEMANGLE_COMPONENT_DTOR:
    put(mangler, "D");
    put_number(mangler, node->u.s_dtor.kind - (node->u.s_dtor.kind < gnu_v3_unified_dtor));
    break;
  case DEMANGLE_COMPONENT_CONVERSION:
    put(mangler, "cv");
    put_type(mangler, LEFT(node));
    break;
  case DEMANGLE_COMPONENT_LAMBDA:
    put(mangler, "Ul");
    put_parameters(mangler, node->u.s_unary_num.sub);
    put(mangler, "E");
    put_index(mangler, node->u.s_unary_num.num);
    break;
  case DEMANGLE_COMPONENT_UNNAMED_TYPE:
    put(mangler, "Ut");
    put_index(mangler, node->u.s_number.number);
    break;
  default:
    mangler->failed |= !code_of(mangler, node);
    put(mangler, mangler->failed ? "" : code_of(mangler, node));
  }
}

static void put_prefix(struct mangler *mangler, node_t *node, bool is_function);

// A name, without the N and E around it.
static void put_components(struct mangler *mangler, node_t *node, bool is_function) {
  if (node->type == DEMANGLE_COMPONENT_TEMPLATE) {
    put_prefix(mangler, LEFT(node), is_function);
    put_arguments(mangler, "I", RIGHT(node));
  } else if (node->type == DEMANGLE_COMPONENT_QUAL_NAME) {
    put_prefix(mangler, LEFT(node), false);
    put_unqualified(mangler, RIGHT(node), is_function);
  } else if (node->type == DEMANGLE_COMPONENT_TEMPLATE_PARAM) {
    put(mangler, "T");
    put_index(mangler, node->u.s_number.number);
  } else {
    put_unqualified(mangler, node, is_function);
  }
}

static void put_prefix(struct mangler *mangler, node_t *node, bool is_function) {
  bool is_operator = node->type == DEMANGLE_COMPONENT_OPERATOR;
  if (!is_operator && put_short_form(mangler, node))
    return;
  put_components(mangler, node, is_function);
  remember(mangler, node);
}

// Nodes that add letters to their left subtree.
enum wrapper { TYPE_QUALIFIER, MEMBER_QUALIFIER, REFERENCE_QUALIFIER, MODIFIER };

// The letters of a node of that kind, or NULL.
static const char *letters_of(const node_t *node, enum wrapper kind) {
  static const struct {
    enum demangle_component_type type;
    enum wrapper kind;
    const char *letters;
  } all[] = {{DEMANGLE_COMPONENT_RESTRICT, TYPE_QUALIFIER, "r"},
             {DEMANGLE_COMPONENT_VOLATILE, TYPE_QUALIFIER, "V"},
             {DEMANGLE_COMPONENT_CONST, TYPE_QUALIFIER, "K"},
             {DEMANGLE_COMPONENT_RESTRICT_THIS, MEMBER_QUALIFIER, "r"},
             {DEMANGLE_COMPONENT_VOLATILE_THIS, MEMBER_QUALIFIER, "V"},
             {DEMANGLE_COMPONENT_CONST_THIS, MEMBER_QUALIFIER, "K"},
             {DEMANGLE_COMPONENT_REFERENCE_THIS, REFERENCE_QUALIFIER, "R"},
             {DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS, REFERENCE_QUALIFIER, "O"},
             {DEMANGLE_COMPONENT_POINTER, MODIFIER, "P"},
             {DEMANGLE_COMPONENT_REFERENCE, MODIFIER, "R"},
             {DEMANGLE_COMPONENT_RVALUE_REFERENCE, MODIFIER, "O"},
             {DEMANGLE_COMPONENT_COMPLEX, MODIFIER, "C"},
             {DEMANGLE_COMPONENT_PACK_EXPANSION, MODIFIER, "Dp"}};
  for (size_t i = 0; i < sizeof all / sizeof *all; i++)
    if (node->type == all[i].type && kind == all[i].kind)
      return all[i].letters;
  return NULL;
}

// What a qualifier applies to. The demangler lets that be missing, where it could not read it.
static bool unwrap(struct mangler *mangler, node_t **node) {
  mangler->failed |= !LEFT(*node);
  if (!mangler->failed)
    *node = LEFT(*node);
  return !mangler->failed;
}

static node_t *put_qualifiers(struct mangler *mangler, node_t *node, enum wrapper kind) {
  for (const char *letters; (letters = letters_of(node, kind)) && unwrap(mangler, &node);)
    put(mangler, letters);
  return node;
}

// In the global namespace or in std.
static bool is_unscoped(struct mangler *mangler, node_t *node) {
  if (node->type == DEMANGLE_COMPONENT_TEMPLATE)
    node = LEFT(node);
  if (node->type != DEMANGLE_COMPONENT_QUAL_NAME)
    return !letters_of(node, MEMBER_QUALIFIER);
  const char *scope = code_of(mangler, LEFT(node));
  return scope && !strcmp(scope, "St");
}

static void put_name(struct mangler *mangler, node_t *node, bool is_function) {
  if (node->type == DEMANGLE_COMPONENT_LOCAL_NAME) {
    put(mangler, "Z");
    put_encoding(mangler, LEFT(node));
    put(mangler, "E");
    put_name(mangler, RIGHT(node), false);
    return;
  }
  const char *reference = letters_of(node, REFERENCE_QUALIFIER);
  if (!reference && is_unscoped(mangler, node)) {
    put_components(mangler, node, is_function);
    return;
  }
  put(mangler, "N");
  if (reference && !unwrap(mangler, &node))
    return;
  node = put_qualifiers(mangler, node, MEMBER_QUALIFIER);
  put(mangler, reference ? reference : "");
  put_components(mangler, node, is_function);
  put(mangler, "E");
}

static void put_type(struct mangler *mangler, node_t *node) {
  if (put_short_form(mangler, node))
    return;
  if (letters_of(node, MODIFIER)) {
    put(mangler, letters_of(node, MODIFIER));
    put_type(mangler, LEFT(node));
  } else if (letters_of(node, TYPE_QUALIFIER)) {
    put_type(mangler, put_qualifiers(mangler, node, TYPE_QUALIFIER));
  } else if (node->type == DEMANGLE_COMPONENT_FUNCTION_TYPE || letters_of(node, MEMBER_QUALIFIER)) {
    node_t *function = put_qualifiers(mangler, node, MEMBER_QUALIFIER);
    put(mangler, "F");
    put_signature(mangler, function);
    put(mangler, "E");
  } else if (node->type == DEMANGLE_COMPONENT_PTRMEM_TYPE) {
    put(mangler, "M");
    put_type(mangler, LEFT(node));
    put_type(mangler, RIGHT(node));
  } else if (node->type == DEMANGLE_COMPONENT_ARRAY_TYPE) {
    put(mangler, "A");
    if (LEFT(node))
      put_digits(mangler, LEFT(node));
    put(mangler, "_");
    put_type(mangler, RIGHT(node));
  } else {
    put_name(mangler, node, false);
  }
  remember(mangler, node);
}

static void put_encoding(struct mangler *mangler, node_t *node) {
  bool has_signature = node->type == DEMANGLE_COMPONENT_TYPED_NAME;
  put_name(mangler, has_signature ? LEFT(node) : node, true);
  if (has_signature)
    put_signature(mangler, RIGHT(node));
}

char *sprof_mangle(const struct sprof_table *codes, struct sprof_mangling *tree,
                   const bool *is_static) {
  struct mangler mangler = {codes, tree, is_static, sprof_table_create(0), {0}, false};
  put(&mangler, "_Z");
  put_encoding(&mangler, tree->root);
  sprof_push(&mangler.out, 0);
  sprof_table_destroy(mangler.substitutions);
  if (!mangler.failed)
    return (char *)mangler.out.items;
  free(mangler.out.items);
  return NULL;
}
