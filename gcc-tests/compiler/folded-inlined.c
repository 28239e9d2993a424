/* A function is folded into an identical one, which is then inlined. The counts are still the callee's. */
#include "site.h"
SITE(step)
int never, rounds = 50;

extern void idle(void), busy(void);
inline void idle(void) { for (int i = 0; i < rounds; i++) if (i % 5) step(); else rounds ^= never; }
inline void busy(void) { for (int i = 0; i < rounds; i++) if (i % 5) step(); else rounds ^= never; }

int main(void) {
  for (int i = 0; i < 1000; i++)
    if (never) idle(); else busy();
  return 0;
}

/* { dg-final { scan-dump info "sprof: busy is hot: entered 1000 times" } } */
/* { dg-final { scan-dump info "sprof: idle never ran" } } */
