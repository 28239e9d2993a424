#include "entries.h"

#include <stdlib.h>

// Marks an instance that is a context or has one below it. Only projections ever hold it.
enum { ON_CONTEXT_PATH = 1 << 30 };

bool sprof_llvm_is_inlined(const struct sprof_instance *child) {
  return !(child->flags & ON_CONTEXT_PATH);
}

static bool mark_context_paths(struct llvm_entries *entries, struct sprof_instance *instance) {
  entries->has_attributes |= instance->llvm_attributes != 0;
  bool on_path = instance->flags & SPROF_IS_CONTEXT;
  sprof_foreach (child, &instance->children)
    on_path |= mark_context_paths(entries, *child);
  if (on_path)
    instance->flags |= ON_CONTEXT_PATH;
  return on_path;
}

// `path` holds the frames above `instance`, and has room for all below.
static void add_entries(struct llvm_entries *entries, const struct sprof_instance *instance,
                        struct frame *path, size_t depth) {
  path[depth++] = (struct frame){instance->symbol, instance->site};
  struct llvm_entry entry = {instance, entries->frames.count, depth, instance->total};
  bool has_own = !entries->has_contexts || instance->flags & SPROF_IS_CONTEXT || instance->head ||
                 instance->records.count;
  sprof_foreach (child, &instance->children)
    if (sprof_llvm_is_inlined(*child))
      has_own = true;
    else
      entry.total -= (*child)->total < entry.total ? (*child)->total : entry.total;
  if (has_own || entry.total) {
    sprof_push(&entries->list, entry);
    for (size_t i = 0; i < depth; i++)
      sprof_push(&entries->frames, path[i]);
  }
  sprof_foreach (child, &instance->children)
    if (!sprof_llvm_is_inlined(*child) && depth <= SPROF_MAX_DEPTH)
      add_entries(entries, *child, path, depth);
}

void sprof_llvm_entries_init(struct llvm_entries *entries, struct sprof_profile *projection) {
  *entries = (struct llvm_entries){0};
  sprof_foreach (function, &projection->functions)
    entries->has_contexts |= mark_context_paths(entries, (*function)->root);
  SPROF_AUTO struct frame *path = SPROF_NEW(struct frame, SPROF_MAX_DEPTH + 1);
  sprof_foreach (function, &projection->functions)
    add_entries(entries, (*function)->root, path, 0);
}

void sprof_llvm_entries_deinit(struct llvm_entries *entries) {
  free(entries->list.items);
  free(entries->frames.items);
}
