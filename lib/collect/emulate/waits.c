#include "waits.h"

#include <math.h>

#include "profile/note.h"

enum {
  LEAST_STEPS = 4,
  LEAST_STRIDE = 32,       // in shorter steps, a load mostly finds its line at hand
  WORD_SIZE = 8,           // a stride between objects is a multiple of this
  LONGEST_DRIFT = 1 << 12, // of one step
  LEAST_SPAN = 1 << 18,    // of scattered addresses; less fits in a near cache
};

// The distances from each address to the next.
struct steps {
  const int64_t *items;
  size_t count;
};

static bool is_most(size_t part, const struct steps *steps) {
  return 4 * part >= 3 * steps->count;
}

static uint64_t length_of(int64_t step) {
  return step < 0 ? -(uint64_t)step : (uint64_t)step;
}

static unsigned log2_of(uint64_t number) {
  return 63 - (unsigned)__builtin_clzll(number | 1);
}

// The step that most are, or 0.
static int64_t stride_of(const struct steps *steps) {
  int64_t candidate = 0;
  size_t lead = 0, count = 0;
  sprof_foreach (step, steps) {
    candidate = lead ? candidate : *step;
    lead += *step == candidate ? 1 : -1;
  }
  sprof_foreach (step, steps)
    count += *step == candidate;
  return is_most(count, steps) ? candidate : 0;
}

// The mean length of the short steps that go one way, if most do; or 0.
static uint64_t drift_of(const struct steps *steps, bool is_backward) {
  uint64_t sum = 0;
  size_t count = 0;
  sprof_foreach (step, steps) {
    if ((*step < 0) == is_backward && length_of(*step) <= LONGEST_DRIFT) {
      sum += length_of(*step);
      count++;
    }
  }
  return count && is_most(count, steps) ? sum / count : 0;
}

static bool is_scattered(const struct steps *steps) {
  size_t far = 0;
  sprof_foreach (step, steps)
    far += length_of(*step) >= LEAST_SPAN;
  return 4 * far >= steps->count;
}

// False if the addresses stay close together, or follow no pattern within a small span.
static bool find_pattern(const struct steps *steps, struct sprof_observation *ret) {
  int64_t stride = stride_of(steps);
  uint64_t length = length_of(stride);
  if (length >= LEAST_STRIDE && length <= SPROF_MAX_STRIDE && length % WORD_SIZE == 0) {
    ret->kind = SPROF_NOTE_STRIDE;
    ret->value = 2 * length + (stride < 0);
    return true;
  }
  for (int is_backward = 0; is_backward < 2; is_backward++) {
    uint64_t drift = drift_of(steps, is_backward);
    if (drift) {
      ret->kind = SPROF_NOTE_DRIFT;
      ret->value = 2 * log2_of(drift) + is_backward;
      return drift >= LEAST_STRIDE;
    }
  }
  ret->kind = SPROF_NOTE_SCATTER;
  ret->value = 0;
  return is_scattered(steps);
}

void sprof_observe_wait(struct sprof_burst *burst, uint64_t address, uint64_t nanoseconds,
                        const struct watched_load *load) {
  uint32_t time = (uint32_t)fmin((double)nanoseconds / fmax(round(burst->weight), 1), UINT32_MAX);
  sprof_push(&burst->observations, (struct sprof_observation){address, 0, SPROF_NOTE_TIME, time});
  if (load->count <= LEAST_STEPS)
    return;
  const struct watched_access *accesses = load->accesses;
  int64_t distances[MAX_WATCHED_ACCESSES];
  const struct steps steps = {distances, load->count - 1};
  for (size_t i = 0; i < steps.count; i++)
    distances[i] = (int64_t)(accesses[i + 1].address - accesses[i].address);
  struct sprof_observation seen = {.address = load->instruction, .count = time};
  if (!find_pattern(&steps, &seen))
    return;
  sprof_push(&burst->observations, seen);
  seen.kind = SPROF_NOTE_INTERVAL;
  seen.count = 1;
  seen.value = log2_of((accesses[steps.count].work - accesses->work) / steps.count);
  sprof_push(&burst->observations, seen);
}
