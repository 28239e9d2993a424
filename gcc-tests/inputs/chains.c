/* Choices that GCC makes by conditional moves. Each line that a test looks for is named by the comment at its end. */
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noipa))
#define DEPTH 24

struct node {
  const struct node *left, *right;
  const uint64_t *key;
};

static struct node nodes[DEPTH];
static uint64_t keys[DEPTH], bits[DEPTH];

APART static const struct node *regular(const struct node *node, uint64_t key) {
  for (int i = 1; i < DEPTH; i++)
    node = key < *node->key ? node->left : node->right; /* regular */
  return node;
}

APART static uint64_t erratic(uint64_t value, uint64_t step) {
  for (int i = 1; i < DEPTH; i++) {
    value = value * 5 + 1;
    value = value >> 20 & 1 ? value + step : value; /* erratic */
  }
  return value;
}

APART static uint64_t unchained(uint64_t sum, uint64_t first, uint64_t second) {
  for (int i = 1; i < DEPTH; i++)
    sum = sum * 3 + (keys[bits[i]] ? first : second); /* unchained */
  return sum;
}

int main(void) {
  for (int i = 0; i < DEPTH; i++) {
    const struct node *next = &nodes[(i + 1) % DEPTH];
    keys[i] = i % 2 * 100, bits[i] = i;
    nodes[i] = (struct node){i % 2 ? next : nodes, i % 2 ? nodes : next, &keys[i]};
  }
  uint64_t sum = 0;
  for (unsigned i = 0; i < 1500000; i++)
    sum = unchained(erratic(sum + *regular(nodes, i % 50)->key, i * 7654321), i, sum);
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
