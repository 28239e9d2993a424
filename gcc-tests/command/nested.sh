#!/bin/bash
# A stale profile may name a nested function as the target of a call that cannot pass it its frame.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs valgrind

cat >nested.c <<'END'
static int plain(int x) { return x + 1; }
static int (*volatile pointer)(int) = plain;
int main(int argc, char **argv) {
  int sum = 0;
  int inner(int x) { return x % 3 ? x + argc : x * argc; }
  for (int i = 0; i < 100000; i++)
    sum ^= inner(i) + pointer(i);
  return sum == 1;
}
END
build() { "$GCC" -O2 -fno-early-inlining -fchecking -fplugin="$SPROF_BUILD/sprof.so" "$@" nested.c -o nested; }
build -g
sprof record --exact -o profile -- ./nested
sprof convert profile --to text -o - | sed 's/target plain /target inner.0 /' >stale
check "the profile names it" grep -q 'target inner\.0 ' stale
check "the program compiles" build -fplugin-arg-sprof-profile=stale
check "and runs" ./nested
