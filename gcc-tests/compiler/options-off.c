/* Where GCC neither clones nor vectorizes, a profile does not make it. */
/* { dg-variants {-Os -Oz -O1 "-flive-patching=inline-only-static -fno-tree-vectorize"} } */
#include "site.h"

int values[1024];
volatile int size = 1000;

__attribute__((noinline)) static void scale(int factor, int offset) {
  for (int i = 0, n = size; i < n; i++)
    values[i] = values[i] / factor + offset;
}

int main(void) {
  for (int i = 0; i < 300; i++)
    scale(4, 1), scale(size, size);
  return 0;
}

/* { dg-final { scan-dump info {sprof: scale is hot} } } */
/* { dg-final { scan-dump-not optimized {constprop|vector\(} } } */
