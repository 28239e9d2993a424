// The library of a project that the tests build with every build system.
#include "tally.h"

static unsigned long seen[3];

__attribute__((noinline)) static void note(int kind) {
  seen[kind]++;
}

unsigned long tally(unsigned long rounds, unsigned long period) {
  for (unsigned long i = 0; i < rounds; i++) {
    if (i % period)
      note(i & 1);
    else
      seen[2] += seen[0] ^ i;
  }
  return seen[0] + seen[1] + seen[2];
}
