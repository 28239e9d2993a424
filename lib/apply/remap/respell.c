// Applies renaming rules to a whole profile.
#include <ctype.h>
#include <libiberty/demangle.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "mangler.h"
#include "remap.h"

// A tree under construction, in which each part that a rule names has its newest form.
struct rewrite {
  const struct sprof_remap *remap; // NULL makes a plain copy
  struct sprof_mangling result;
  struct demangle_component **copies; // by node of the source
  bool *is_static;                    // by node of the result
  size_t count, capacity;
};

// The parts that are being replaced, innermost first. A new form may hold the old one, as ns::v2
// holds ns.
struct enclosing {
  uint64_t key;
  const struct enclosing *outer;
};

static bool is_enclosed_by(const struct enclosing *enclosing, uint64_t key) {
  return enclosing && (enclosing->key == key || is_enclosed_by(enclosing->outer, key));
}

// The demangler drops the L of internal linkage. This may also be the end of another identifier.
static bool follows_an_l(const struct sprof_mangling *source,
                         const struct demangle_component *node) {
  size_t offset = (uintptr_t)node->u.s_name.s - (uintptr_t)source->text;
  if (node->type != DEMANGLE_COMPONENT_NAME || offset > strlen(source->text))
    return false;
  while (offset && isdigit((unsigned char)source->text[offset - 1]))
    offset--;
  return offset && source->text[offset - 1] == 'L';
}

static struct demangle_component *rewrite_node(struct rewrite *rewrite, struct sprof_mangling *tree,
                                               struct demangle_component *node,
                                               const struct enclosing *enclosing);

// NULL if the result has grown too large.
static struct demangle_component *copy_node(struct rewrite *rewrite, struct sprof_mangling *tree,
                                            const struct demangle_component *node,
                                            const struct enclosing *enclosing) {
  if (rewrite->count == rewrite->capacity)
    return NULL;
  struct demangle_component *copy = &rewrite->result.nodes[rewrite->count++];
  *copy = *node;
  struct sprof_subtrees subtrees = sprof_mangling_subtrees(copy);
  for (int i = 0; i < 2; i++) {
    struct demangle_component **subtree = i ? subtrees.right : subtrees.left;
    if (subtree && *subtree && !(*subtree = rewrite_node(rewrite, tree, *subtree, enclosing)))
      return NULL;
  }
  return copy;
}

static struct demangle_component *rewrite_node(struct rewrite *rewrite, struct sprof_mangling *tree,
                                               struct demangle_component *node,
                                               const struct enclosing *enclosing) {
  struct demangle_component **memo = enclosing ? NULL : &rewrite->copies[node - tree->nodes];
  if (memo && *memo)
    return *memo;
  uint64_t key = sprof_mangling_key(tree, node);
  struct sprof_mangling *newest =
      rewrite->remap && !is_enclosed_by(enclosing, key)
          ? sprof_table_find(rewrite->remap->spellings, &key, sizeof key)
          : NULL;
  struct demangle_component *copy =
      newest ? copy_node(rewrite, newest, newest->root, &(struct enclosing){key, enclosing})
             : copy_node(rewrite, tree, node, enclosing);
  if (memo && copy) {
    rewrite->is_static[copy - rewrite->result.nodes] = follows_an_l(tree, node);
    *memo = copy;
  }
  return copy;
}

static void rewrite_init(struct rewrite *rewrite, const struct sprof_remap *remap,
                         struct sprof_mangling *source) {
  enum { ROOM_FOR_RULES = 1024 };
  size_t nodes = 2 * strlen(source->text), capacity = 4 * nodes + ROOM_FOR_RULES;
  *rewrite = (struct rewrite){.remap = remap,
                              .result.nodes = SPROF_NEW(struct demangle_component, capacity),
                              .result.keys = SPROF_NEW(uint64_t, capacity),
                              .copies = SPROF_NEW(struct demangle_component *, nodes),
                              .is_static = SPROF_NEW(bool, capacity),
                              .capacity = capacity};
  rewrite->result.root = rewrite_node(rewrite, source, source->root, NULL);
}

static void rewrite_deinit(struct rewrite *rewrite) {
  sprof_mangling_deinit(&rewrite->result);
  free(rewrite->copies);
  free(rewrite->is_static);
}

struct speller {
  const struct sprof_remap *remap;
  struct sprof_pool *pool;
  struct sprof_table *codes, *names, *symbols;
  size_t left_alone;
};

// NULL unless the old tree gives the old name back, and the new name is equivalent to it.
static char *respell_mangled(const struct speller *speller, const char *stem) {
  SPROF_CLEANUP(sprof_mangling_deinit) struct sprof_mangling source;
  if (!sprof_mangling_init(&source, SPROF_FRAGMENT_ENCODING, stem + 2, strlen(stem + 2)))
    return NULL;
  source.equivalents = speller->remap->equivalents;
  SPROF_CLEANUP(rewrite_deinit) struct rewrite old, new;
  rewrite_init(&old, NULL, &source);
  rewrite_init(&new, speller->remap, &source);
  for (int with_l = 0; with_l < 2 && old.result.root && new.result.root; with_l++) {
    SPROF_AUTO char *again =
        sprof_mangle(speller->codes, &old.result, with_l ? old.is_static : NULL);
    if (!again || strcmp(again, stem) != 0)
      continue;
    SPROF_AUTO char *name =
        sprof_mangle(speller->codes, &new.result, with_l ? new.is_static : NULL);
    return name && sprof_remap_equates(speller->remap, stem, name) ? xstrdup(name) : NULL;
  }
  return NULL;
}

