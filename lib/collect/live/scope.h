// Which processes a recording covers.
#ifndef SPROF_COLLECT_LIVE_SCOPE_H
#define SPROF_COLLECT_LIVE_SCOPE_H

#include "record.h"
#include "support/folder.h"

struct sprof_pids {
  pid_t *items;
  size_t count, capacity;
};

struct sprof_scope {
  enum {
    SPROF_SCOPE_COMMAND,   // the recorder's descendants
    SPROF_SCOPE_PROCESSES, // the roots and their descendants
    SPROF_SCOPE_CGROUPS,   // whatever is in these, at any depth
    SPROF_SCOPE_ALL,       // whatever /proc shows
  } kind;
  SPROF_VECTOR(struct sprof_root {
    pid_t pid;
    uint64_t start_time; // see struct sprof_stat
  })
  roots;
  struct sprof_paths cgroups; // folders, none of which is in another
};

// Call sprof_scope_deinit after a failure too.
struct sprof_error *sprof_scope_init(struct sprof_scope *scope,
                                     const struct sprof_record_options *options);
void sprof_scope_deinit(struct sprof_scope *scope);

// Whether processes come and go regardless of their parents.
static inline bool sprof_scope_is_open(const struct sprof_scope *scope) {
  return scope->kind == SPROF_SCOPE_CGROUPS || scope->kind == SPROF_SCOPE_ALL;
}

// Whether it has roots, and all have ended.
bool sprof_scope_has_ended(const struct sprof_scope *scope);

// The processes of an open scope, in order. Free the items.
struct sprof_pids sprof_scope_list(const struct sprof_scope *scope);

// Changes when one of its cgroups is removed or made anew, as at the restart of a service.
uint64_t sprof_scope_version(const struct sprof_scope *scope);

// Whether it is the whole machine. In a PID namespace, /proc shows only a part.
bool sprof_scope_is_machine(const struct sprof_scope *scope);

#endif
