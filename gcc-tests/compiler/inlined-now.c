/* What only this build inlines borrows the function's average, and is not counted twice. */
/* { dg-training-options "-fno-inline" } */
/* { dg-profile-options "-fno-vpt" } */
#include "site.h"
SITE(yes) SITE(no)

static inline void leaf(int flag) { if (flag) yes(); else no(); }
void (*volatile indirect)(int) = leaf;

OPAQUE void caller(int i) { leaf(i % 4); }

int main(void) {
  for (int i = 0; i < 8000; i++) {
    caller(i);
    if (i < 4000) indirect(i % 4);
  }
  return 0;
}

/* { dg-final { call-total yes 9000 } } */
/* { dg-final { call-total no 3000 } } */
