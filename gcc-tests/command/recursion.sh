#!/bin/bash
# Samples may show more calls of a function than entries to it. Constant propagation, which divides
# a recursive function's counts among its clones, must survive that.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"

cat >walk.c <<'END'
volatile int choice;
static int walk(int n) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += choice ? walk(n - 1) : walk(3);
  return sum;
}
int main(void) { return walk(4); }
END

for calls in 1200 50000; do
  printf 'walk:%d:1000\n 1: 1000\n 2: %d\n 3: %d\n 4: 1000\n' $((2000 + 2 * calls)) "$calls" "$calls" \
    >profile
  read -ra flags < <(sprof flags profile)
  for options in -O2 -O3 -flto; do
    check "1000 entries and $calls calls, with $options" \
      exits 0 'walk is hot' "$GCC" -O2 "$options" -fchecking -fopt-info "${flags[@]}" walk.c
  done
done
