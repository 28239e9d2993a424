// A virtual call's recorded target is found in another unit at link time, and inlined.
// { dg-options "-flto" }
// { dg-additional-sources "shapes.cc" }
#include <cstdio>
#include "parts/shared.h"
#include "site.h"
SITE(yes) SITE(no)

OPAQUE int total(shape *const *shapes, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    sum += shapes[i]->area();
  return sum;
}

int main() {
  shape *shapes[10];
  for (int i = 0; i < 10; i++)
    shapes[i] = make_shape(i);
  long sum = 0;
  for (int i = 0; i < 2000; i++)
    sum += total(shapes, 10);
  printf("%ld\n", sum);
}

// { dg-final { scan-dump info {90% of these calls go to _ZNK6square4areaEv} } }
// { dg-final { scan-dump optimized {if \(.* == area\)} } }
// { dg-final { scan-dump optimized { \* 5;} } }
