#include "shared.h"

__attribute__((noinline)) static int step(int x) {
  return twice(x);
}

int other(int x) {
  return step(x) + 2;
}
