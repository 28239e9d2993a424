#include <stdlib.h>

#include "format/project.h"
#include "llvm.h"

// Marks an instance that is a context or has one below it. Only projections ever hold it.
enum { ON_CONTEXT_PATH = 1 << 30 };

bool sprof_llvm_is_inlined(const struct sprof_instance *child) {
  return !(child->flags & ON_CONTEXT_PATH);
}

static bool mark_context_paths(struct llvm_view *view, struct sprof_instance *instance) {
  view->has_attributes |= instance->llvm_attributes != 0;
  bool on_path = instance->flags & SPROF_IS_CONTEXT;
  sprof_foreach (child, &instance->children)
    on_path |= mark_context_paths(view, *child);
  if (on_path)
    instance->flags |= ON_CONTEXT_PATH;
  return on_path;
}

// `path` holds the frames above `instance`, and has room for all below.
static void add_entries(struct llvm_view *view, const struct sprof_instance *instance,
                        struct frame *path, size_t depth) {
  path[depth++] = (struct frame){instance->symbol, instance->site};
  struct llvm_entry entry = {instance, view->frames.count, depth, instance->total};
  bool has_own = !view->has_contexts || instance->flags & SPROF_IS_CONTEXT || instance->head ||
                 instance->records.count;
  sprof_foreach (child, &instance->children)
    if (sprof_llvm_is_inlined(*child))
      has_own = true;
    else
      entry.total -= (*child)->total < entry.total ? (*child)->total : entry.total;
  if (has_own || entry.total) {
    sprof_push(&view->entries, entry);
    for (size_t i = 0; i < depth; i++)
      sprof_push(&view->frames, path[i]);
  }
  sprof_foreach (child, &instance->children)
    if (!sprof_llvm_is_inlined(*child) && depth <= SPROF_MAX_DEPTH)
      add_entries(view, *child, path, depth);
}

struct sprof_error *sprof_llvm_view_init(struct llvm_view *view,
                                         const struct sprof_profile *profile, bool hash_names) {
  *view = (struct llvm_view){.profile = sprof_profile_create()};
  SPROF_TRY(sprof_project(profile, hash_names ? CONSUMER_LLVM_MD5 : CONSUMER_LLVM, view->profile));
  sprof_foreach (function, &view->profile->functions)
    view->has_contexts |= mark_context_paths(view, (*function)->root);
  SPROF_AUTO struct frame *path = SPROF_NEW(struct frame, SPROF_MAX_DEPTH + 1);
  sprof_foreach (function, &view->profile->functions)
    add_entries(view, (*function)->root, path, 0);
  return NULL;
}

void sprof_llvm_view_deinit(struct llvm_view *view) {
  sprof_profile_destroy(view->profile);
  free(view->entries.items);
  free(view->frames.items);
}
