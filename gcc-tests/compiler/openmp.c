/* { dg-options "-fopenmp" } */
#include "site.h"
SITE(often) SITE(seldom)

int main(void) {
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 10000; i++)
    if (i % 10) often(); else seldom();
  return 0;
}

/* { dg-final { call-total often 9000 } } */
/* { dg-final { call-total seldom 1000 } } */
