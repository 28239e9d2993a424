#include "weight.h"

#include <math.h>

enum {
  MEMORY = 256, // samples
  // A burst that ends at once, for whatever reason, must not outweigh thousands of others.
  LEAST_LENGTH = 500,
  // Bounds on the mean nanoseconds of a system call. The upper one makes sure that code is seen
  // even if it lies between calls so close together that no stop lands there.
  SHORTEST_CALL = 50,
  LONGEST_CALL = 100000,
};

struct sprof_weight sprof_weigh(struct sprof_scales *scales, struct sprof_sample sample) {
  double time = (double)sample.time, length = (double)sample.length;
  if (!sample.before_call)
    scales->whole_length += (length - scales->whole_length) / (scales->whole_length ? 16 : 1);
  double whole = fmax(fmax(scales->whole_length, length), LEAST_LENGTH);
  double covered = sample.before_call ? length / whole : 1;
  scales->owed *= 1 - 1.0 / MEMORY;
  scales->offered *= 1 - 1.0 / MEMORY;

  if (!sample.after_call) {
    scales->owed += time * (1 - covered);
    double weight = time / (sample.before_call ? whole : fmax(length, LEAST_LENGTH));
    return (struct sprof_weight){weight, weight};
  }
  // The further from the call, the more of the other bursts reach the code.
  scales->offered += time * length * (1 - covered / 2);
  double call = fmin(fmax(scales->offered / fmax(scales->owed, 1), SHORTEST_CALL), LONGEST_CALL);
  return (struct sprof_weight){time / call, time / call * (1 - covered)};
}
