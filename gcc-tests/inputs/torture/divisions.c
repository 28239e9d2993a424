// Divisions by numbers of every kind.
// Variant: -O2
#define ROUNDS 100
#define main run
#include "../divisors.c"
#undef main

int main(void) {
  run(2, NULL);
}
