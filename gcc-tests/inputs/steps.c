/* Work for each optimization step. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noipa))

static volatile unsigned sink, three = 3;
static char from[64] = "text", to[64];

#define STIR(x) x = x * 2654435761u + sink, x ^= x >> 13
#define STIR4(x) STIR(x), STIR(x), STIR(x), STIR(x)
unsigned large(unsigned x) { return STIR4(x), STIR4(x), STIR4(x), STIR4(x), STIR4(x), STIR4(x), x; }
APART unsigned for_inline(unsigned x) { return large(x) + 1; }

APART void yes(void) { sink = 1; }
APART void no(void) { sink = 2; }
static inline void either(int flag) { if (flag) yes(); else no(); }
APART void for_context(unsigned i) { either(i % 16), either(i % 17 == 0), sink++; }

APART void for_switch(unsigned x) {
  switch (x) {
  case 0: sink += 3; break;
  case 1: sink *= 5; break;
  case 2: sink ^= 7; break;
  case 3: sink |= 9; break;
  case 4: sink &= 11; break;
  case 5: sink /= 13; break;
  }
}

APART char for_sizes(size_t size) { return memmove(to, from, size), to[0]; }
APART int for_shortcuts(const char *word) { return !strcmp(from, word); }
APART unsigned for_divisors(unsigned x, unsigned base) { return x % base; }
APART size_t for_plt(void) { return strlen(from) + 1; }

APART uint64_t for_cmov(uint64_t bits, uint64_t low, uint64_t high) {
  if (bits & 1) {
    low += bits;
    high ^= low;
  }
  return low * high;
}

static struct page { struct page *next; char rest[4152]; } pages[8000];
APART uint64_t for_prefetch(uint64_t sum) {
  for (int i = 1; i < 8000; i++)
    pages[i - 1].next = &pages[i];
  for (int round = 0; round < 500; round++)
    for (struct page *page = pages; page; page = page->next)
      sum += sink;
  return sum;
}

static const struct node { const struct node *left, *right, *key; } node = {&node, &node, &node};
APART int for_branch(const struct node *at, const struct node *key, int depth) {
  while (depth--)
    at = key == at->key->key ? at->left : at->right;
  return at == key;
}

APART unsigned for_tails(const char *code, unsigned x) {
  for (;;)
    switch (*code++) {
    case 'a': x += 3; break;
    case 'b': x *= 5; break;
    case 'c': x ^= 7; break;
    case 'd': x -= 9; break;
    case 'e': x >>= 1; break;
    default: return x;
    }
}

static unsigned words[1000];
__attribute__((noinline)) void for_avx2(unsigned factor) {
  for (int i = 0; i < 1000; i++)
    words[i] = words[i] * factor + 1;
}

__attribute__((noinline)) unsigned for_arguments(unsigned x, int shift) {
  for (int i = 0; i < 16; i++)
    x += x >> shift;
  return x;
}

APART void for_trips(int count) {
  for (int i = 0; i < count; i++)
    sink = i;
}

APART void for_unroll(int count) {
  for (int i = 0; i < count; i++)
    sink = count;
}

APART unsigned for_wrap(unsigned a, unsigned b, unsigned c) {
  if (a % 128 == 0)
    for_unroll(1000);
  if (a % 256 == 1)
    for_unroll(2000);
  return a * b + c;
}

int main(void) {
  uint64_t sum = 0, state = 1;
  for (unsigned i = 0; i < 6000000; i++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    if (i % 64 == 0)
      for_avx2(i);
    for_context(i);
    for_trips(5);
    sum += for_arguments(i, three);
    sum += for_wrap(i, i, 1);
    for_switch(i % 4 ? 5 : i / 4 % 5);
    sum += for_inline(i) + for_divisors(i, 10) + for_shortcuts("word");
    sum += for_branch(&node, &node, 12) + for_tails("abcdeabcde", i);
    sum += for_plt() + for_sizes(i % 8 ? 2 : 11) + for_cmov(state >> 33, sum, i);
  }
  sum = for_prefetch(sum);
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
