/* service MILLISECONDS: works for that much CPU time, in a function that -DWORK names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static char source[64], copy[64];
static volatile size_t size = 24;

__attribute__((noipa)) static unsigned helper(unsigned x) {
  return x % 7 ? x * 31 + 1 : x / 7;
}

__attribute__((noipa)) unsigned WORK(unsigned x) {
  for (int i = 0; i < 20000; i++) {
    x = helper(x ^ (unsigned)i);
    if (i % 8 == 0)
      memcpy(copy, source, size);
  }
  return x;
}

int main(int argc, char **argv) {
  unsigned x = (unsigned)argc;
  while (clock() < atol(argv[1]) * (CLOCKS_PER_SEC / 1000))
    x = WORK(x);
  return x == 1 && copy[0];
}
