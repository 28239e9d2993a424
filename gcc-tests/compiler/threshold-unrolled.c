/* A loop that is the whole profile is still hot once unrolling has divided its count. */
/* { dg-options "-funroll-loops -fno-tree-vectorize" } */
/* { dg-profile-options "-fdump-rtl-alignments" } */
#include "site.h"
volatile long sink;

OPAQUE void fill(long n) { for (long i = 0; i < n; i++) sink = n; }

int main(void) {
  fill(1000000);
  return 0;
}

/* { dg-final { scan-dump alignments "internal loop alignment added" } } */
