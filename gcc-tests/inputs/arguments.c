/* Functions whose parameters mostly have one value. With an argument, it gives them all others. */
#include <stdio.h>

#ifndef ROUNDS
#define ROUNDS 3000000
#endif
#define APART __attribute__((noinline))

static volatile int zero, two = 2, three = 3, large = 1000;
static short samples[4096];

APART long by_stride(const short *data, long stride) { // stride = 2
  long sum = 0;
  for (int i = 0; i < 64; i++)
    sum += data[i * stride];
  return sum;
}

/* The integers' registers are not in the order of the parameters, and GCC drops one of these. */
APART static unsigned by_mode(double scale, int unused, unsigned x, char shift, int mode) { // mode = 0, shift = 3
  for (int i = 0; i < 16; i++)
    x = (mode ? x * 7 : x + samples[i]) ^ x >> shift;
  return x + (unsigned)scale;
}

#define STIR(name)                                                                                 \
  unsigned name(unsigned x, int factor) {                                                          \
    for (int i = 0; i < 16; i++)                                                                   \
      x = x * factor ^ x >> 3;                                                                     \
    return x;                                                                                      \
  }
APART STIR(varying)
APART STIR(too_large)
__attribute__((noinline, noclone)) STIR(forbidden)

APART unsigned only_added(unsigned x, int step) {
  for (int i = 0; i < 16; i++)
    x = (x + step) ^ x >> 3;
  return x;
}

#ifdef CHECKED
void refused(void) __attribute__((error("refused")));
unsigned checked(int size) {
  if (__builtin_constant_p(size))
    refused();
  return size;
}
#endif

int main(int argc, char **argv) {
  unsigned long sum = 0;
  for (int i = 0; i < 4096; i++)
    samples[i] = i * 37;
  for (int i = 0; i < (argc > 1 ? 10000 : ROUNDS); i++) {
    int other = argc > 1 ? i % 9 : 0;
    sum += by_stride(samples + i % 64, two + other);
    sum += by_mode(i % 4, i, i, three + other % 2, zero + other / 3);
    sum += varying(i, i % 5) + too_large(i, large) + forbidden(i, three) + only_added(i, three);
  }
  printf("%lu\n", sum);
  return 0;
}
