/* { dg-profile-options "-fplugin-arg-sprof-no-hint-warnings" } */
#include "site.h"
SITE(often)

int main(void) {
  for (volatile int i = 0; i < 10000; i++)
    if (__builtin_expect(i % 10 != 0, 0))
      often();
  return 0;
}

/* { dg-final { call-total often 9000 } } */
