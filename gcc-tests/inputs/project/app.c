// app PERIOD [ROUNDS]: spends time both here and in its library.
#include <stdio.h>
#include <stdlib.h>

#include "tally.h"

int main(int argc, char **argv) {
  unsigned long rounds = argc > 2 ? strtoul(argv[2], NULL, 10) : 30000000, sum = 0;
  unsigned long period = strtoul(argv[1], NULL, 10);
  for (unsigned long i = 0; i < rounds; i++)
    sum += i % period ? i : sum >> 3;
  printf("%lu %lu\n", sum, tally(rounds, period));
}
