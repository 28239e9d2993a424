// A projection, divided as LLVM's files divide it.
#ifndef SPROF_FORMAT_LLVM_ENTRIES_H
#define SPROF_FORMAT_LLVM_ENTRIES_H

#include "llvm.h"

// What LLVM stores at the top level: a function, or in a context-sensitive profile a context.
struct llvm_entry {
  const struct sprof_instance *instance;
  size_t first_frame, frame_count;
  uint64_t total; // without the contexts below it
};

struct llvm_entries {
  bool has_contexts, has_attributes;
  SPROF_VECTOR(struct llvm_entry) list; // each context comes before those that extend it
  SPROF_VECTOR(struct frame) frames;
};

// Marks the instances of `projection`, which must outlive the entries.
void sprof_llvm_entries_init(struct llvm_entries *entries, struct sprof_profile *projection);
void sprof_llvm_entries_deinit(struct llvm_entries *entries);

// Whether a child is part of its parent's entry, as opposed to leading to other entries.
bool sprof_llvm_is_inlined(const struct sprof_instance *child);

#endif
