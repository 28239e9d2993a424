/* Copies and fills, mostly of one size, and passes a secret where a size would be. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char from[64] = "abcdefghijklmnopqrstuvwxyz", to[64];

__attribute__((noipa)) static void mostly_two(size_t size) { memmove(to, from, size); }
__attribute__((noipa)) static int any_size(size_t size) { memset(to + 20, '-', size); return to[22]; }
__attribute__((noipa)) static long secret(int base) { return strtol("11", NULL, base) + 1; }

int main(void) {
  unsigned long sum = 0;
  for (unsigned i = 0; i < 20000000; i++) {
    from[1] = (char)i;
    mostly_two(i % 8 ? 2 : 11);
    sum = sum * 3 + to[1] + to[10] + any_size(i % 7) + (i % 16 ? 0 : secret(29));
  }
  printf("%lu\n", sum);
  return 0;
}
