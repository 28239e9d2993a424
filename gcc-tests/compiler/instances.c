/* Each inlined copy keeps its own probabilities, at any depth, however early it is inlined. */
/* { dg-variants {"-DINLINE=__attribute__((always_inline))" "-DINLINE= -fno-early-inlining" "-DINLINE= -fno-early-inlining -flto"} } */
#include "site.h"
SITE(yes) SITE(no)

static inline INLINE void leaf(int flag) { if (flag) yes(); else no(); }
static inline INLINE void middle(int flag) { leaf(flag); }

OPAQUE void mostly_yes(int i) { middle(i % 10 != 0); }
OPAQUE void mostly_no(int i) { middle(i % 5 == 0); }

int main(void) {
  for (int i = 0; i < 10000; i++) {
    mostly_yes(i);
    mostly_no(i);
  }
  return 0;
}

/* { dg-final { call-counts yes {2000 9000} } } */
/* { dg-final { call-counts no {1000 8000} } } */
