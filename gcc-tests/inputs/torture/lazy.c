/* A module that calls libraries which are missing, but only if told that they are there. */
/* { dg-options "+module" } */
// Variant: -O2
// Variant: -O2 -flto
#include "optional.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

unsigned from_the_host(unsigned);
volatile int have_codec, have_libm, have_host;
static const char *const numbers[] = {"12", "0x1f", "077"};

unsigned advance_by(unsigned x) {
  switch (x % 8) {
  case 0: x += have_codec ? codec_step(x) : 1; break;
  case 1: x += have_codec ? codec_twice(x) + codec_weight(x) : 2; break;
  case 2: x += have_libm ? (unsigned)cbrt(x) : 4; break;
  case 3: x += have_libm ? (unsigned)jn(2, x) : 7; break;
  case 4: x += have_host ? from_the_host(x) : 3; break;
  default: x = x * 5 + strtoul(numbers[x % 3], NULL, 0);
  }
  if (have_codec)
    codec_flush();
  return x;
}

int main(void) {
  unsigned x = 1;
  for (int i = 0; i < 2000; i++)
    x = advance_by(x + i);
  printf("%u\n", x);
  return 0;
}
