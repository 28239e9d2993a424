#include "project.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "format/common/import.h"
#include "format/common/llvm_flags.h"
#include "key_map.h"
#include "support/table.h"

struct projector {
  enum consumer consumer;
  uint64_t llvm_flags;
  struct import import;
  const struct sprof_symbol *(*symbols)[2]; // the consumer's: by number, and whether verbatim
  struct sprof_table *files; // from a stem to the base name of its file; "" if it has several
  SPROF_VECTOR(struct sprof_instance *) restated; // roots that hold more than LLVM's own counts
};

static bool is_verbatim(const struct projector *projector, const struct sprof_symbol *symbol) {
  return projector->consumer >= CONSUMER_LLVM && symbol->keys == SPROF_KEYS_LLVM;
}

static void note_files(struct projector *projector, const struct sprof_instance *instance) {
  const struct sprof_symbol *symbol = instance->symbol;
  if (*symbol->path) {
    const char *file = lbasename(symbol->path);
    const char **known =
        sprof_table_get(projector->files, symbol->name, sprof_name_stem(symbol->name), NULL);
    *known = !*known || !strcmp(*known, file) ? file : "";
  }
  sprof_foreach (child, &instance->children)
    note_files(projector, *child);
}

// GCC 16 adds up all functions of one name, and then withholds the lines from those whose file
// differs from the sum's. So namesakes in several files get none, which matches any.
static const char *file_of(const struct projector *projector, const struct sprof_symbol *symbol) {
  const char **known =
      sprof_table_find(projector->files, symbol->name, sprof_name_stem(symbol->name));
  return known ? *known : "";
}

// The caller frees it.
static char *name_of(const struct projector *projector, const struct sprof_symbol *symbol,
                     bool verbatim) {
  const char *name = symbol->name;
  size_t length = verbatim ? strlen(name) : sprof_name_stem(name);
  // GCC 12 to 15 cut every name at its first dot, and keep only one of those that become equal.
  if (projector->consumer == CONSUMER_GCC_2 && *name != '.')
    length = strcspn(name, ".");
  if (projector->consumer == CONSUMER_LLVM_MD5 && !symbol->name_is_md5)
    return sprof_name_md5(name, length);
  return xstrndup(name, length);
}

static const struct sprof_symbol *symbol_for(struct projector *projector,
                                             const struct sprof_symbol *symbol, bool verbatim) {
  const struct sprof_symbol **known = &projector->symbols[symbol->number][verbatim];
  if (!*known) {
    SPROF_AUTO char *name = name_of(projector, symbol, verbatim);
    *known = sprof_pool_symbol(
        projector->import.profile->pool,
        &(struct sprof_symbol){.name = name,
                               .path = file_of(projector, symbol),
                               .keys = projector->import.keys,
                               .name_is_md5 = projector->consumer == CONSUMER_LLVM_MD5});
  }
  return *known;
}

// Whether it is a piece that a compiler split off, so that its entries are not the function's.
static bool is_fragment(const char *name) {
  const char *suffixes = name + sprof_name_stem(name);
  return strstr(suffixes, ".part") || strstr(suffixes, ".cold");
}

// A calling context that was not inlined is of no use to GCC where it stands.
static bool is_plain_call(const struct projector *projector, const struct sprof_instance *child) {
  return projector->consumer < CONSUMER_LLVM && child->flags & SPROF_IS_CONTEXT &&
         !(child->llvm_attributes & (LLVM_WAS_INLINED | LLVM_SHOULD_BE_INLINED));
}

// GCC 12 finds no call site that has a discriminator, and later ones only those that they made.
static struct sprof_key site_of(const struct projector *projector, const struct key_map *map,
                                const struct sprof_instance *parent, struct sprof_key source) {
  struct sprof_key site = sprof_key_map_get(map, source).key;
  if (projector->consumer == CONSUMER_GCC_2 && !sprof_keys_are_own(parent->symbol, CONSUMER_GCC_2))
    site.discriminator = 0;
  return site;
}

static void add_targets(struct projector *projector, const struct key_map *map,
                        const struct sprof_instance *from, struct sprof_instance *into) {
  sprof_foreach (record, &from->records) {
    if (!record->targets.count)
      continue;
    struct key_map_entry entry = sprof_key_map_get(map, record->key);
    struct sprof_record *calls = entry.has_count ? &into->records.items[entry.record]
                                                 : sprof_import_record(into, entry.key, 0);
    sprof_foreach (target, &record->targets)
      if (*target->callee->name)
        sprof_push(&calls->targets, {symbol_for(projector, target->callee, false), target->count});
  }
}

static struct sprof_key wrapped(struct sprof_key key) {
  return (struct sprof_key){.line = (uint16_t)key.line, .discriminator = key.discriminator};
}

static struct sprof_function *add_function(struct projector *projector,
                                           const struct sprof_instance *from);
static uint64_t add_instance(struct projector *projector, const struct sprof_instance *from,
                             struct sprof_instance *into);

