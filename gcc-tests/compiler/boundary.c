/* A hot loop keeps its counts although its caller has none, when it is cloned and where GCC would
   inline it. Code without samples is not drawn into a cold corner of code with them. */
/* { dg-variants {"" -flto} } */
/* { dg-sampled "" } */
/* { dg-training-options "-DTRAINING -fno-ipa-cp -fno-inline" } */
#include "site.h"
SITE(step) SITE(other_step)

static volatile int sink;
#define WORK sink = sink / 7 + 1; sink = sink / 11 + 2; sink = sink / 13 + 3;
static void missed(void) { WORK WORK WORK WORK }

static void kernel(int n, int mode) {
  for (int i = 0; i < n; i++) {
    if (mode) step(); else other_step();
    if (sink) missed();
  }
}

#ifdef TRAINING
int main(void) { kernel(2000000 + sink, 1); return 0; }
#else
OPAQUE static void new_caller(int n) { kernel(n, 1); }
int main(void) { new_caller(2000000 + sink); return 0; }
#endif

/* { dg-final { call-total step 2000000 } } */
/* { dg-final { scan-dump info {not inlining kernel.*: it has hot loops} } } */
/* { dg-final { scan-dump info {not inlining missed.*: it has no samples} } } */
/* { dg-final { scan-dump-not s {idiv} } } */
