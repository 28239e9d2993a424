/* No operation that the source guards may run unguarded. Each function is a chance for another of
   GCC's passes. */
/* { dg-variants {"" -flto "-fno-math-errno -msse4.1"} } */
/* { dg-options "-w -Wl,--no-as-needed -lm" } */
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include "site.h"

enum { SIZE = 1003 };
double readings[SIZE], gaps[SIZE], results[SIZE];
float narrow[SIZE], scaled[SIZE];
int present[SIZE], whole[SIZE];
volatile int count = SIZE, noise;
volatile double huge = 1e40, unknown = NAN;

OPAQUE int guarded_conversion(int n) {
  int sum = 0, kept = 0;
  for (int i = 0; i < n; i++)
    if (readings[i] < 1e6)
      sum += (int)readings[i], kept++;
  return sum + kept;
}

OPAQUE int guarded_comparison(int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) {
    double gap = gaps[i];
    if (present[i]) {
      sum += 3;
      if (gap > 10)
        sum += i;
    }
  }
  return sum;
}

OPAQUE int invariant_comparison(int n, double limit) {
  for (int i = 0; i < n; i++) {
    if (whole[i] >= 0)
      continue;
    if (limit > 0)
      noise = i;
    else
      present[i] = 2;
  }
  return 0;
}

int bucket(double value, int i) {
  noise = i, noise = i * 3, noise = i * 5, noise = i * 7, noise = i * 9, noise = i * 11;
  noise = i, noise = i * 3, noise = i * 5, noise = i * 7, noise = i * 9, noise = i * 11;
  return i < 0 || whole[i] == -1 ? 0 : (noise = (int)value);
}

OPAQUE int inlined_invariant(int n, double value) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += bucket(value, value < 1e6 ? i : -1);
  return sum;
}

OPAQUE int guarded_root(int n) {
  for (int i = 0; i < n; i++) {
    double value = readings[i] - 500, root = 0;
    if (value > 0)
      root = sqrt(value);
    results[i] = root;
  }
  return 0;
}

/* Its conversion always runs, and so it is vectorized. */
OPAQUE void unguarded(int n) {
  for (int i = 0; i < n; i++)
    whole[i] = (int)narrow[i];
}

/* A caller may leave anything in the upper lanes of the register that holds `factor`. */
typedef float lanes __attribute__((vector_size(16)));
OPAQUE void odd_length(float factor, int n) {
  for (int i = 0; i < n; i++)
    scaled[i] = narrow[i] < factor ? narrow[i] : factor;
}
void (*volatile with_lanes)(lanes, int) = (void (*)(lanes, int))odd_length;

#define TRY(call)                                                                                  \
  do {                                                                                             \
    feclearexcept(FE_ALL_EXCEPT);                                                                  \
    for (int round = 0; round < 30; round++)                                                       \
      call;                                                                                        \
    printf("%s: %d\n", #call, fetestexcept(FE_INVALID));                                           \
  } while (0)

int main(void) {
  for (int i = 0; i < SIZE; i++) {
    present[i] = i % 3 != 0;
    readings[i] = present[i] ? i : huge;
    gaps[i] = present[i] ? i : unknown;
    narrow[i] = (float)i;
  }
  TRY(guarded_conversion(count));
  TRY(guarded_comparison(count));
  TRY(guarded_root(count));
  TRY(unguarded(count));
  TRY(with_lanes((lanes){2, NAN, NAN, NAN}, count));
  for (int i = 0; i < SIZE; i++)
    whole[i] = -2;
  TRY(invariant_comparison(count, 1));
  TRY(inlined_invariant(count, 2));
  for (int i = 0; i < SIZE; i++)
    whole[i] = 1;
  TRY(invariant_comparison(2, unknown));
  TRY(inlined_invariant(2, huge));
  return 0;
}

/* { dg-final { scan-dump s {cvttps2dq} } } */
/* { dg-final { scan-dump-not s {sprof pin} } } */
