/* Split, specialized and cold parts all count for their source function. */
/* { dg-training-options "-O3 -fdump-ipa-cgraph" } */
/* { dg-profile-options "-fno-partial-inlining -fno-ipa-cp -fno-ipa-sra -fno-inline" } */
#include <stdio.h>
#include "site.h"
SITE(slow_path) SITE(scaled) SITE(field_set) SITE(rare)
__attribute__((cold, noipa)) void complain(void) { __asm__ volatile(""); }

static volatile int sink;
#define WORK sink++; sink *= 3; sink ^= 5; sink += 7; sink *= 11; sink ^= 13; sink += 17;

static void split(int i) {
  if (__builtin_expect_with_probability(i % 8 != 0, 1, 0.875)) return;
  slow_path();
  WORK WORK WORK WORK
}

__attribute__((noinline)) static void specialized(int i, int factor) { if (i % factor == 0) scaled(); }

struct pair { int used, unused[20]; };
__attribute__((noinline)) static void by_field(struct pair *pair) { if (pair->used) field_set(); }

OPAQUE void with_cold_part(int i) { if (i % 100 == 0) { complain(); rare(); sink++; } }

OPAQUE void one(int i) { split(i); specialized(i, 4); }
OPAQUE void two(int i) { split(i + 1); specialized(i, 4); by_field(&(struct pair){i & 1}); }

int main(void) {
  for (int i = 0; i < 8000; i++) {
    one(i);
    two(i);
    with_cold_part(i);
  }
  return 0;
}

/* { dg-final { foreach part {split.part specialized.constprop by_field.isra with_cold_part.cold} { sprof_verdict [string match *$part* [exec nm trained]] "trains $part" } } } */
/* { dg-final { call-total slow_path 2000 } } */
/* { dg-final { call-total scaled 4000 } } */
/* { dg-final { call-total field_set 4000 } } */
/* { dg-final { call-total rare 80 } } */
