/* Built twice, as x/util.c and y/util.c, with RUN defined. */
static volatile int sink;

__attribute__((noipa)) static void step(int i) {
  if (i % 10)
    sink++;
}

void RUN(int i) { step(i); }
