// { dg-options "-std=c++20 -Werror" }
#include "site.h"
SITE(first) SITE(second)

OPAQUE void expects(int i) {
  if (__builtin_expect(i % 10 != 0, 0)) // { dg-warning "__builtin_expect is right in only 10%" }
    first();
  if (__builtin_expect(i % 10 != 0, 1))
    second();
  if (!__builtin_expect(i % 5 != 0, 0)) // { dg-warning "right in only 20%" }
    second();
}

OPAQUE void labels(int i) {
  if (i % 4 == 0) [[likely]] // { dg-warning "likely.. is right in only 25%" }
    second();
  if (i % 8 != 0) [[unlikely]] // { dg-warning "unlikely.. is right in only 12%" }
    second();
  if (i % 7 == 0) [[unlikely]]
    second();
}

OPAQUE void too_few(int i) {
  if (__builtin_expect(i >= 0, 0))
    second();
}

extern "C" OPAQUE __attribute__((cold)) void not_cold() { second(); } // { dg-warning "is declared cold, but has" }
OPAQUE __attribute__((hot)) void not_hot() { second(); } // { dg-warning "is declared hot, but has" }

int main() {
  for (int i = 0; i < 40000; i++) {
    expects(i);
    labels(i);
    not_cold();
  }
  for (int i = 0; i < 10; i++)
    too_few(i);
  not_hot();
}

// { dg-final { call-total first 36000 } }
// { dg-final { function-section not_cold .text.sorted. } }
