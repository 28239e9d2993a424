// Profile files of every format.
#ifndef SPROF_FORMAT_FORMAT_H
#define SPROF_FORMAT_FORMAT_H

#include "profile/profile.h"
#include "support/file.h"
#include "support/output.h"

enum sprof_format {
  SPROF_FORMAT_NATIVE,
  SPROF_FORMAT_TEXT,
  SPROF_FORMAT_AFDO2,
  SPROF_FORMAT_AFDO3,
  SPROF_FORMAT_LLVM_TEXT,
  SPROF_FORMAT_LLVM_BINARY,
  SPROF_FORMATS,
  // Views of a profile, which export/export.h writes and no compile reads.
  SPROF_FORMAT_PPROF = SPROF_FORMATS,
  SPROF_FORMAT_SYMBOL_ORDER,
  SPROF_OUTPUT_FORMATS
};

// As `--to` spells it.
const char *sprof_format_name(enum sprof_format format);

// The contents tell the format. A profile without samples is an error.
struct sprof_error *sprof_profile_parse(const void *data, size_t size, struct sprof_profile **ret);
struct sprof_error *sprof_profile_read(const char *path, struct sprof_profile **ret);

// As reading the file and adding it, in less time and memory. After an error, `sum` may hold part
// of the file.
struct sprof_error *sprof_profile_add_file(struct sprof_profile *sum, const char *path,
                                           struct sprof_ratio weight);

// When it was recorded, in less time than reading it takes.
struct sprof_error *sprof_profile_parse_period(const void *data, size_t size,
                                               struct sprof_period *ret);

// As sprof_file_init, with a remedy that suits a profile.
struct sprof_error *sprof_profile_map(struct sprof_file *file, const char *path);

// The error for a profile with this total, if it is 0.
struct sprof_error *sprof_require_samples(uint64_t total);

// Fills the empty buffer. The profile is sorted. For another compiler's format it is a projection,
// which the writer may change; export/export.h sees to both.
struct sprof_error *sprof_format_write(enum sprof_format format, struct sprof_profile *profile,
                                       struct sprof_buffer *out);

// A profile may replace one of any format.
extern const struct sprof_output_kind sprof_profile_kind;

#endif
