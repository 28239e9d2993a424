// A function that control leaves through a call keeps its entries, and what follows that call has
// its own, smaller count.
// { dg-variants {"" "-flto"} }
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>

#include "site.h"
SITE(before_throw) SITE(odd) SITE(even) SITE(before_jump) SITE(after_jump) SITE(before_end)
SITE(after_end) SITE(before_exit) SITE(tallied)

static jmp_buf resume;
int sink;

OPAQUE void mostly_throws(int i) { if (i % 10) throw i; }
OPAQUE void mostly_jumps(int i) { if (i % 4) longjmp(resume, 1); }
OPAQUE void mostly_ends(long i) { if (i % 5) pthread_exit(nullptr); }
OPAQUE void finish(int depth);

inline __attribute__((always_inline)) void tally(int i) { sink += i; if (i % 20) odd(); else even(); }

OPAQUE void thrown_through(int i) {
  before_throw();
  mostly_throws(i);
  tally(i);
}

OPAQUE void jumped_through(int i) {
  before_jump();
  mostly_jumps(i);
  if (i % 8) after_jump();
  sink++;
}

OPAQUE void *ended_in(void *number) {
  before_end();
  mostly_ends((long)number);
  if ((long)number % 2) after_end();
  return nullptr;
}

OPAQUE void descend(int depth) {
  before_exit();
  finish(depth);
  if (sink) tallied();
  sink++;
}

void finish(int depth) { if (depth) descend(depth - 1); else exit(0); }

OPAQUE void try_jump(int i) { if (!setjmp(resume)) jumped_through(i); }

int main() {
  for (int i = 0; i < 1000; i++) {
    try { thrown_through(i); } catch (int) {}
    try_jump(i);
  }
  for (long i = 0; i < 50; i++) {
    pthread_t thread;
    pthread_create(&thread, nullptr, ended_in, (void *)i);
    pthread_join(thread, nullptr);
  }
  descend(299);
}

// { dg-final { call-total before_throw 1000 } }
// { dg-final { call-total odd 50 } }
// { dg-final { call-total before_jump 1000 } }
// { dg-final { call-total after_jump 125 } }
// { dg-final { call-total before_end 50 } }
// { dg-final { call-total after_end 5 } }
// { dg-final { call-total before_exit 300 } }
// { dg-final { call-total tallied 0 } }
