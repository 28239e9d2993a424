/* Identical functions share their code in the profiled binary, and each still gets its counts. */
/* { dg-profile-options "-fno-ipa-icf" } */
#include "site.h"
SITE(yes) SITE(no)

__attribute__((noinline)) static void first(int flag) { if (flag) yes(); else no(); }
__attribute__((noinline)) static void second(int flag) { if (flag) yes(); else no(); }

int main(void) {
  for (volatile int i = 0; i < 12000; i++) {
    first(i % 4);
    if (i < 4000) second(i % 4);
  }
  return 0;
}

/* { dg-final { sprof_verdict [regexp {(\w+) t first\n.*\1 t second} [exec nm trained]] "trains one function" } } */
/* { dg-final { call-counts yes {3000 9000} } } */
