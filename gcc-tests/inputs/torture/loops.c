/* Loops for the vectorizer and OpenMP, and recursion for cloning, splitting and inlining. */
/* { dg-options "-fopenmp" } */
int printf(const char *, ...);
static unsigned a[64][64], b[64][64];
static volatile int sink;

#pragma omp declare simd notinbranch
unsigned mix(unsigned x) { return x & 1 ? x * 3 : x >> 1; }

static unsigned walk(int depth, int mode, unsigned (*f)(unsigned)) {
  if (depth <= 0)
    return f(mode);
  unsigned sum = 0;
  for (int i = 0; i < 2; i++)
    sum += mode == 1 ? walk(depth - 1, 1, f) : walk(depth - 2, mode + 1, f) * 3;
  return sum;
}

static unsigned odd(unsigned n);
static unsigned even(unsigned n) { return n ? odd(n - 1) + 1 : 0; }
static unsigned odd(unsigned n) { return n ? even(n - 1) * 2 : 1; }

static unsigned mostly_trivial(unsigned *row, int n, int stride, int flag) {
  if (n < 8)
    return n;
  unsigned sum = 0;
  for (int i = 0; i < n; i++) {
    if (flag)
      sink = i;
    sum += i < n / 2 ? row[i * stride] : row[i * stride] * 5;
  }
  for (int i = 2; i < n; i++)
    row[i] = row[i - 1] + row[i - 2];
  return sum;
}

int main(void) {
  unsigned sum = 0;
#pragma omp parallel for collapse(2) schedule(dynamic, 64) reduction(+ : sum)
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++)
      sum += a[i][j] = mix(i * j);
#pragma omp simd
  for (int i = 0; i < 64; i++)
    b[0][i] = mix(a[3][i]);
#pragma omp parallel sections
  {
#pragma omp task shared(sum)
#pragma omp atomic
    sum += walk(6, 1, mix);
#pragma omp section
#pragma omp atomic
    sum += walk(7, 2, even);
  }
  for (int j = 0; j < 64; j++)
    for (int i = 1; i < 64; i++)
      b[i][j] += a[i][j] * b[0][j];
  for (int i = 0; i < 64; i++)
    sum += mostly_trivial(b[i], i, 1, i & 1) + mostly_trivial(a[i], 20, 2, 0) + odd(i % 9);
  printf("%u\n", sum);
}

#define NEST(body) for (int i = 0; i < n; i++) { sink = i; body }
#define NEST4(body) NEST(NEST(NEST(NEST(body))))
void deep(int n) { NEST4(NEST4(NEST4(NEST4(sink = mix(n);)))) }

static int fork_out(int n) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += sink ? fork_out(n - 1) : fork_out(3);
  return sum;
}
int endless(void) { return fork_out(4); }
