// Interpreters, whose handlers get copies of the dispatch code, and a search that may keep its branch.
// Variant: -O2 -g
// Variant: -O2 -fPIC -fcf-protection -fexceptions
#include <stdio.h>

enum { PUSH, ADD, MIX, SWAP, DROP, REPEAT, HALT };

static unsigned char code[] = {PUSH, 3, PUSH, 5, MIX, PUSH, 7, SWAP, ADD, PUSH, 1, DROP, DROP, REPEAT, HALT};

__attribute__((noipa)) static unsigned by_table(const unsigned char *start, unsigned rounds) {
  unsigned stack[8] = {0}, *top = stack, sum = 0, held;
  for (const unsigned char *at = start;;) {
    switch (*at++) {
    case PUSH: *++top = *at++ + sum; break;
    case ADD: top--, *top += top[1]; break;
    case MIX: top--, *top = *top * 31 ^ top[1]; break;
    case SWAP: held = *top, *top = top[-1], top[-1] = held; break;
    case DROP: sum += *top--; break;
    case REPEAT: at = --rounds ? start : at; break;
    default: return sum;
    }
  }
}

__attribute__((noipa)) static unsigned by_label(const unsigned char *start, unsigned rounds) {
  static void *const handlers[] = {&&push, &&other, &&other, &&other, &&other, &&repeat, &&halt};
  const unsigned char *at = start;
  unsigned sum = 0;
next:
  sum = sum * 3 + *at;
  goto *handlers[*at++];
push:
  sum ^= *at++;
other:
  goto next;
repeat:
  at = --rounds ? start : at;
  goto next;
halt:
  return sum;
}

struct node {
  const struct node *left, *right;
  unsigned key;
};

__attribute__((noipa)) static unsigned depth_of(const struct node *node, unsigned key) {
  unsigned depth = 0;
  for (; node; depth++)
    node = key < node->key ? node->left : node->right;
  return depth;
}

int main(void) {
  static struct node nodes[40];
  for (unsigned i = 0; i < 39; i++)
    nodes[i] = (struct node){i % 2 ? &nodes[i + 1] : NULL, i % 2 ? NULL : &nodes[i + 1], i % 2 ? 100 - i : i};
  unsigned depths = 0;
  for (unsigned key = 0; key < 2000; key++)
    depths += depth_of(nodes, key % 100);
  printf("%u %u %u\n", by_table(code, 2000), by_label(code, 2000), depths);
  return 0;
}
