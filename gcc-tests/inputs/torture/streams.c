// Long loops over arrays. Each line that a test looks for is named by the comment at its end.
// Variant: -O2 -g
// Variant: -O2 -flto -fPIC -fcf-protection
// Variant: -O2 -flto -DWIDE -Wno-psabi
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline))
#define SIZE 500

struct signal {
  const int32_t *samples;
  int count;
};

static int32_t samples[SIZE], residue[SIZE];
static float reals[SIZE];
static uint32_t table[256];

APART void filter(struct signal in, int32_t *restrict out, const int32_t *weights) { /* filter */
  for (int i = 2; i < in.count; i++)
    out[i] = in.samples[i] - ((weights[0] * in.samples[i - 1] + weights[1] * in.samples[i - 2]) >> 4);
}

APART int32_t peak(const struct signal *in, int32_t least) { /* peak */
  int32_t *best = &least;
  for (const int32_t *at = in->samples; at < in->samples + in->count; at++)
    *best = *at > *best ? *at : *best;
  return *best;
}

APART static void damp(float *value) { *value *= 0.5f; }

// Fusing these would change the rounding.
APART void scale(float *values, int count, float factor, float offset) { /* scale */
  for (int i = 0; i < count; i++)
    values[i] = values[i] * factor + offset;
  damp(values);
}

APART int bits(const int32_t *words, int count) { /* bits */
  int sum = 0;
  for (int i = 0; i < count; i++)
    sum += __builtin_popcount((unsigned)words[i]);
  return sum;
}

APART uint32_t checksum(const int32_t *words, int count) { /* checksum */
  uint32_t sum = 0;
  for (int i = 0; i < count; i++)
    sum = sum >> 8 ^ table[(sum ^ (uint32_t)words[i]) & 255];
  return sum;
}

APART int32_t brief(const int32_t *words, int count) { /* brief */
  int32_t sum = 0;
  for (int i = 0; i < count; i++)
    sum += words[i];
  return sum;
}

#ifdef WIDE
typedef int32_t wide __attribute__((vector_size(32)));
__attribute__((noipa)) int32_t last_of(wide all) { return all[7]; }
static int32_t pass_wide(int32_t x) { return last_of((wide){1, 2, 3, 4, 5, 6, 7, x}); }

APART int32_t passes(int32_t *words, int count) {
  for (int i = 0; i < count; i++)
    words[i] ^= 5;
  return pass_wide(words[1]);
}
#else
#define passes(words, count) 0
#endif

int main(void) {
  static volatile int size = SIZE;
  for (int i = 0; i < SIZE; i++)
    samples[i] = i * 7919 % 1000, reals[i] = (float)i / 3, table[i % 256] = (uint32_t)i * 2654435761u;
  uint32_t sum = 0;
  for (int round = 0; round < 200; round++) {
    filter((struct signal){samples, size}, residue, (int32_t[]){round, 3});
    scale(reals, size, 0.99f, 0.1f);
    sum += (uint32_t)peak(&(struct signal){residue, size}, round) + (uint32_t)bits(residue, size);
    sum += checksum(residue, size) + (uint32_t)passes(residue, size);
    for (int i = 0; i < 100; i++)
      sum += (uint32_t)brief(residue + i, size / 100);
  }
  printf("%u %a\n", sum, reals[SIZE - 1]);
  return 0;
}
