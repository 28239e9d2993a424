// A program for step-branches. Tests know its counts by line offset: mind them when editing.
#include <signal.h>

volatile int sink, rounds = 200;

int from_twin(int n);

__attribute__((noinline)) static void twin(int n) {
  sink |= n;
}

__attribute__((noinline)) void often(int n) {
  sink += n;
}

__attribute__((noinline)) void seldom(int n) {
  sink -= n;
}

void (*volatile handlers[4])(int) = {seldom, often, often, often};

static inline void inlined(int n) {
  if (n < 40)
    twin(n);
}

__attribute__((noinline)) void work(int n) {
  sink = n;
  if (n % 10 == 0)
    seldom(n);
  else
    sink ^= 1;
  inlined(n);
  handlers[n % 4](n);
  sink++;
}

int main(void) {
  raise(SIGTRAP);
  for (int i = 0; i < rounds; i++)
    work(i);
  return from_twin(30) != 30;
}
