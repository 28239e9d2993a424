#include "mangling.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

#include "support/bytes.h"

// The parser behind cplus_demangle_v3_components, which cannot be used since it leaves one field of
// this state unset. Libiberty exports the parser, but does not install its header, cp-demangle.h.
struct d_info {
  const char *text, *end;
  int options;
  const char *next;
  struct demangle_component *nodes;
  int node_count, node_capacity;
  struct demangle_component **substitutions;
  int substitution_count, substitution_capacity;
  // The parser's own fields, with room for more. All get their values from the library but one,
  // which is 0 if "sr" is to be read by the grammar of before 2021.
  int rest[32];
};

void cplus_demangle_init_info(const char *text, int options, size_t length, struct d_info *state);
struct demangle_component *cplus_demangle_mangled_name(struct d_info *state, int is_top_level);
struct demangle_component *cplus_demangle_type(struct d_info *state);

static bool parse(struct sprof_mangling *mangling, bool is_current_grammar) {
  struct d_info state;
  for (size_t i = 0; i < sizeof state.rest / sizeof *state.rest; i++)
    state.rest[i] = is_current_grammar;
  cplus_demangle_init_info(mangling->text, DMGL_PARAMS | DMGL_TYPES | DMGL_VERBOSE,
                           strlen(mangling->text), &state);
  free(mangling->nodes);
  free(mangling->keys);
  state.nodes = mangling->nodes = XNEWVEC(struct demangle_component, state.node_capacity);
  state.substitutions = XNEWVEC(struct demangle_component *, state.substitution_capacity);
  struct demangle_component *root = mangling->text[0] == '_'
                                        ? cplus_demangle_mangled_name(&state, true)
                                        : cplus_demangle_type(&state);
  free((void *)state.substitutions);
  mangling->root = *state.next ? NULL : root;
  mangling->keys = SPROF_NEW(uint64_t, state.node_capacity);
  return mangling->root;
}

bool sprof_mangling_init(struct sprof_mangling *mangling, enum sprof_fragment kind,
                         const char *text, size_t length) {
  *mangling = (struct sprof_mangling){0};
  if (!length || length > SPROF_MAX_MANGLING || text[0] == '_')
    return false;
  if (kind == SPROF_FRAGMENT_NAME && length == 2 && !memcmp(text, "St", 2))
    length = strlen(text = "3std");
  mangling->text = SPROF_NEW(char, length + 3);
  memcpy(stpcpy(mangling->text, kind == SPROF_FRAGMENT_TYPE ? "" : "_Z"), text, length);
  if (!parse(mangling, true) && !parse(mangling, false))
    return false;
  bool is_special = text[0] == 'G' || text[0] == 'T';
  return kind != SPROF_FRAGMENT_NAME ||
         (!is_special && mangling->root->type != DEMANGLE_COMPONENT_TYPED_NAME);
}

void sprof_mangling_deinit(struct sprof_mangling *mangling) {
  free(mangling->text);
  free(mangling->nodes);
  free(mangling->keys);
}

static uint64_t resolve(struct sprof_mangling *mangling, uint64_t hash) {
  uint64_t key = hash | 1;
  const uint64_t *equivalent =
      mangling->equivalents ? sprof_table_find(mangling->equivalents, &key, sizeof key) : NULL;
  if (equivalent) {
    mangling->has_equivalent = true;
    key = *equivalent;
  }
  if (mangling->seen)
    sprof_table_get(mangling->seen, &key, sizeof key, NULL);
  return key;
}

uint64_t sprof_mangling_identifier_key(struct sprof_mangling *mangling, const char *text,
                                       size_t length) {
  return resolve(mangling, sprof_hash(text, length, 0));
}

struct parts {
  uint64_t value;
  struct sprof_subtrees subtrees;
};

static struct parts parts_of(struct demangle_component *node) {
  switch (node->type) {
  case DEMANGLE_COMPONENT_NAME:
  case DEMANGLE_COMPONENT_SUB_STD:
    return (struct parts){0};
  case DEMANGLE_COMPONENT_OPERATOR:
    return (struct parts){.value = (uintptr_t)node->u.s_operator.op};
  case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
    return (struct parts){node->u.s_extended_operator.args,
                          {.left = &node->u.s_extended_operator.name}};
  case DEMANGLE_COMPONENT_FIXED_TYPE:
    return (struct parts){2 * node->u.s_fixed.accum + node->u.s_fixed.sat,
                          {.left = &node->u.s_fixed.length}};
  case DEMANGLE_COMPONENT_CTOR:
    return (struct parts){.value = node->u.s_ctor.kind == gnu_v3_complete_object_allocating_ctor};
  case DEMANGLE_COMPONENT_DTOR:
    return (struct parts){.value = node->u.s_dtor.kind == gnu_v3_deleting_dtor};
  case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    return (struct parts){.value = (uintptr_t)node->u.s_builtin.type};
  case DEMANGLE_COMPONENT_EXTENDED_BUILTIN_TYPE:
    return (struct parts){.value = (uintptr_t)node->u.s_extended_builtin.type ^
                                   (uint64_t)node->u.s_extended_builtin.arg << 48 ^
                                   (uint64_t)node->u.s_extended_builtin.suffix << 40};
  case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
  case DEMANGLE_COMPONENT_FUNCTION_PARAM:
  case DEMANGLE_COMPONENT_NUMBER:
  case DEMANGLE_COMPONENT_UNNAMED_TYPE:
    return (struct parts){.value = node->u.s_number.number};
  case DEMANGLE_COMPONENT_CHARACTER:
    return (struct parts){.value = node->u.s_character.character};
  case DEMANGLE_COMPONENT_LAMBDA:
  case DEMANGLE_COMPONENT_DEFAULT_ARG:
    return (struct parts){node->u.s_unary_num.num, {.left = &node->u.s_unary_num.sub}};
  default:
    return (struct parts){0, {&node->u.s_binary.left, &node->u.s_binary.right}};
  }
}

struct sprof_subtrees sprof_mangling_subtrees(struct demangle_component *node) {
  return parts_of(node).subtrees;
}

static uint64_t compute_key(struct sprof_mangling *mangling, struct demangle_component *node) {
  if (node->type == DEMANGLE_COMPONENT_NAME)
    return sprof_mangling_identifier_key(mangling, node->u.s_name.s, node->u.s_name.len);
  if (node->type == DEMANGLE_COMPONENT_SUB_STD)
    return sprof_mangling_identifier_key(mangling, node->u.s_string.string, node->u.s_string.len);
  struct parts parts = parts_of(node);
  uint64_t words[] = {
      parts.value, parts.subtrees.left ? sprof_mangling_key(mangling, *parts.subtrees.left) : 0,
      parts.subtrees.right ? sprof_mangling_key(mangling, *parts.subtrees.right) : 0};
  return resolve(mangling, sprof_hash(words, sizeof words, node->type));
}

uint64_t sprof_mangling_key(struct sprof_mangling *mangling, struct demangle_component *node) {
  if (!node)
    return 0;
  uint64_t *key = &mangling->keys[node - mangling->nodes];
  if (!*key)
    *key = compute_key(mangling, node);
  return *key;
}
