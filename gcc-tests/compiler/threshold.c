/* The user's thresholds replace the profile's own. */
/* { dg-variants {"--param=hot-bb-count-fraction=5" "--param=hot-bb-count-ws-permille=700" "--param=hot-bb-count-fraction=5 -flto"} } */
#include "site.h"
SITE(tick)

OPAQUE void hot(void) { tick(); tick(); }
OPAQUE void warm(void) { tick(); }

int main(void) {
  for (int i = 0; i < 100000; i++) {
    hot();
    if (i % 10 == 0) warm();
  }
  return 0;
}

/* { dg-final { function-section hot .text.hot } } */
/* { dg-final { function-section warm .text } } */
