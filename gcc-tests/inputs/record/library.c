// A library or a program with one busy function, which -DNAME names.
#include "work.h"

#ifndef NAME
#define NAME in_library
#endif

WORK(NAME)

int main(int argc, char **argv) {
  NAME(argc > 1 ? strtod(argv[1], NULL) : 0.15);
  return 0;
}
