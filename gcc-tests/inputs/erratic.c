/* Branches on random bits. Each line that a test looks for is named by the comment at its end. */
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>

#ifndef ROUNDS
#define ROUNDS 8000000
#endif
#define APART __attribute__((noipa))

static uint64_t state = 1, sink;

static inline uint64_t next(void) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return state >> 33;
}

APART static uint64_t two_results(uint64_t bits, uint64_t low, uint64_t high) {
  if (bits & 1) { /* two */
    low += bits;
    high ^= low;
  }
  return low * high;
}

APART static uint64_t regular(uint64_t bits, uint64_t low, uint64_t high) {
  if (bits & 1) { /* regular */
    low += bits;
    high ^= low;
  }
  return low * high;
}

APART static double floats(double a, double b, double c) {
  if (a < b) { /* floats */
    double swap = b;
    b = c;
    c = swap;
  }
  return b - 2 * c;
}

APART static uint64_t flag(uint64_t bits, uint64_t found, uint64_t *other) {
  uint64_t mixed = *other;
  if (bits & 1) { /* flag */
    mixed ^= bits + found;
    found = 7;
  }
  *other = mixed * mixed;
  return found;
}

APART static uint64_t load(const uint64_t *maybe, uint64_t sum) {
  if (maybe) /* load */
    sum += *maybe;
  return sum * sum;
}

APART static uint64_t store(uint64_t bits, uint64_t *maybe) {
  if (bits & 1) /* store */
    *maybe += bits;
  return bits;
}

APART static uint64_t divide(uint64_t sum, uint64_t divisor) {
  if (divisor) /* divide */
    sum /= divisor;
  return sum * sum;
}

APART static double overflow(double a) {
  if (a < 2) /* overflow */
    a *= 1e300;
  return a + 1;
}

APART static uint64_t convert(double a, uint64_t low, uint64_t high) {
  if (a < 2) { /* convert */
    low += (int)a;
    high ^= low;
  }
  return low * high;
}

APART static double quiet(double a, double b, double c) {
  if (__builtin_isless(a, b)) { /* quiet */
    double swap = b;
    b = c;
    c = swap;
  }
  return b - 2 * c;
}

int main(void) {
  uint64_t sum = 0;
  for (unsigned i = 0; i < ROUNDS; i++) {
    sum += two_results(next(), sum, i) + regular(i, sum, i);
    sum += (int64_t)floats((double)next(), (double)next(), i);
    sum += load(next() & 1 ? &state : NULL, i) + divide(i, next() & 1);
    uint64_t bits = next();
    sum += store(bits, bits & 1 ? &sink : NULL);
    sum += flag(next(), i, &sink);
    sum += overflow((double)(next() & 1) * 1e100 + 1) > 1e200;
    sum += convert((double)(next() & 1) * 1e100, sum, i);
    sum += (int64_t)quiet((double[]){__builtin_nan(""), 0}[next() & 1], 1, i);
  }
  printf("%llu %llu %d\n", (unsigned long long)sum, (unsigned long long)sink, fetestexcept(FE_OVERFLOW | FE_INVALID));
  return 0;
}
