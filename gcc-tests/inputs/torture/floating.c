/* Operations that would raise a floating-point flag or trap, were it not for the test before them.
   All that the program does compute is exact. */
// Variant: -O2
// Variant: -O2 -flto -DTRAPS
#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>

enum { N = 256 };
double doubles[N], divisors[N], results[N];
float floats[N], narrow[N];
long longs[N];
int ints[N], whole[N];
unsigned char usable[N];
volatile int length = N, never;

#define LOOP(name, type, ...) \
  __attribute__((noinline)) type name(int n) { \
    type a = 0, b = 0; \
    for (int i = 0; i < n; i++) { \
      double d = doubles[i], e = divisors[i]; float f = floats[i]; long l = longs[i]; int k = ints[i]; \
      (void)d, (void)e, (void)f, (void)l, (void)k; \
      __VA_ARGS__ \
    } \
    return a + b; \
  }

LOOP(to_long, unsigned long, if (usable[i]) { a = a * 5 + (long)d; b ^= a; })
LOOP(to_int, int, if (d < 4096) { a += (int)d; b++; })
LOOP(to_unsigned, unsigned, if (f < 4096) { a = a * 3 + (unsigned)f; b += a; })
LOOP(to_short, short, if (f < 4096) { a ^= (short)f; b++; })
LOOP(from_long, double, if (d < 4096) { a = l; b = d; })
LOOP(from_int, float, if (f < 4096) { a = k; b = f; })
LOOP(to_float, float, if (f < 4096) { a = d; b = f; })
LOOP(quotient, double, if (e != 0) { a = 128 / e; b = e; })
LOOP(square, double, if (d < 4096) { a = d * d; b = d; })
LOOP(ordering, int, double x = results[i]; if (usable[i]) { a += x < 8; b ^= a; })
LOOP(remainder_of, int, if (e != 0) { a += 1000 % (int)e; b++; })
LOOP(stored, int, whole[i] = f < 4096 ? (int)f : -1;)
LOOP(narrowed, int, narrow[i] = d < 4096 ? (float)d : 0;)
LOOP(widened, int, narrow[i] = k < 4096 ? (float)k : 0;)

/* Operands that do not change, in loops whose tests keep them from being used. */
__attribute__((noinline)) long invariant(int n, double huge, double nan, int wanted) {
  long sum = 0;
  for (int i = 0; i < n; i++) {
    if (ints[i] == wanted)
      sum += (long)huge;
    if (longs[i] == wanted && nan > 1)
      sum += 3;
    sum += usable[i];
  }
  return sum;
}

int main(void) {
  unsigned state = 1;
  for (int i = 0; i < N; i++) {
    state = state * 1103515245 + 12345;
    usable[i] = state >> 20 & 1;
    doubles[i] = (double[]){1e300, i}[usable[i]];
    floats[i] = (float[]){1e30f, i}[usable[i]];
    results[i] = (double[]){__builtin_nan(""), i}[usable[i]];
    divisors[i] = usable[i] << i % 8;
    longs[i] = usable[i] ? i : 0x7fffffffffffff01;
    ints[i] = usable[i] ? i : 0x7fffff01;
  }
#ifdef TRAPS
  feenableexcept(FE_ALL_EXCEPT);
#endif
  static volatile double huge = 1e300, nan = __builtin_nan("");
  long sums[15];
  for (int round = 0; round < 20; round++) {
    int n = length, at = 0;
#define CALL(name) sums[at++] = name(n);
    CALL(to_long) CALL(to_int) CALL(to_unsigned) CALL(to_short) CALL(from_long) CALL(from_int)
    CALL(to_float) CALL(quotient) CALL(square) CALL(ordering) CALL(remainder_of) CALL(stored)
    CALL(narrowed) CALL(widened)
    sums[at] = invariant(n, huge, nan, never - 1);
  }
  for (int i = 0; i < 15; i++)
    printf("%ld\n", sums[i]);
}
