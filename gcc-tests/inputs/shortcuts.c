/* Calls of the C library, each of which gets what its function's name says. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noipa)) static

static char from[256] = "abcdefghijklmnopqrstuvwxyz", to[1024], copy[] = "abcdefghijklmnopqrstuvwxy";

APART void mostly_two(size_t size) { memmove(to, from, size); }
APART int four_to_eight(size_t size) { return memset(to + 20, '-', size), to[26]; }
APART int large(size_t size) { return memset(to + 100, '-', size), to[400]; }
APART int early(const char *word) { return strcmp(from, word) < 0; }
APART int late(const char *word) { return strcmp(from, word) > 0; }
APART int itself(const char *word) { return strcmp(from, word) == 0; }
APART size_t short_word(const char *word) { return strlen(word) + 1; }
APART size_t long_word(const char *word) { return strlen(word) + 2; }
APART int second(int letter) { return *strchr(from, letter); }
APART int first(int letter, size_t size) { return !memchr(from, letter, size); }
APART int letters(int c) { return !(isalnum)(c); }
APART int digits(int c) { return !(isalpha)(c); }
APART double wholes(double x, double y) { return fmod(x, y) + 1; }
APART double fractions(double x, double y) { return fmod(x, y) + 2; }
APART float small(float x, float y) { return fmodf(x, y) + 1; }

int main(void) {
  unsigned long sum = 0;
  for (unsigned i = 0; i < 4000000; i++) {
    mostly_two(i % 8 ? 2 : 11);
    sum = sum * 3 + to[1] + to[10] + four_to_eight(4 + i % 5) + large(300 + i % 9);
    sum += early("z") + late(copy) + itself(from) + short_word("a") + long_word(copy);
    sum += second('b') + first('a', 100) + letters('a' + i % 26) + digits('0' + i % 10);
    sum += (unsigned long)(wholes(8 + i % 16, 7) + fractions(i % 4 + 1.5, 1.25) + small(0.5f, 3));
  }
  printf("%lu\n", sum);
  return 0;
}
