// The files beside this one were made from it by sprof 0.1.0 and GCC 12.2. Never write them anew:
//   gcc -O2 $(sprof flags) -S sieve.c && gcc sieve.s -o sieve
//   sprof record --exact -o sieve.sprof -- ./sieve    # then cut down to its own functions
static char struck[3000];

static __attribute__((noipa)) void strike(int prime) {
  for (int i = 2 * prime; i < 3000; i += prime)
    struck[i] = 1;
}

int main(void) {
  int primes = 0;
  for (int i = 2; i < 3000; i++) {
    if (struck[i])
      continue;
    strike(i);
    primes++;
  }
  return primes != 430;
}
