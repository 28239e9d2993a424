extern volatile int sink;

int other(int x);

static inline int twice(int x) {
  if (x % 5 == 0)
    sink++;
  return 2 * x;
}