// A function's name is in C if the rule gives one identifier, whatever it was before.
static char *respell_stem(const struct speller *speller, const char *stem, uint64_t key) {
  const struct sprof_mangling *newest =
      sprof_table_find(speller->remap->spellings, &key, sizeof key);
  if (newest && newest->root->type == DEMANGLE_COMPONENT_NAME)
    return xstrndup(newest->root->u.s_name.s, newest->root->u.s_name.len);
  if (sprof_name_is_mangled(stem))
    return respell_mangled(speller, stem);
  // A rule for a namespace or a type says nothing of a C function that is named like it.
  return xstrdup(newest && newest->root->type == DEMANGLE_COMPONENT_TYPED_NAME ? newest->text
                                                                               : stem);
}

static const char *respell(struct speller *speller, const char *name) {
  const char **known = sprof_table_get(speller->names, name, strlen(name), NULL);
  if (*known)
    return *known;
  struct sprof_remap_key key = sprof_remap_key(speller->remap, name);
  size_t length = sprof_name_stem(name);
  SPROF_AUTO char *stem = xstrndup(name, length);
  SPROF_AUTO char *new_stem = key.is_remapped ? respell_stem(speller, stem, key.key) : NULL;
  speller->left_alone += key.is_remapped && !new_stem;
  SPROF_AUTO char *whole = concat(new_stem ? new_stem : stem, name + length, NULL);
  return *known = sprof_pool_string(speller->pool, whole, strlen(whole));
}

static const struct sprof_symbol *respell_symbol(struct speller *speller,
                                                 const struct sprof_symbol *symbol) {
  const struct sprof_symbol **known =
      sprof_table_get(speller->symbols, &symbol, sizeof(void *), NULL);
  if (*known)
    return *known;
  struct sprof_symbol copy = *symbol;
  copy.name = symbol->name_is_md5 ? symbol->name : respell(speller, symbol->name);
  copy.owner = respell(speller, symbol->owner);
  struct sprof_shape shape = {0};
  if (symbol->shape) {
    shape = *symbol->shape;
    memset(&shape.calls, 0, sizeof shape.calls);
    memset(&shape.uses, 0, sizeof shape.uses);
    sprof_foreach (call, &symbol->shape->calls)
      sprof_push(&shape.calls, {call->key, call->block, respell(speller, call->callee)});
    sprof_foreach (use, &symbol->shape->uses)
      sprof_push(&shape.uses, {use->block, respell(speller, use->variable)});
    copy.shape = &shape;
  }
  *known = sprof_pool_symbol(speller->pool, &copy);
  free(shape.calls.items);
  free(shape.uses.items);
  return *known;
}

static void respell_tree(struct speller *speller, const struct sprof_instance *from,
                         struct sprof_instance *into) {
  struct sprof_instance bare = *from;
  bare.records.count = bare.children.count = 0;
  sprof_instance_add(into, &bare, SPROF_ONE, NULL);
  sprof_foreach (record, &from->records) {
    struct sprof_record *sum = sprof_instance_record(into, record->key);
    sum->count = sprof_add(sum->count, record->count);
    sum->doubt = sprof_add(sum->doubt, record->doubt);
    sprof_foreach (target, &record->targets)
      sprof_record_add_target(sum, respell_symbol(speller, target->callee), target->count);
    sprof_foreach (note, &record->notes)
      sprof_record_add_note(sum, *note);
  }
  sprof_foreach (child, &from->children)
    respell_tree(
        speller, *child,
        sprof_instance_child(into, (*child)->site, respell_symbol(speller, (*child)->symbol)));
}

// Returns the program's new id, which depends on the names of its units' owners.
static uint64_t respell_program(struct speller *speller, const struct sprof_program *program,
                                struct sprof_profile *into) {
  SPROF_AUTO SPROF_VECTOR(struct sprof_unit) units = {0};
  sprof_foreach (unit, &program->units)
    sprof_push(&units, {unit->path, respell(speller, unit->owner)});
  return sprof_profile_program(into, program->name, units.items, units.count)->id;
}

struct sprof_profile *sprof_remap_profile(const struct sprof_remap *remap,
                                          const struct sprof_profile *profile, size_t *left_alone) {
  struct sprof_profile *result = sprof_profile_create();
  struct speller speller = {remap,
                            result->pool,
                            sprof_mangler_codes(),
                            sprof_table_create(sizeof(void *)),
                            sprof_table_create(sizeof(void *)),
                            0};
  SPROF_AUTO uint64_t *ids = SPROF_NEW(uint64_t, profile->programs.count);
  for (size_t i = 0; i < profile->programs.count; i++)
    ids[i] = respell_program(&speller, profile->programs.items[i], result);
  sprof_foreach (function, &profile->functions) {
    const struct sprof_function *from = *function;
    struct sprof_function *into =
        sprof_profile_function(result, respell_symbol(&speller, from->root->symbol));
    respell_tree(&speller, from->root, into->root);
    into->sources |= from->sources;
    into->grain = from->grain > into->grain ? from->grain : into->grain;
    into->first_run = sprof_earlier_run(into->first_run, from->first_run);
    sprof_foreach (share, &from->shares) {
      size_t i = sprof_profile_find_program(profile, share->program);
      sprof_function_add_share(into, i < profile->programs.count ? ids[i] : share->program,
                               share->samples);
    }
  }
  sprof_foreach (name, &profile->listed_names)
    sprof_push(&result->listed_names, respell(&speller, *name));
  sprof_profile_add_facts(result, profile, SPROF_ONE);
  *left_alone = speller.left_alone;
  sprof_table_destroy(speller.codes);
  sprof_table_destroy(speller.names);
  sprof_table_destroy(speller.symbols);
  return result;
}
