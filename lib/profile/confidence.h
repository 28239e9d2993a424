// How certain a count is. Confidence is the share of it that rests on evidence, from 0, a guess, to
// 1. Shares do not add up when profiles are merged, so a record keeps the rest as a count: `doubt`.
#ifndef SPROF_PROFILE_CONFIDENCE_H
#define SPROF_PROFILE_CONFIDENCE_H

#include "profile.h"

static inline double sprof_record_confidence(const struct sprof_record *record) {
  if (record->doubt >= record->count)
    return !record->doubt;
  return 1 - (double)record->doubt / (double)record->count;
}

// In whole 256ths, so that the arithmetic on counts is exact.
static inline struct sprof_ratio sprof_confidence_ratio(double confidence) {
  return (struct sprof_ratio){(uint64_t)(confidence * 256), 256};
}

static inline void sprof_record_set_confidence(struct sprof_record *record, double confidence) {
  record->doubt = sprof_scale(record->count, sprof_confidence_ratio(1 - confidence));
}

// Multiplies the record's confidence.
static inline void sprof_record_discount(struct sprof_record *record, double confidence) {
  uint64_t evidence = record->count > record->doubt ? record->count - record->doubt : 0;
  record->doubt = record->count - sprof_scale(evidence, sprof_confidence_ratio(confidence));
}

#endif
