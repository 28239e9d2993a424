// Counts that are known in advance, for 1000 rounds. Tests refer to lines by their offsets.
#include <stdlib.h>

#include "shared.h"

#define STEPS(x)                                                                                   \
  do {                                                                                             \
    sink++;                                                                                        \
    if ((x) % 4 == 0)                                                                              \
      sink += 2;                                                                                   \
    sink--;                                                                                        \
  } while (0)

volatile int sink;

__attribute__((noinline)) static int step(int x) {
  return x + 1;
}

int (*table[2])(int) = {other, step};

int main(int argc, char **argv) {
  int rounds = atoi(argv[argc - 1]), sum = 0;
  for (int i = 0; i < rounds; i++) {
    STEPS(i);
    if (i % 10 == 0)
      sum += twice(i / 10);
    sum += table[i % 4 == 0](i);
    if (sum == -77)
      abort();
  }
  return sum == 0;
}
