#include <stdlib.h>
#include <string.h>
#include "site.h"

OPAQUE int measure(const char *text) { return (int)strlen(text) + 1 + (int)strtol(text, NULL, 10); }

int main(void) {
  int sum = getenv("UNSET_IN_TESTS") != NULL;
  for (int i = 0; i < 100000; i++)
    sum += measure("");
  return sum != 100000;
}
