#include "names.h"

#include <libiberty/demangle.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "apply/remap/mangling.h"

// Each part is computed when it is first asked for.
struct name {
  struct sprof_remap_key key;
  char *plain, *md5;
};

void sprof_names_init(struct sprof_names *names, const struct sprof_remap *remap) {
  *names = (struct sprof_names){remap, sprof_table_create(sizeof(struct name))};
}

void sprof_names_deinit(struct sprof_names *names) {
  for (size_t i = 0; i < sprof_table_count(names->known); i++) {
    struct name *name = sprof_table_value(names->known, i);
    free(name->plain);
    free(name->md5);
  }
  sprof_table_destroy(names->known);
}

static struct name *entry_of(struct sprof_names *names, const char *name) {
  return sprof_table_get(names->known, name, sprof_name_stem(name), NULL);
}

struct sprof_remap_key sprof_names_key(struct sprof_names *names, const char *name) {
  if (!names->remap && !sprof_name_find_variant(name))
    return sprof_remap_key(NULL, name);
  struct name *entry = entry_of(names, name);
  if (!entry->key.key)
    entry->key = sprof_remap_key(names->remap, name);
  return entry->key;
}

bool sprof_names_equal(struct sprof_names *names, const char *a, const char *b) {
  return !strcmp(a, b) || sprof_names_key(names, a).key == sprof_names_key(names, b).key;
}

static struct demangle_component *last_component(struct demangle_component *node) {
  for (;;) {
    switch (node->type) {
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
      node = node->u.s_binary.right;
      break;
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_TEMPLATE:
    case DEMANGLE_COMPONENT_TAGGED_NAME:
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_VOLATILE_THIS:
    case DEMANGLE_COMPONENT_RESTRICT_THIS:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
      node = node->u.s_binary.left;
      break;
    default:
      return node;
    }
  }
}

// Only kinds whose printed form is no longer than the mangling are printed.
static char *plain_of_mangled(const char *name) {
  SPROF_CLEANUP(sprof_mangling_deinit) struct sprof_mangling mangling;
  if (!sprof_mangling_init(&mangling, SPROF_FRAGMENT_ENCODING, name + 2, strlen(name + 2)))
    return NULL;
  struct demangle_component *last = last_component(mangling.root);
  size_t size;
  bool is_simple = last->type == DEMANGLE_COMPONENT_NAME || last->type == DEMANGLE_COMPONENT_CTOR ||
                   last->type == DEMANGLE_COMPONENT_DTOR ||
                   last->type == DEMANGLE_COMPONENT_OPERATOR;
  return is_simple ? cplus_demangle_print(0, last, 0, &size) : NULL;
}

// DWARF appends template arguments: "sort<int*>", "operator()<int>", "operator< <int>".
static char *plain_of_text(const char *name) {
  static const char keyword[] = "operator";
  size_t length = strncmp(name, keyword, sizeof keyword - 1) ? 0 : sizeof keyword - 1;
  if (length && name[length] == '<')
    length += strspn(name + length, "<=>");
  length += strcspn(name + length, "<");
  while (length && name[length - 1] == ' ')
    length--;
  return xstrndup(name, length);
}

const char *sprof_names_plain(struct sprof_names *names, const char *name) {
  struct name *entry = entry_of(names, name);
  const char *stem = sprof_table_key(names->known, entry);
  if (!entry->plain && sprof_name_is_mangled(stem))
    entry->plain = plain_of_mangled(stem);
  if (!entry->plain)
    entry->plain = plain_of_text(stem);
  return entry->plain;
}

const char *sprof_names_md5(struct sprof_names *names, const char *name) {
  struct name *entry = entry_of(names, name);
  if (!entry->md5)
    entry->md5 = sprof_name_md5(name, sprof_name_stem(name));
  return entry->md5;
}

bool sprof_names_agree(struct sprof_names *names, const struct sprof_symbol *symbol,
                       const char *name) {
  if (symbol->name_is_md5)
    return !strcmp(symbol->name, sprof_names_md5(names, name));
  if (sprof_names_equal(names, symbol->name, name))
    return true;
  return !symbol->shape && !sprof_name_is_mangled(symbol->name) && sprof_name_is_mangled(name) &&
         !strcmp(sprof_names_plain(names, symbol->name), sprof_names_plain(names, name));
}
