/* A loop whose first test was folded away, and whose way in holds no code, is still entered. */
#include "site.h"
SITE(step)
static const int gaps[] = {1, 4, 13, 40, 121, 364, 1093};

static inline void shell(int size) {
  if (size < 2)
    return;
  int gap = 0;
  while (gaps[gap] < size)
    gap++;
  for (gap--; gap >= 0; gap--)
    step();
}

OPAQUE void sort(int size) { if (size >= 1) shell(size); }

int main(void) {
  for (int i = 0; i < 100000; i++)
    sort(i % 1000 + 2);
  return 0;
}

/* The line `int gap = 0` has a count of five digits or more. */
/* { dg-final { sprof_exec $::sprof_build/sprof convert profile --to text -o program.text } } */
/* { dg-final { scan-dump text {shell head.*\n(.*\n){3} +at 3 \d{5}} } } */
