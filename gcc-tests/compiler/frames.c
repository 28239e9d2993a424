/* Hot calls are inlined into a function that may recurse only if they need no stack. */
/* { dg-variants {"" -flto} } */
#include "site.h"

volatile unsigned noise;
OPAQUE void touch(char *buffer) { noise = (unsigned)*buffer; }
OPAQUE unsigned next(void) { return noise; }

#define WORK(x) noise = x * 3, noise = x * 5, noise = x * 7, noise = x * 9, noise = x * 11
#define BUFFERED(name, size)                                                                             \
  void name(unsigned x) {                                                                          \
    char buffer[size] = {(char)x};                                                                   \
    touch(buffer);                                                                                 \
    WORK(x), WORK(noise), WORK(x);                                                                 \
  }

BUFFERED(buffered, 64)
BUFFERED(roomy, 160)
void light(unsigned x) { WORK(x), WORK(noise), WORK(x); }

void crowded(void) {
  unsigned a = next(), b = next(), c = next(), d = next(), e = next(), f = next(), g = next(),
           h = next(), i = next(), j = next();
  noise = j, noise = i, noise = h, noise = g, noise = f, noise = e, noise = d, noise = c;
  noise = b, noise = a;
}

#define BODY(x) buffered(x), light(x), crowded()

__attribute__((noinline)) void direct(unsigned depth) {
  BODY(depth);
  if (depth)
    direct(depth - 1), noise++;
}

void (*volatile callback)(unsigned);
__attribute__((noinline)) void through_pointer(unsigned depth) {
  BODY(depth);
  if (depth)
    callback(depth - 1), noise++;
}

/* It could be called back by `touch`, though it never is. */
__attribute__((noinline, used)) void exposed(unsigned x) { buffered(x), roomy(x); }

__attribute__((noinline)) static void flat(unsigned x) { BODY(x), roomy(x); }

int main(void) {
  callback = through_pointer;
  for (unsigned i = 0; i < 3000; i++)
    direct(noise % 2 + 3), through_pointer(noise % 2 + 3), flat(i), exposed(i);
  return 0;
}

/* { dg-final { scan-dump-not info {sprof: inlining (buffered|crowded)\S* into (direct|through_pointer)} } } */
/* { dg-final { scan-dump info {[iI]nlin(ing|ed) light\S* into direct} } } */
/* { dg-final { scan-dump info {[iI]nlin(ing|ed) roomy\S* into flat} } } */
/* { dg-final { scan-dump info {[iI]nlin(ing|ed) buffered\S* into exposed} } } */
/* { dg-final { scan-dump-not info {sprof: inlining roomy\S* into exposed} } } */
