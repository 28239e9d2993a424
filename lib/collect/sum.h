// Adds up recordings, so that each binary is symbolized once however many of them it ran in. Files
// with one build ID become one object, whatever their paths.
#ifndef SPROF_COLLECT_SUM_H
#define SPROF_COLLECT_SUM_H

#include "recording.h"

// All zeros is empty.
struct sprof_sum {
  // Counts of different sources are on different scales, so each has a recording, or NULL.
  struct sprof_sum_part {
    struct sprof_recording *recording;
    struct sprof_table *by_build_id; // values are the numbers of objects
    struct sprof_table *paths;       // values tell whether there is such a file
    unsigned __int128 grains, samples;
  } parts[SPROF_RECORDED_SOURCES];
};

// Leaves it empty.
void sprof_sum_deinit(struct sprof_sum *sum);

// It is made if it is missing.
struct sprof_sum_part *sprof_sum_part(struct sprof_sum *sum, enum sprof_source source);

// Adds the source, grain, samples and period of a recording, and returns the part for the rest.
struct sprof_sum_part *sprof_sum_begin(struct sprof_sum *sum, enum sprof_source source,
                                       uint64_t grain, uint64_t samples,
                                       struct sprof_period period);

// Its number in the part's recording. Descriptors are not taken over.
uint32_t sprof_sum_object(struct sprof_sum_part *part, const struct sprof_object *object);

// Its addresses have those numbers.
void sprof_sum_tally(struct sprof_sum_part *part, enum sprof_tally_kind kind,
                     const struct sprof_tally *tally);

void sprof_sum_add_recording(struct sprof_sum *sum, const struct sprof_recording *recording);

// Leaves `from` empty.
void sprof_sum_move(struct sprof_sum *into, struct sprof_sum *from);

// Of all parts together.
size_t sprof_sum_entries(const struct sprof_sum *sum);

#endif
