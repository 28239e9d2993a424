/* A loop is vectorized although the count of a way that was never seen rounds to 0. */
/* { dg-variants {"" "-flto"} } */
/* { dg-training-options "-Og" } */
/* { dg-sampled {} } */
#include "site.h"

int values[1000];

/* GCC makes the store unconditional, and gives the way around it an empty block. */
OPAQUE int last_positive(int count, int slot) {
  int found[8];
  found[0] = -1;
  for (int i = 0; i < count; i++)
    if (values[i] > 0)
      found[1] = i;
  return found[slot];
}

int main(void) {
  for (int i = 0; i < 1000; i++)
    values[i] = 1;
  for (int i = 0; i < 100; i++)
    if (last_positive(1000, 1) != 999)
      return 1;
  return 0;
}

/* { dg-final { scan-dump info {rounded-zero.c:13:\d+: optimized: loop vectorized} } } */
