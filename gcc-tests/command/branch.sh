#!/bin/bash
# A conditional move of the recorded binary becomes a branch only if it is regular, and holds up a loop.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64
source=$INPUTS/chains.c

build() { "$GCC" -O2 -fchecking -fno-tree-vectorize -fplugin="$SPROF_BUILD/sprof.so" "$@" "$source" -o program; }
code_of() { objdump --disassemble="$1" program; }
has_move() { code_of "$1" | grep -P '\tcmov'; }

# kept FLAG...: builds with the profile, and prints the names of the branches that stay.
kept() {
  build -fplugin-arg-sprof-profile=profile -fopt-info-optimized "$@" 2>info || return
  marked_lines "$source" 'keeping a branch' <info
}

build
for function in regular erratic unchained; do
  check "the recorded $function has a conditional move" has_move $function
done
sprof record -o profile -- ./program >expected
for flags in -g0 -flto; do
  check "$flags: only the regular choice on a chain is kept" test "$(kept $flags)" = regular
  check "$flags: it has no move" lacks cmov code_of regular
  check "$flags: the erratic one still has" has_move erratic
  check "$flags: the results are the same" cmp expected <(./program)
done
