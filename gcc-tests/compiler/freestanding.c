/* A loop does not become a call where GCC has ruled that out. */
/* { dg-variants {-ffreestanding -fno-builtin -O1 "-ffreestanding -flto"} } */
#include "site.h"

char page[512];

OPAQUE void clear(char *to, unsigned long size) {
  while (size--)
    *to++ = 0;
}

int main(void) {
  for (int i = 0; i < 1000; i++)
    clear(page, sizeof page);
  return 0;
}

/* { dg-final { scan-dump info {sprof: clear is hot} } } */
/* { dg-final { scan-dump-not optimized {memset} } } */
