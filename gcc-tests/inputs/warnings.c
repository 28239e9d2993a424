volatile unsigned noise;
#define WORK(x) noise = x * 3, noise = x * 5, noise = x * 7, noise = x * 9, noise = x * 11

// Too large for -O2 to inline, and so to see that it may leave *item unset.
void fetch(unsigned key, unsigned *item) {
  WORK(key), WORK(noise), WORK(key);
  if (noise != 1)
    *item = key;
}

#ifdef MISTAKE
void mistake(unsigned key) {
  unsigned forgotten;
  if (key > 3)
    forgotten = noise;
  WORK(key);
  if (noise)
    noise = forgotten;
}
#endif

int main(void) {
  for (unsigned key = 2; key < 40000; key += 2) {
    unsigned item;
    fetch(key, &item);
    noise = item;
  }
  return 0;
}
