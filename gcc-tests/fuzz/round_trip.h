// What the fuzzers of the two lossless formats share.
#ifndef SPROF_TESTS_ROUND_TRIP_H
#define SPROF_TESTS_ROUND_TRIP_H

#include "../unit/random_profile.h"
#include "export/export.h"
#include "inspect/diff.h"
#include "inspect/rank.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

// Now and then starts from a sound file, so that no corpus is needed.
static inline size_t mutate_profile(enum sprof_format format, uint8_t *data, size_t size,
                                    size_t room, unsigned seed) {
  if (seed % 100 == 0) {
    SPROF_AUTO_PROFILE struct sprof_profile *profile = random_profile(seed, 1 + seed / 100 % 3);
    SPROF_AUTO struct sprof_buffer file = {0};
    sprof_error_destroy(sprof_profile_format(profile, format, &file));
    if (file.count && file.count <= room) {
      memcpy(data, file.items, file.count);
      return file.count;
    }
  }
  return LLVMFuzzerMutate(data, size, room);
}

// Whatever is accepted must come back from both formats, and be fit to rank and to diff.
static inline void check_round_trips(const void *data, size_t size) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  sprof_error_destroy(sprof_profile_parse(data, size, &profile));
  if (!profile)
    return;
  for (enum sprof_format format = SPROF_FORMAT_NATIVE; format <= SPROF_FORMAT_TEXT; format++) {
    SPROF_AUTO struct sprof_buffer file = {0};
    SPROF_AUTO_PROFILE struct sprof_profile *back = NULL;
    if (!CHECK_OK(sprof_profile_format(profile, format, &file)) ||
        !CHECK_OK(sprof_profile_parse(file.items, file.count, &back)) ||
        !CHECK(same_profile(profile, back)))
      abort();
  }
  struct sprof_ranking ranking;
  sprof_ranking_init(&ranking, profile);
  sprof_ranking_deinit(&ranking);
  struct sprof_diff diff = sprof_diff_of(profile, profile);
  if (!CHECK(diff.overlap == 100 && !diff.changes.count))
    abort();
}

#endif
