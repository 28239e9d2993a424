/* Every way to leave a block that C and its GNU extensions have. */
int printf(const char *, ...);
static volatile int sink;
static void *landing[5];

static int apply(int (*f)(int), int x) { return f(x) + 1; }

static int nested(int n) {
  __label__ out;
  int sum = 0;
  int add(int x) {
    if (x == 7)
      goto out;
    return sum += x;
  }
  for (int i = 0; i < n; i++)
    sum += add(i);
  return sum;
out:
  return -sum;
}

static int with_asm_goto(int x) {
  int y = x;
  __asm__ goto("testl $1, %0; jnz %l1" : : "r"(x) : "cc" : odd, never);
  __asm__ goto("addl $3, %0; js %l[never]" : "+r"(y) : : "cc" : never);
  return y;
odd:
  return 3 * x + 1;
never:
  return 0;
}

static __attribute__((noinline)) void jump(int x) {
  if (x % 3 == 0)
    __builtin_longjmp(landing, 1);
}

static int catching(int x) {
  if (__builtin_setjmp(landing))
    return 1;
  switch (x & 7) {
  case 0: jump(x); /* fall through */
  case 1: sink++; break;
  case 2 ... 4: jump(x + 1); break;
  case 6: return 9;
  }
  return 2;
}

static int threaded(const char *code) {
  static const void *const table[] = {&&stop, &&one, &&two};
  int sum = 0;
  goto *table[(int)*code++];
one:
  switch (sum & 3) {
  case 0: goto two;
  case 1: sum += 5; break;
  case 2: goto stop;
  }
  goto *table[(int)*code++];
two:
  sum += 3;
  goto *table[(int)*code++];
stop:
  return sum;
}

enum __attribute__((packed)) small { A, B, C = 200, D };
struct bits { int narrow : 3; unsigned long long wide : 40; };

static int cases(enum small e, struct bits b, signed char c, long long l) {
  int r = 0;
  switch (e) { case A: r += sink; break; case C ... D: r -= 2; sink = r; break; default: r = 9; }
  switch (b.narrow) { case -4 ... -2: sink = 1; r++; break; case 3: r *= 3; break; case 0: r ^= 5; }
  switch (b.wide) { case 1ULL << 39 ... (1ULL << 40) - 1: sink = 2; r += 4; break; case 1: r--; break; case 5: r <<= 1; }
  switch (c) { case -128 ... 100: sink = 3; r += 7; break; case 101: r += 8; break; case 127: r = 0; }
  switch (l) { case -__LONG_LONG_MAX__ - 1 ... -5: sink = 4; r += 11; break; case 0 ... __LONG_LONG_MAX__: r += 13; break; case -2: r = 1; }
  return r;
}

static void release(int *p) { sink += *p; }

static int scoped(int n) {
  int guard __attribute__((cleanup(release))) = n;
  char room[n + 1];
  __builtin_memset(room, n, sizeof room);
  if (n > 1000)
    __builtin_trap();
  return n < 2 ? room[0] : scoped(n / 2) + *(char *)__builtin_memset(__builtin_alloca(n), 1, n);
}

int main(void) {
  unsigned sum = 0;
  for (int i = 0; i < 300; i++) {
    struct bits b = {i, (unsigned long long)i << (i % 40)};
    sum = sum * 31 + nested(i % 10) + apply(with_asm_goto, i) + apply(catching, i) + scoped(i);
    sum += threaded("\1\2\1\1\2\0" + i % 4) + cases(i, b, i, i - 150);
  }
  printf("%u\n", sum);
}
