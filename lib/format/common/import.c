#include "import.h"

#include <stdlib.h>

#include "order.h"
#include "support/table.h"

void sprof_import_init(struct import *import, struct sprof_profile *profile, enum sprof_keys keys) {
  *import = (struct import){
      .profile = profile, .keys = keys, .contexts = sprof_table_create(sizeof(void *))};
}

void sprof_import_deinit(struct import *import) {
  sprof_table_destroy(import->contexts);
  free(import->names.items);
}

static const struct sprof_symbol *symbol_at(struct import *import, struct sprof_cursor *in,
                                            uint64_t index, enum sprof_keys keys) {
  struct import_name nameless = {.text = ""}, *name = &nameless;
  if (index < import->names.count)
    name = &import->names.items[index];
  else
    sprof_cursor_fail(in, "a name that is not in the table");
  const struct sprof_symbol **symbol = keys == SPROF_KEYS_NONE ? &name->target : &name->body;
  if (!*symbol)
    *symbol = sprof_pool_symbol(
        import->profile->pool,
        &(struct sprof_symbol){
            .name = name->text, .path = name->path, .keys = keys, .name_is_md5 = name->is_md5});
  return *symbol;
}

const struct sprof_symbol *sprof_import_body(struct import *import, struct sprof_cursor *in,
                                             uint64_t index) {
  return symbol_at(import, in, index, import->keys);
}

const struct sprof_symbol *sprof_import_callee(struct import *import, struct sprof_cursor *in,
                                               uint64_t index) {
  return symbol_at(import, in, index, SPROF_KEYS_NONE);
}

struct sprof_function *sprof_import_function(struct import *import,
                                             const struct sprof_symbol *symbol) {
  struct sprof_function *function = sprof_profile_function(import->profile, symbol);
  function->sources = SPROF_SOURCE_IMPORTED;
  function->grain = 1;
  return function;
}

struct sprof_instance *sprof_import_context(struct import *import, const struct frame *frames,
                                            size_t count, uint64_t total) {
  struct sprof_instance *instance = sprof_import_function(import, frames->symbol)->root;
  instance->total = sprof_add(instance->total, total);
  for (const struct frame *frame = frames + 1; frame < frames + count; frame++) {
    const uint64_t key[] = {(uintptr_t)instance, (uintptr_t)frame->symbol,
                            (uint64_t)frame->site.line << 32 | frame->site.discriminator};
    struct sprof_instance **child = sprof_table_get(import->contexts, key, sizeof key, NULL);
    if (!*child)
      *child = sprof_import_child(instance, frame->site, frame->symbol);
    instance = *child;
    instance->total = sprof_add(instance->total, total);
  }
  return instance;
}

struct sprof_record *sprof_import_record(struct sprof_instance *instance, struct sprof_key key,
                                         uint64_t count) {
  sprof_push(&instance->records, {.key = key, .count = count});
  return &instance->records.items[instance->records.count - 1];
}

struct sprof_instance *sprof_import_child(struct sprof_instance *parent, struct sprof_key site,
                                          const struct sprof_symbol *symbol) {
  struct sprof_instance *child = sprof_instance_create(symbol);
  child->site = site;
  sprof_push(&parent->children, child);
  return child;
}

// Moves all of one vector's items to the end of another.
#define move_items(into, from)                                                                     \
  do {                                                                                             \
    sprof_foreach (moved, from)                                                                    \
      sprof_push(into, *moved);                                                                    \
    (from)->count = 0;                                                                             \
  } while (0)

// Unless the items rise already, sorts them, and has the first of equal ones absorb the others.
#define settle_items(vector, compare, absorb)                                                      \
  do {                                                                                             \
    size_t kept = 1;                                                                               \
    while (kept < (vector)->count &&                                                               \
           compare(&(vector)->items[kept - 1], &(vector)->items[kept]) < 0)                        \
      kept++;                                                                                      \
    if (kept >= (vector)->count)                                                                   \
      break;                                                                                       \
    sprof_sort(vector, compare);                                                                   \
    kept = 1;                                                                                      \
    for (size_t i = 1; i < (vector)->count; i++)                                                   \
      if (compare(&(vector)->items[kept - 1], &(vector)->items[i]) != 0)                           \
        (vector)->items[kept++] = (vector)->items[i];                                              \
      else                                                                                         \
        absorb(&(vector)->items[kept - 1], &(vector)->items[i]);                                   \
    (vector)->count = kept;                                                                        \
  } while (0)

static void absorb_target(struct sprof_target *into, const struct sprof_target *from) {
  into->count = sprof_add(into->count, from->count);
}

static void absorb_record(struct sprof_record *into, struct sprof_record *from) {
  into->count = sprof_add(into->count, from->count);
  move_items(&into->targets, &from->targets);
  free(from->targets.items);
}

static void absorb_child(struct sprof_instance **kept, struct sprof_instance **repeated) {
  struct sprof_instance *into = *kept, *from = *repeated;
  into->flags |= from->flags;
  into->llvm_attributes |= from->llvm_attributes;
  into->head = sprof_add(into->head, from->head);
  into->total = sprof_add(into->total, from->total);
  move_items(&into->records, &from->records);
  move_items(&into->children, &from->children);
  sprof_instance_destroy(from);
}

static void settle(struct sprof_instance *instance) {
  settle_items(&instance->records, key_order, absorb_record);
  sprof_foreach (record, &instance->records)
    settle_items(&record->targets, target_order, absorb_target);
  settle_items(&instance->children, child_order, absorb_child);
  sprof_foreach (child, &instance->children)
    settle(*child);
}

void sprof_import_pass_on(struct import *import, const struct sprof_symbol *symbol) {
  // Contexts come back to the instances of earlier ones.
  if (!import->profile->feed || sprof_table_count(import->contexts))
    return;
  struct sprof_function *function = sprof_profile_function(import->profile, symbol);
  settle(function->root);
  sprof_profile_pass_on(import->profile, function);
}

void sprof_import_settle(struct import *import) {
  sprof_foreach (function, &import->profile->functions)
    settle((*function)->root);
}

struct sprof_error *sprof_import_error(const struct sprof_cursor *in, const char *compiler) {
  if (!in->failure)
    return NULL;
  return sprof_error_create("damaged %s profile: %s at byte %td; copy or make it again", compiler,
                            in->failure, in->at - in->start);
}