static struct sprof_instance *child_for(struct projector *projector, struct sprof_instance *parent,
                                        struct sprof_key site, const struct sprof_instance *from) {
  bool verbatim = is_verbatim(projector, from->symbol);
  const struct sprof_symbol *symbol = symbol_for(projector, from->symbol, verbatim);
  return sprof_import_child(parent, site, symbol);
}

static void copy_instance(struct projector *projector, const struct sprof_instance *from,
                          struct sprof_instance *into) {
  into->flags |= from->flags & SPROF_IS_CONTEXT;
  into->llvm_attributes |= from->llvm_attributes;
  into->head = sprof_add(into->head, from->head);
  into->total = sprof_add(into->total, from->total);
  sprof_reserve(&into->records, into->records.count + from->records.count);
  sprof_foreach (record, &from->records) {
    struct sprof_record *copy = sprof_import_record(into, wrapped(record->key), record->count);
    sprof_foreach (target, &record->targets)
      sprof_push(&copy->targets, {symbol_for(projector, target->callee, true), target->count});
  }
  sprof_foreach (child, &from->children)
    add_instance(projector, *child, child_for(projector, into, wrapped((*child)->site), *child));
}

struct sums {
  uint64_t head, total;
};

// Adds records and children, but not to the head or the total, which it returns.
static struct sums restate(struct projector *projector, const struct sprof_instance *from,
                           struct sprof_instance *into) {
  SPROF_AUTO struct key_map map = {0};
  sprof_key_map_fill(&map, from, projector->consumer, projector->llvm_flags, into);
  add_targets(projector, &map, from, into);
  uint64_t total = map.total;
  sprof_reserve(&into->children, into->children.count + from->children.count);
  sprof_foreach (each, &from->children) {
    const struct sprof_instance *child = *each;
    if (!*child->symbol->name)
      continue;
    uint64_t added = 0;
    if (is_plain_call(projector, child))
      add_function(projector, child);
    else if (is_fragment(child->symbol->name) &&
             symbol_for(projector, child->symbol, false) == into->symbol)
      added = restate(projector, child, into).total;
    else
      added = add_instance(
          projector, child,
          child_for(projector, into, site_of(projector, &map, from, child->site), child));
    total = sprof_add(total, added);
  }
  return (struct sums){map.head, total};
}

// Returns what it added to the total.
static uint64_t add_instance(struct projector *projector, const struct sprof_instance *from,
                             struct sprof_instance *into) {
  if (is_verbatim(projector, from->symbol)) {
    copy_instance(projector, from, into);
    return from->total;
  }
  struct sums sums = restate(projector, from, into);
  if (!is_fragment(from->symbol->name))
    into->head = sprof_add(into->head, sums.head);
  into->total = sprof_add(into->total, sums.total);
  return sums.total;
}

static struct sprof_function *add_function(struct projector *projector,
                                           const struct sprof_instance *from) {
  bool verbatim = is_verbatim(projector, from->symbol);
  struct sprof_function *function =
      sprof_import_function(&projector->import, symbol_for(projector, from->symbol, verbatim));
  add_instance(projector, from, function->root);
  if (!verbatim)
    sprof_push(&projector->restated, function->root);
  return function;
}

// Compilers scale a function's counts to its entries, so 0 would wipe them out.
static void estimate_head(struct sprof_instance *root) {
  root->head = sprof_instance_entries(root);
  if (!root->head && root->total)
    root->head = 1;
}

struct sprof_error *sprof_project(const struct sprof_profile *profile, enum consumer consumer,
                                  struct sprof_profile *projection) {
  struct projector projector = {
      .consumer = consumer,
      .llvm_flags = profile->llvm_flags,
      .symbols = sprof_allocate(sprof_pool_symbol_count(profile->pool), sizeof *projector.symbols),
      .files = sprof_table_create(sizeof(void *))};
  sprof_import_init(&projector.import, projection,
                    consumer >= CONSUMER_LLVM ? SPROF_KEYS_LLVM : SPROF_KEYS_GCC);
  if (consumer == CONSUMER_GCC_3)
    sprof_foreach (function, &profile->functions)
      note_files(&projector, (*function)->root);
  sprof_foreach (each, &profile->functions) {
    const struct sprof_function *from = *each;
    if (!*from->root->symbol->name && !is_verbatim(&projector, from->root->symbol))
      continue;
    sprof_function_ran_at(add_function(&projector, from->root), from->first_run);
  }
  sprof_import_settle(&projector.import);
  sprof_foreach (root, &projector.restated)
    estimate_head(*root);

  projection->llvm_flags = profile->llvm_flags;
  sprof_foreach (name, &profile->listed_names)
    sprof_push(&projection->listed_names, *name);
  sprof_profile_sort(projection);
  sprof_import_deinit(&projector.import);
  free((void *)projector.symbols);
  sprof_table_destroy(projector.files);
  free(projector.restated.items);
  if (!sprof_profile_total(projection))
    return sprof_error_create("the profile has no counts on the lines of named functions, which "
                              "are all that this format holds");
  return NULL;
}
