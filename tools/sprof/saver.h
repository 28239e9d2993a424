// Turns what `sprof record` has counted into its profile or raw recording, as often as it is asked
// to.
#ifndef SPROF_SAVER_H
#define SPROF_SAVER_H

#include "collect/live/record.h"
#include "support/output.h"

struct saved {
  struct sprof_backup backup; // of the profile that a command's replaces
  _Atomic double coverage;    // of the latest profile, if it is wanted; or 0
  size_t slices, failures;    // that were written, and that could not be
};

// The processes that save share what the last two members refer to.
struct saver {
  const struct sprof_record_options *options;
  bool wants_coverage;
  size_t keep; // slices; 0 for all
  struct saved *saved;
  int parts; // a file in memory, with the sum of the parts so far
};

// Also checks that the output can be written.
struct sprof_error *saver_init(struct saver *saver, const struct sprof_record_options *options);
void saver_deinit(struct saver *saver);

// For sprof_record_options.save.
struct sprof_error *saver_save(void *context, const struct sprof_recording *recording,
                               enum sprof_save occasion);

#endif
