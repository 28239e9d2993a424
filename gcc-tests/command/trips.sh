#!/bin/bash
# Bursts give each loop's distribution of trip counts, and its copies are right for any count.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64
source=$INPUTS/trips.c

build() { "$GCC" -O2 -fchecking -fplugin="$SPROF_BUILD/sprof.so" "$@" "$source" -o program; }
optimize() { rm -f info && build -fplugin-arg-sprof-profile=profile -fopt-info-optimized=info "$@"; }

# remarks LOOP: what was done to the loop that has this name in a comment.
remarks() { grep "trips.c:$(grep -n "/\* $1 \*/" "$source" | cut -d: -f1):" info; }
has() { remarks "$1" | grep "$2"; }
is_left_alone() { grep -q 'is hot' info && ! has "$1" 'sprof: \(testing\|peeling\|unrolling\)'; }

build
sprof record -o profile -- ./program 1500000 >/dev/null
./program 3000 all >expected

for flags in -g -flto; do
  optimize $flags
  check "$flags: the results are the same for all counts" cmp expected <(./program 3000 all)
  check "$flags: a constant count is tested for" has taps 'testing for 5 trips'
  check "$flags: and the loop around it is vectorized" has samples 'loop vectorized'
  check "$flags: the first of two counts" has width 'testing for 8 trips'
  check "$flags: and the second" has width 'testing for 4 trips'
  check "$flags: a search is peeled" has search 'peeling the usual [67] rounds'
  check "$flags: scattered counts get no copy" is_left_alone scattered
  check "$flags: nor does a loop that only waits" is_left_alone chain
  check "$flags: nor one with a pragma" is_left_alone pragma
done

for flags in -fno-unroll-loops -fno-peel-loops '-flto -fno-unroll-loops'; do
  # shellcheck disable=SC2086
  optimize $flags
  check "$flags stops it" is_left_alone taps
done

needs valgrind
build
sprof record --exact -o profile -- ./program 2000 >/dev/null
optimize
check "without bursts, a whole mean tells the count" has taps 'testing for 5 trips'
