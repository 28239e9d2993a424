/* Recorded targets drive speculation. One that has another type, has gone, or is the caller itself
   does no harm. */
/* { dg-variants {"" -flto} } */
/* { dg-training-options "-DTRAINING" } */
#include <stdio.h>
#include "site.h"

typedef int operation(int);
static int usual(int x) { return x * 12345; }
static int unusual(int x) { return x - 1; }
#ifdef TRAINING
static int gone(int x) { return x + 2; }
static int retyped(int x) { return x + 3; }
#else
static int successor(int x) { return x + 2; }
static int stand_in(int x) { return x + 3; }
double retyped(double x, double y) { return x * y; }
#endif
int itself(int x);

#ifdef TRAINING
operation *volatile table[] = {usual, unusual, gone, retyped, itself};
#else
operation *volatile table[] = {usual, unusual, successor, stand_in, itself};
#endif

int itself(int x) { return x ? table[4](x - 1) + 1 : 0; }
OPAQUE int mixed(int i) { return table[i % 10 == 0](i); }
OPAQUE int others(int i) { return table[2](i) ^ table[3](i) ^ itself(i % 8); }

int main(void) {
  unsigned sum = 0;
  for (int i = 0; i < 10000; i++)
    sum += mixed(i) + others(i);
  printf("%u\n", sum);
  return 0;
}

/* { dg-final { scan-dump optimized {if \(.* == usual\)} } } */
/* { dg-final { scan-dump-not optimized {== (unusual|retyped)} } } */
