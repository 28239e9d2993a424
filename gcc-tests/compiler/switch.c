/* Dominant cases are tested first: single values and ranges, of any type, into blocks with PHIs. */
/* { dg-variants {"" -g} } */
#include <limits.h>
#include <stdio.h>
#include "site.h"
SITE(a) SITE(b) SITE(c) SITE(d) SITE(e)

#define REST case 1: a(); break; case 2: b(); r = 2; break; case 3: c(); r = 3; break; case 4: d(); r = 4; break;

OPAQUE int single(int x) { int r = 9; switch (x) { REST case 7: e(); r = 70; } return r; }
OPAQUE int to_join(unsigned char x) { int r = 9; switch (x) { REST case 255: break; default: e(); r = 5; } return r; }
OPAQUE int range(long x) { int r = 9; switch (x) { REST case LONG_MIN ... -5: e(); r = 70; } return r; }
OPAQUE int two_labels(int x) { int r = 9; switch (x) { REST case 6: case 8: e(); r = 70; } return r; }
OPAQUE int by_default(int x) { int r = 9; switch (x) { REST default: e(); r = 70; } return r; }
OPAQUE int flat(int x) { int r = 9; switch (x) { REST case 0: e(); r = 70; } return r; }

int main(void) {
  long sum = 0;
  for (int i = 0; i < 10000; i++) {
    int usual = i % 4 != 0, other = i / 4 % 10 - 4;
    sum = sum % 1000003 * 3 + single(usual ? 7 : other) + to_join(usual ? 255 : other + 4) +
          range(usual ? -5 - i : other) + two_labels(usual ? 6 : other) +
          by_default(usual ? 99 : other) + flat(i % 5);
  }
  printf("%ld %d %d\n", sum, range(LONG_MIN), range(LONG_MAX));
  return 0;
}

/* { dg-final { scan-dump-times info {sprof: testing case} 3 } } */
/* { dg-final { scan-dump optimized {if \(x_\d+\(D\) == 7\)} } } */
/* { dg-final { scan-dump optimized {if \(x_\d+\(D\) == 255\)} } } */
