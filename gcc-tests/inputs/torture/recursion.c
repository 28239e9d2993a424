/* Cycles of calls with constant arguments, for cloning and indirect inlining. Those whose
   arguments never shrink end when a budget of calls is spent. */
#include <stdio.h>

volatile int sink, budget;
typedef int (*fn)(int, int);
struct ctx {
  int mode;
  fn f;
};
static int ping(int n, int m, fn f);
static int leaf(int a, int b) {
  for (int i = 0; i < a; i++)
    sink += b;
  return a;
}
static int other(int a, int b) {
  return b ? leaf(a, 2) : sink;
}
static int pong(int n, int m, fn f) {
  if (!n || budget-- <= 0)
    return f(m, 1);
  int s = 0;
  for (int i = 0; i < m; i++)
    s += sink ? ping(n - 1, 3, f) : pong(n, 5, leaf);
  return s;
}
static int ping(int n, int m, fn f) {
  if (n < 0 || budget-- <= 0)
    return 0;
  switch (m) {
  case 3:
    return pong(n, 4, f) + 1;
  case 7:
    return ping(n + 1, m, other);
  case 9:
    sink++;
  }
  int first = f(n, m);
  return first + pong(1, m, ping == 0 ? leaf : f);
}
static int agg(struct ctx *c, int n) {
  if (n < 3)
    return 1;
  int s = 0;
  while (n--)
    s += c->mode ? c->f(n, c->mode) : agg(c, n / 2);
  return s;
}
int pub(int n, int k) {
  int s = 0;
  for (int i = 0; i < n; i++)
    s += k == 2 ? pub(n - 1, 2) : k == 5 ? pub(i, 5) * 2 : leaf(i, k);
  return s;
}
static int shared(int n, int k) {
  int s = 0;
  for (int i = 0; i < n; i++)
    s += k ? leaf(i, k) / k : other(i, 0);
  return s;
}
int viaa(int n) {
  return shared(n, 4) + shared(n, 8) + shared(3, n);
}
int viab(int n) {
  int s = shared(n, 4);
  s += shared(n, 0);
  return s + pub(n, 2);
}
fn volatile table[] = {leaf, other, pub};
static int ind(int n, int k) {
  if (n <= 0)
    return k;
  int s = table[n % 3](n, 2);
  s += ind(n - 1, k);
  return s + ind(n - 2, 6);
}
int main(void) {
  struct ctx a = {0, leaf}, b = {2, other};
  for (int i = 0; i < 9; i++) {
    sink = i % 2, budget = 200;
    int sum = ping(i, 3, leaf);
    sink = 0, budget = 200;
    sum += pong(4, 7, other);
    sum += agg(&a, i);
    sum += agg(&b, 9);
    sum += pub(5, 5) + pub(i, 2);
    sum += viaa(i);
    sum += viab(i);
    sum += ind(5, 1);
    printf("%d\n", sum);
  }
}
