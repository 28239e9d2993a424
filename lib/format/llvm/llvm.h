// LLVM's sample profiles: text, raw binary and extensible binary. Errors lack the file's name.
//
// A calling context is an instance with SPROF_IS_CONTEXT, nested along its frames. As everywhere,
// a total includes those of the instances below it.
#ifndef SPROF_FORMAT_LLVM_LLVM_H
#define SPROF_FORMAT_LLVM_LLVM_H

#include "format/import.h"

// The lowest byte tells the form.
#define LLVM_MAGIC UINT64_C(0x5350524f46343200)
enum { LLVM_EXTENSIBLE = 4, LLVM_RAW = 0xff, LLVM_VERSION = 103 };

enum llvm_section {
  LLVM_SUMMARY = 1,
  LLVM_NAMES = 2,
  LLVM_SYMBOL_LIST = 3,
  LLVM_OFFSETS = 4,
  LLVM_METADATA = 5,
  LLVM_CONTEXTS = 6,
  LLVM_FUNCTIONS = 32,
};

// A section's flags: the lower half is the same for all, and the upper half depends on the type.
enum { LLVM_COMPRESSED = 1, LLVM_FLAT = 2 };
enum { LLVM_NAMES_MD5 = 1, LLVM_NAMES_FIXED_SIZE = 2, LLVM_NAMES_UNIQUE = 4 };
enum { LLVM_SUMMARY_VTABLES = 32 };
enum { LLVM_OFFSETS_ORDERED = 1 };
enum { LLVM_METADATA_PROBES = 1, LLVM_METADATA_ATTRIBUTES = 2 };

// The bits of sprof_profile.llvm_flags. The summary section has all but the last, as they are.
enum {
  LLVM_PARTIAL = 1,
  LLVM_CONTEXT_SENSITIVE = 2,
  LLVM_FLOW_SENSITIVE = 4,
  LLVM_PREINLINED = 16,
  LLVM_SUMMARY_FLAGS =
      LLVM_PARTIAL | LLVM_CONTEXT_SENSITIVE | LLVM_FLOW_SENSITIVE | LLVM_PREINLINED,
  LLVM_UNIQUE_NAMES = 1 << 16,
};

// The bits of sprof_instance.llvm_attributes.
enum { LLVM_WAS_INLINED = 1, LLVM_SHOULD_BE_INLINED = 2, LLVM_DUPLICATED_INTO_BASE = 4 };

#define LLVM_PROBE_REFUSAL                                                                         \
  "a pseudo-probe profile counts the blocks of LLVM's own graphs, not source lines, so GCC "       \
  "cannot use it; profile a build without -fpseudo-probe-for-profiling"

bool sprof_is_llvm_text(const void *data, size_t size);
// The format has no magic, and a line of a log, such as 12:30:45, can pass for its first.
bool sprof_is_surely_llvm_text(const void *data, size_t size);
struct sprof_error *sprof_llvm_text_read(const void *data, size_t size,
                                         struct sprof_profile *profile);
struct sprof_error *sprof_llvm_text_write(struct sprof_profile *profile, struct sprof_buffer *out);

bool sprof_is_llvm_binary(const void *data, size_t size);
struct sprof_error *sprof_llvm_binary_read(const void *data, size_t size,
                                           struct sprof_profile *profile);
struct sprof_error *sprof_llvm_binary_write(struct sprof_profile *profile,
                                            struct sprof_buffer *out);

// What LLVM stores at the top level: a function, or in a context-sensitive profile a context.
struct llvm_entry {
  const struct sprof_instance *instance;
  size_t first_frame, frame_count;
  uint64_t total; // without the contexts below it
};

// A profile as LLVM's writers see it.
struct llvm_view {
  struct sprof_profile *profile; // a projection
  bool has_contexts, has_attributes;
  SPROF_VECTOR(struct llvm_entry) entries; // each context comes before those that extend it
  SPROF_VECTOR(struct frame) frames;
};

// Call sprof_llvm_view_deinit after a failure too.
struct sprof_error *sprof_llvm_view_init(struct llvm_view *view,
                                         const struct sprof_profile *profile, bool hash_names);
void sprof_llvm_view_deinit(struct llvm_view *view);

// Whether a child in a view is part of its parent's entry, as opposed to leading to other entries.
bool sprof_llvm_is_inlined(const struct sprof_instance *child);

#endif
