#include "site.h"
SITE(tick) SITE(missed)

OPAQUE void busy(int i) { if (i < 0) { missed(); tick(); } tick(); }
OPAQUE int idle(int n) { return n / 7; }

int main(int argc, char **argv) {
  for (int i = 0; i < 2000000; i++)
    busy(i);
  return argc > 5 ? idle(argc) : 0;
}
