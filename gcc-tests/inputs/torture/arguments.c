// Parameters that steer their functions.
// Variant: -O2
#define ROUNDS 100
#define main run
#include "../arguments.c"
#undef main

int main(void) {
  run(2, NULL);
}
