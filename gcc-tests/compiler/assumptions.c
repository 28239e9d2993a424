/* Each of these builds or works only as -O2 inlines it, whether or not the call is hot. */
/* { dg-variants {"" -flto} } */
#include <stdio.h>
#include "site.h"

volatile unsigned noise, rarely;
#define WORK(x) noise = x * 3, noise = x * 5, noise = x * 7, noise = x * 9, noise = x * 11

inline void undefined_elsewhere(unsigned x) { WORK(x), WORK(noise); }

__attribute__((error("not a constant"))) void misuse(void);
static inline void wants_constant(unsigned bit) {
  if (!__builtin_constant_p(bit))
    misuse();
  WORK(noise), WORK(noise), noise = 1u << bit;
}

static inline void wants_immediate(unsigned number) {
  WORK(noise), WORK(noise);
  __asm__ volatile("/* %0 */" : : "i"(number));
}

static inline void passes_constant_on(unsigned number) { wants_immediate(number), WORK(noise); }

void has_label(unsigned x) {
  WORK(x), WORK(noise), WORK(x);
  __asm__ volatile("nop\n  only_once: nop");
}

void *return_address(unsigned x) {
  WORK(x), WORK(noise), WORK(x);
  return __builtin_return_address(0);
}

OPAQUE int work(unsigned x) {
  if (rarely) {
    undefined_elsewhere(x), undefined_elsewhere(x + 1);
    wants_constant(1), wants_constant(2);
    passes_constant_on(3), passes_constant_on(4);
  }
  has_label(x), has_label(x + 1);
  return return_address(x) != return_address(x + 1);
}

int main(void) {
  int distinct = 0;
  for (unsigned i = 0; i < 20000; i++)
    distinct += work(i);
  printf("%d\n", distinct);
  return 0;
}

/* { dg-final { scan-dump info {sprof: work is hot} } } */
