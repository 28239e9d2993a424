#!/bin/bash
# An interpreter's hot handlers get their own dispatch code, and share one table.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64
needs valgrind

build() { "$GCC" -O2 -fchecking -fplugin="$SPROF_BUILD/sprof.so" "$@" "$INPUTS/torture/dispatch.c"; }
optimize() { build -fplugin-arg-sprof-profile=profile "$@"; }
dispatches() { objdump --disassemble=by_table "$1" | grep -cP '\t(notrack )?jmp +\*'; }
tables_size() { size -A "$1" | awk '$1 == ".rodata" { print $2 }'; }

build -o plain
sprof record --exact -o profile -- ./plain >expected
optimize -o shared -fplugin-arg-sprof-disable=tails
check "GCC gives all handlers one indirect jump" test "$(dispatches shared)" = 1
for flags in -g0 -g -flto -fcf-protection; do
  optimize -o copied $flags
  check "$flags: the step gives them more" test "$(dispatches copied)" -ge 3
  check "$flags: but no more tables" test "$(tables_size copied)" = "$(tables_size shared)"
  check "$flags: the results are the same" cmp expected <(./copied)
done
optimize -o small -fplugin-arg-sprof-small-code
check "small-code stops it" test "$(dispatches small)" = 1
