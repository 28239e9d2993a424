/* Puts secrets wherever a burst looks, and provokes every kind of note.
   secret PASSWORD PIN KEY CARD */
#define _GNU_SOURCE
#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa)) static

enum { HEAP_SIZE = 1 << 26 };
static char buffer[256];

APART uint64_t strings(const char *password, const char *guess, size_t size) {
  memset(buffer, password[1], size);
  memcpy(buffer + 16, password, size);
  uint64_t sum = (uint64_t)strcmp(password, guess) + strlen(password) + strlen(guess);
  sum += (uint64_t)(strchr(password, password[2]) - password) + !(isalpha)(password[0]);
  sum += !memchr(password, password[3], size) + !memcmp(password, buffer, size);
  return sum + !memrchr(buffer, 1, (size_t)password[4]);
}

APART double numbers(double card, double pin) { return round(card) + pow(pin, 3) + roundf((float)pin) + fmod(card, pin); }

APART uint64_t divisions(uint64_t key, uint64_t pin, uint64_t ten, uint64_t power) {
  for (int i = 0; i < 8; i++)
    key += key % pin + key / ten + key % power + pin / key;
  return key;
}

APART void tick(void) {}
APART int letters(char first, int second, int pin) { return first + second + pin; }

APART uint64_t choices(uint64_t key, uint64_t pin) {
  for (int i = 0; i < 16; i++) {
    key = key * 6364136223846793005 + 1;
    key = key >> 40 & 1 ? key + pin : key;
    if (key >> 50 & 1)
      tick();
  }
  return key;
}

/* Each step waits for the load before it. */
#define WALK(name, step)                                                                           \
  APART uint64_t name(const char *heap, uint64_t key, uint64_t pin) {                              \
    uint64_t at = key % HEAP_SIZE;                                                                 \
    for (int i = 0; i < 100000; i++) {                                                             \
      key = key * 6364136223846793005 + pin;                                                       \
      at = (at + (uint64_t)heap[at] - 1 + (step)) % HEAP_SIZE;                                     \
    }                                                                                              \
    return at;                                                                                     \
  }
WALK(by_stride, 4160)
WALK(by_pin, pin)
WALK(drifting, 1024 + (key >> 54))
WALK(scattered, key >> 30)

int main(int argc, char **argv) {
  if (argc != 5)
    return 2;
  char *password = aligned_alloc(64, 64), *heap = memset(malloc(HEAP_SIZE), 1, HEAP_SIZE);
  strncpy(password, argv[1], 63);
  uint64_t pin = strtoull(argv[2], NULL, 10), key = strtoull(argv[3], NULL, 10), sum = 0;
  double card = atof(argv[4]);
  for (int round = 0; round < 12; round++) {
    for (int i = 0; i < 40000; i++)
      sum += strings(password, "no", 11) + (uint64_t)numbers(card, (double)pin) +
             divisions(key, pin, 10, 1024) + choices(key + sum, pin) +
             letters(password[0], password[1], (int)pin);
    sum += by_stride(heap, key + sum, pin) + by_pin(heap, key + sum, pin) +
           drifting(heap, key + sum, pin) + scattered(heap, key + sum, pin);
  }
  printf("%llu %llu\n", (unsigned long long)(uintptr_t)password, (unsigned long long)(uintptr_t)heap);
  return !sum;
}
