// Handlers get their counts, and a destructor's copy on the clean-up path does not dilute the other.
#include "site.h"
SITE(caught) SITE(survived) SITE(released) SITE(kept)

struct guard {
  int owns;
  __attribute__((always_inline)) ~guard() { if (owns) released(); else kept(); }
};

OPAQUE void may_throw(int i) { if (i % 5 == 0) throw i; }
OPAQUE void never_throws(int i) { if (i < 0) throw i; }

OPAQUE void attempt(int i) {
  try {
    may_throw(i);
    survived();
  } catch (int) {
    caught();
  }
}

OPAQUE void scoped(int i) {
  guard held{i % 10};
  never_throws(i);
}

int main() {
  for (int i = 0; i < 1000; i++) {
    attempt(i);
    scoped(i);
  }
}

// { dg-final { call-total caught 200 } }
// { dg-final { call-total survived 800 } }
// { dg-final { call-counts released {0 900} } }
