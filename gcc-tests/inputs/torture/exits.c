/* Functions whose usual paths need no frame, and whose other paths are of many forms. */
// Variant: -O2
// Variant: -O2 -g -fPIC -fno-omit-frame-pointer -fexceptions
int printf(const char *, ...);
#define APART __attribute__((noipa))

static volatile long sink;
static long table[64];
APART long slow(long x) { return sink = x * 7 + 1; }

APART long two_ways(long a, long b, long c) {
  long d = a * b;
  if (a % 64 == 0)
    d += slow(b) + c;
  sink = d;
  if (b % 64 == 1)
    d ^= slow(c) * a;
  return d + a + b + c;
}

APART long in_loop(const long *at, int count, long key) {
  long sum = 0;
  for (int i = 0; i < count; i++)
    sum += at[i] == key ? slow(sum) + i : at[i];
  return sum + key;
}

APART double with_floats(double x, long a, __int128 wide) {
  double y = x * x;
  if (a % 50 == 0)
    y += (double)slow(a) + x;
  if (a % 70 == 0)
    wide += slow(a + 1);
  return y + (double)(long)(wide >> 3) + (double)a;
}

APART long by_case(long a, long b) {
  switch (a % 97) {
  case 0: return slow(b) + a + b;
  case 1: b += slow(a); /* fall through */
  case 2: b *= 3; break;
  case 3: return slow(a);
  case 4: b -= a; break;
  case 5: b = slow(b) - b; break;
  }
  return a ^ b;
}

static void release(long *held) { sink = *held; }
APART long with_array(long a, long b) {
  if (a % 32)
    return a < b ? a : b;
  __attribute__((cleanup(release))) long held = a;
  long copy[8];
  for (int i = 0; i < 8; i++)
    copy[i] = slow(i + b);
  return copy[a / 32 % 8] + b;
}

int main(void) {
  unsigned long sum = 0;
  for (long i = 0; i < 64; i++)
    table[i] = i * 5;
  for (long i = 0; i < 20000; i++)
    sum = sum * 31 + two_ways(i, i / 3, i % 11) + in_loop(table + i % 60, i % 4, i % 300) +
          (long)with_floats((double)(i % 9), i, i * 1000) + by_case(i, i / 7) + with_array(i, 500);
  printf("%lu\n", sum);
}
