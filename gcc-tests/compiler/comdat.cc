// Every unit's copy of a template gets the whole profile, and so does a constructor with aliases.
// { dg-additional-sources "shapes.cc" }
#include "parts/shared.h"
#include "site.h"
SITE(yes) SITE(no)

int main() {
  for (int i = 0; i < 4000; i++) {
    make_shape(i % 4);
    shared(i % 2 == 0);
  }
}

// { dg-final { call-counts yes {3000 3000} } }
// { dg-final { call-counts no {5000 5000} } }
// { dg-final { call-total built 3000 } }
