// Each function takes one way 98 times in 100. The tests edit the conditions.
#define OPAQUE __attribute__((noipa))

struct pair { int low, high; };
int little, much = 50, sink;

#define WAYS(name)                                                                                 \
  OPAQUE void name##_usual(void) {}                                                                \
  OPAQUE void name##_rare(void) {}
WAYS(order) WAYS(field) WAYS(global) WAYS(local) WAYS(flag) WAYS(both) WAYS(ask) WAYS(small)
WAYS(choose) WAYS(nested)

OPAQUE int is_early(int i) { return i < 98; }
OPAQUE int is_late(int i) { return i >= 98; }
OPAQUE int is_fine(int i, const char *file, int line) { return *file && line && i < 98; }
static inline int below(int a, int b) { return a < b; }

OPAQUE void order(int x, int y) {
  if (x < y) order_usual(); else order_rare();
}

OPAQUE void field(const struct pair *p) {
  if (p->low > 1) field_usual(); else field_rare();
}

OPAQUE void global(int i) {
  if (i + little < 98) global_usual(); else global_rare();
}

OPAQUE void local(int i) {
  int early = is_early(i), late = is_late(i);
  if (early) local_usual(); else local_rare();
  sink += early - late;
}

OPAQUE void flag(int i, int n) {
  int fits = i < n;
  sink++;
  if (fits) flag_usual(); else flag_rare();
}

OPAQUE void both(int i, int n) {
  int holds = n > 0 && n > i;
  if (is_fine(i, __FILE__, __LINE__)) sink++;
  if (holds) both_usual(); else both_rare();
}

OPAQUE void ask(int i) {
  if (is_early(i)) ask_usual(); else ask_rare();
}

OPAQUE void small(int i) {
  if (below(i, 98)) small_usual(); else small_rare();
}

OPAQUE void choose(int i) {
  switch (i / 98) {
  case 0: choose_usual(); break;
  case 1: choose_rare(); break;
  case 7: sink = 7; break;
  }
}

OPAQUE void nested(int from, int to) {
  if (from != to)
    for (int i = 0; i < 100; i++)
      if (i % 50) nested_usual(); else nested_rare();
}

int main(void) {
  for (int round = 0; round < 10000; round++) {
    int i = round % 100;
    order(i, 98), field(&(struct pair){i, 0}), global(i), local(i), flag(i, 98), both(i, 98);
    ask(i), small(i), choose(i);
    if (!i) nested(0, 1);
  }
}
