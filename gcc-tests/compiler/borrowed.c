/* A copy that borrows from a function whose entry was never sampled does not multiply its loop. */
/* { dg-training-options "-fno-inline -fno-ipa-cp" } */
/* { dg-sampled {/^function walk /,/^end/s/\b2001\b/0/} } */
#include "site.h"
SITE(step)

static inline void walk(int n) { while (n--) step(); }

OPAQUE void brief(int n) { walk(n); }
OPAQUE void long_once(int n) { walk(n); }

int main(void) {
  for (int i = 0; i < 2000; i++)
    brief(0);
  long_once(2000000);
  return 0;
}

/* { dg-final { sprof_verdict [sprof_is_near [lindex [sprof_call_counts step] end] 2000000] "keeps the loop within its count" } } */
