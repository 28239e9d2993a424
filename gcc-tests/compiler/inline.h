#include <stdio.h>
#include "site.h"

static volatile unsigned sink;
#define STIR(x) x = x * 2654435761u + sink; x ^= x >> 13;
#define STIR8(x) STIR(x) STIR(x) STIR(x) STIR(x) STIR(x) STIR(x) STIR(x) STIR(x)
/* Too large for GCC's own limits. */
#define LARGE(name) unsigned name(unsigned x) { STIR8(x) STIR8(x) STIR8(x) return x; }

LARGE(plain)
__attribute__((noinline)) LARGE(marked)
__attribute__((optimize("no-tree-sra"))) LARGE(optimized)
__attribute__((weak)) LARGE(replaceable)
unsigned roomy(unsigned x) { volatile unsigned room[4000]; room[x % 4000] = x; STIR8(x) STIR8(x) return x + room[0] * 0; }

OPAQUE unsigned often(unsigned x) { return plain(x) + marked(x) + optimized(x) + replaceable(x) + roomy(x); }
OPAQUE unsigned once(unsigned x) { return plain(x) + 1; }

int main(void) {
  unsigned sum = once(1);
  for (unsigned i = 0; i < 20000; i++)
    sum += often(i);
  printf("%u\n", sum);
  return 0;
}
