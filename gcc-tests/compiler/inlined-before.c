/* What the profiled build inlined goes back to the outline function, with nothing lost. */
/* { dg-variants {"" -fno-early-inlining} } */
/* { dg-profile-options "-fno-inline -fno-ipa-cp" } */
#include "site.h"
SITE(yes) SITE(no)

static inline void leaf(int flag) { if (flag) yes(); else no(); }
static inline void middle(int flag) { leaf(flag); }
static inline void descend(int depth) { if (depth) { descend(depth - 1); leaf(0); } }

OPAQUE void first(int i) { middle(i % 10 != 0); }
OPAQUE void second(int i) { middle(i % 5 == 0); leaf(i & 1); descend(i % 4); }

int main(void) {
  for (int i = 0; i < 10000; i++) {
    first(i);
    second(i);
  }
  return 0;
}

/* { dg-final { call-total yes 16000 } } */
/* { dg-final { call-total no 29000 } } */
