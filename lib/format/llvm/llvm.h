// LLVM's sample profiles: text, raw binary and extensible binary. Errors lack the file's name.
// The writers take a projection for LLVM.
//
// A calling context is an instance with SPROF_IS_CONTEXT, nested along its frames. As everywhere,
// a total includes those of the instances below it.
#ifndef SPROF_FORMAT_LLVM_LLVM_H
#define SPROF_FORMAT_LLVM_LLVM_H

#include "format/common/import.h"
#include "format/common/llvm_flags.h"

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

#endif
