/* Each comment gives the count that a report must show on its line, and its branch tag.  */
volatile int sink, rare;
volatile int rounds = 1000;

__attribute__((noipa)) int seldom(int value) { /* 100 */
  rare = value;                                /* 100 */
  return 1;                                    /* 100 */
}

__attribute__((noipa)) int never(int value) {
  return sink = value;
}

static inline __attribute__((always_inline)) void note(int value) { /* 1250 */
  if (!(value >= 250))                                              /* 1250; 60% to line 18, 40% to line 16 */
    sink = value;                                                   /* 500 */
  /* Nothing here.  */
  rare = 0;                                                         /* 1250 */
}

__attribute__((noipa)) int choose(int value) { /* 1000 */
  return value >= 0                            /* 1000; 100% to line 23 */
             ? sink                            /* 1000 */
             : never(value);                   /* 0 */
}

static int down(int depth) { /* 51 */
  sink = depth;              /* 51 */
  if (depth == 0)            /* 51; 98% to line 31, 2% to line 30 */
    return 0;                /* 1 */
  return down(depth - 1);    /* 50 */
}

int main(void) {                       /* 1 */
  for (int i = 0; i < rounds; i++) {   /* 1001; 100% to line 36, 0% to line 41 */
    note(i);                           /* 1000 */
    choose(i);                         /* 1000 */
    if (i % 10 == 0)                   /* 1000; 90% to line 35, 10% to line 39 */
      seldom(i);                       /* 100 */
  }
  for (int i = 750; i < rounds; i++)   /* 251; 100% to line 42, 0% to line 43 */
    note(i - 750);                     /* 250 */
  return down(rounds / 20);            /* 1 */
}
