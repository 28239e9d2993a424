// Counts the kinds of characters in a text. The tests edit this file after profiling it.
#include <assert.h>
#include <stdio.h>

static int kinds[4];

static int classify(int c) {
  assert(c >= 0);
  if (c % 10 == 0)
    return 0;
  if (c % 3 == 1)
    return 1;
  return c > 200 ? 2 : 3;
}

__attribute__((noinline)) static void tally(int c) {
  // EDIT
  int kind = classify(c);
  if (kind == 3 && c % 7 == 0)
    kinds[0] += c;
  else
    kinds[kind]++;
}

__attribute__((noinline)) int scan(int length) {
  int checksum = 0;
  for (int i = 0; i < length; i++) {
    tally(i * 37 % 256);
    if (i % 16 == 0)
      checksum ^= kinds[i % 4];
  }
  return checksum;
}

#ifndef LIBRARY
int main(int argc, char **argv) {
  (void)argv;
  printf("%d\n", scan(argc * 30000));
  return 0;
}
#endif
