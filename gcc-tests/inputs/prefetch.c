// Loads that wait for memory. Every array of indexes lies between unmapped pages, so a load that
// looks too far ahead faults. Each loop runs at many small lengths and then, without an argument,
// at a great one.
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define APART __attribute__((noipa))
#ifndef COUNT
#define COUNT (1 << 20)
#endif
enum { PAGE = 4096, TABLE = 16 * COUNT, NODES = COUNT / 4 };

static uint32_t *table;
static jmp_buf escape;
static volatile int is_ready = 1;

// Its latency keeps the processor from running far ahead by itself.
#define STIR(sum) (sum = (sum ^ sum >> 7) * 31, sum = (sum ^ sum >> 9) * 33 + 1)
#define USE(value) (sum += (value), STIR(sum), STIR(sum), STIR(sum), STIR(sum))

APART uint32_t forward(const uint32_t *index, int count, uint32_t sum) {
  for (int i = 0; i < count; i++)
    USE(table[index[i]]); // ahead
  return sum;
}

APART uint32_t backward(const uint32_t *first, const uint32_t *end, uint32_t sum) {
  while (end != first)
    USE(table[*--end]); // ahead
  return sum;
}

APART uint32_t hashed(const uint32_t *key, size_t count, uint32_t size, uint32_t sum) {
  for (size_t i = 0; i < count; i += 2) {
    sum += key[i];
    if (size)
      USE(table[key[i] * 2654435761U % size]); // ahead
  }
  return sum;
}

APART uint32_t until_zero(const uint32_t *index, int limit, uint32_t sum) {
  for (int i = 0; i < limit && index[i]; i++)
    USE(table[index[i]]); // not: bound to make
  return sum;
}

APART void check(uint32_t index) {
  if (!index)
    longjmp(escape, 1);
}

APART void with_call(const uint32_t *index, int limit, uint32_t *result) {
  uint32_t sum = *result;
  for (int i = 0; i < limit; i++) {
    USE(table[index[i]]); // not: bound to make
    *result = sum;
    check(index[i]);
  }
}

APART uint32_t with_other_thread(const uint32_t *index, int count, uint32_t sum) {
  for (int i = 0; i < count; i++) {
    sum += is_ready;
    USE(table[index[i]]); // not: bound to make
  }
  return sum;
}

APART uint32_t sometimes(const uint32_t *index, int limit, const int *count, uint32_t sum) {
  for (int i = 0; i < limit; i++) {
    if ((i ^ 1) < *count - 1)
      USE(table[index[i]]); // not: cannot be computed
    sum++;
  }
  return sum;
}

struct node {
  struct node *next;
  uint32_t value;
};

APART uint32_t walk(const struct node *node, uint32_t sum) {
  while (node) {
    sum += node->value; // by stride
    node = node->next;  // by stride
  }
  return sum;
}

static uint32_t any(uint32_t limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return (uint32_t)(state >> 33) % limit;
}

// Runs each loop over `count` indexes, of which the last is 0.
static uint32_t run(uint32_t *index, int count) {
  static uint32_t sum;
  for (int i = 0; i < count; i++)
    index[i] = i + 1 < count ? 1 + any(TABLE - 1) : 0;
  sum = forward(index, count, sum);
  sum = backward(index, index + count, sum);
  sum = hashed(index, (size_t)count, TABLE - 3, sum);
  sum = hashed(index, (size_t)count, 0, sum);
  sum = with_other_thread(index, count, sum);
  sum = sometimes(index, count + 100, &count, sum);
  if (count) {
    sum = until_zero(index, count + 100, sum);
    if (!setjmp(escape))
      with_call(index, count + 100, &sum);
  }
  return sum;
}

// In rising order of address, but at unequal distances.
static struct node *make_list(void) {
  struct node *slots = calloc(NODES, 24 * sizeof *slots), *node = slots;
  for (int i = 1; i < NODES; i++) {
    node->value = any(100);
    node = node->next = node + 8 + any(16);
  }
  return slots;
}

int main(int argc, char **argv) {
  (void)argv;
  table = malloc(TABLE * sizeof *table);
  for (uint32_t i = 0; i < TABLE; i++)
    table[i] = i;
  const size_t size = COUNT * sizeof(uint32_t);
  char *area = mmap(NULL, size + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  uint32_t *index = (uint32_t *)(area + PAGE), sum = 0;
  mprotect(index, size, PROT_READ | PROT_WRITE);
  struct node *list = make_list();
  for (int count = 0; count < 150; count++) {
    sum += run(index, count);
    sum += run(index + COUNT - count, count);
  }
  for (int round = 0; round < (argc > 1 ? 1 : 4); round++)
    sum = walk(list, walk(list, sum + (argc > 1 ? 0 : run(index, COUNT))));
  free(list);
  printf("%u\n", sum);
}
