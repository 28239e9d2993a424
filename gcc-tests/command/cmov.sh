#!/bin/bash
# Bursts tell an erratic branch from a regular one, and only the former becomes conditional moves.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
source=$INPUTS/erratic.c

build() { "$GCC" -O2 -fchecking -fplugin="$SPROF_BUILD/sprof.so" "$@" "$source" -lm -o program; }

# flattened FLAG...: builds with the profile, and prints the names of the branches that went.
flattened() {
  build -fplugin-arg-sprof-profile=profile -fopt-info-optimized "$@" 2>info || return
  marked_lines "$source" 'conditional moves' <info
}

build
sprof record -o profile -- ./program >expected
for flags in -g0 -g -flto; do
  check "$flags: only what is erratic and harmless is flattened" test "$(flattened $flags)" = "two floats"
  check "$flags: the results are the same" cmp expected <(./program)
done

has_no_branch() {
  objdump --disassemble="$1" program >code && grep -qP '\tret' code && ! grep -P '\tj' code
}
for function in two_results floats; do
  check "$function has no branch left" has_no_branch $function
done

flattens_nothing() {
  local names
  names=$(flattened "$@") && [[ -z $names ]]
}
for flags in -fplugin-arg-sprof-disable=cmov -fno-if-conversion -Os; do
  check "$flags stops it" flattens_nothing $flags
done
