/* Loops with different distributions of trip counts. A second argument makes all counts occur. */
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noipa))

static volatile int sink;
static int in[256], out[256];
static char text[64];

APART void filter(int *restrict to, const int *from, int count, int taps) {
  for (int i = 0; i < count; i++) { /* samples */
    int sum = 0;
    for (int j = 0; j < taps; j++) /* taps */
      sum += from[i + j];
    to[i] = sum;
  }
}

APART void row(int width) {
  for (int i = 0; i < width; i++) /* width */
    sink = i;
}

APART void any(int count) {
  for (int i = 0; i < count; i++) /* scattered */
    sink = -i;
}

APART int length(const char *at) {
  int count = 0;
  while (at[count] != 1) /* search */
    count++;
  return count;
}

APART int chain(int at, int count) {
  for (int i = 0; i < count; i++) /* chain */
    at = in[at];
  return at;
}

APART void told(int count) {
#pragma GCC unroll 1
  for (int i = 0; i < count; i++) /* pragma */
    sink = count;
}

int main(int argc, char **argv) {
  unsigned sum = 0, state = 1;
  for (int i = 0; i < 256; i++)
    in[i] = i * 37 % 256;
  text[40] = 1;
  for (int i = 0, rounds = atoi(argv[1]); i < rounds; i++) {
    state = state * 1664525 + 1013904223;
    int off = argc > 2 ? i % 13 - 6 : 0;
    filter(out, in + i % 64, 16, 5 + off);
    row((i & 1 ? 8 : 4) + off);
    any(2 + (state >> 16) % 12);
    told(6);
    sum = sum * 3 + sink + out[i % 16] + length(text + 34 + off) + chain(i & 255, 12);
  }
  printf("%u\n", sum);
  return 0;
}
