#!/bin/bash
# Notes reach their statements from the ends of a function's fragments, and from folded code.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $("$GCC" -dumpmachine) == x86_64-* ]] || { unsupported "needs x86-64" && exit; }

cat >placed.c <<'END'
#include <string.h>

#define APART __attribute__((noinline, noclone))
volatile unsigned long sink;
char from[64], to[64];

__attribute__((noipa, cold)) void fail(void) { sink = 0; }

APART void split(unsigned long bits) {
  if (!bits)
    fail(), fail();
  if (__builtin_expect(bits & 2, 0))
    if (sink = 1, bits & 1) /* the last branch of the hot part */
      goto skip;
  sink = 2;
skip:
  sink = sink * sink + bits * sink, sink = sink * sink + bits * sink;
}

APART static unsigned long one(unsigned long bits, size_t size) {
  memmove(to, from, size);
  if (bits & 1)
    sink = 3;
  return bits / size;
}

APART static unsigned long twin(unsigned long bits, size_t size) {
  memmove(to, from, size);
  if (bits & 1)
    sink = 3;
  return bits / size;
}

int main(int argc, char **argv) {
  unsigned long state = 1;
  for (int i = 0; i < 6000000; i++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    split(state >> 20);
    sink = one(state >> 30, argc + 6) + twin(state >> 40, argc + 6);
  }
}
END

build() { "$GCC" -O2 -fchecking -fplugin="$SPROF_BUILD/sprof.so" "$@" placed.c -o program; }

for flag in -g -flto; do
  build $flag
  check "$flag: one function is split" grep -q 'split.*\.cold' <(nm program)
  check "$flag: and two are folded" test "$(nm program | awk '/ (one|twin)/ { print $1 }' | sort -u | wc -l)" = 1
  sprof record -o profile -- ./program
  rm -f ./*.sprof
  build $flag -fno-ipa-icf -fplugin-arg-sprof-profile=profile -fplugin-arg-sprof-dump
  while read -r kind lines; do
    for line in $lines; do
      check "$flag: line $line has its $kind" grep -q "^note [0-9]* ($kind) on line $line:" ./*.sprof
    done
  done <<'END'
misprediction 13 22 29
size 21 28
divisor 24 31
END
done
