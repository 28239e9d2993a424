/* { dg-variants {"" -g -O1 -O3 -Os "-fPIC -ffunction-sections -Wl,--gc-sections" -flto} } */
#include "site.h"
SITE(often) SITE(seldom) SITE(both) SITE(inner)

OPAQUE void choose(int i) {
  if (i % 10) often(); else seldom();
  if (i % 2 == 0 && i % 25 < 5) both();
}

OPAQUE void repeat(int n) {
  for (int i = 0; i < n; i++)
    inner();
}

int main(void) {
  for (int i = 0; i < 10000; i++)
    choose(i);
  /* Far beyond the 100 trips at which GCC's own estimates stop. */
  repeat(50000);
  return 0;
}

/* { dg-final { call-total often 9000 } } */
/* { dg-final { call-total seldom 1000 } } */
/* { dg-final { call-total both 1000 } } */
/* { dg-final { call-total inner 50000 } } */
/* { dg-final { scan-dump info {choose is hot: entered 10000 times, .* 100% match} } } */
/* { dg-final { scan-dump sprof {^block \d+: 9000 \(sampled\)} } } */
