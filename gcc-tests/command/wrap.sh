#!/bin/bash
# The usual paths of a function save no register, however many rare ones need a frame.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64
needs valgrind

build() { "$GCC" -O2 -fchecking -fplugin="$SPROF_BUILD/sprof.so" "$@" "$INPUTS/torture/exits.c" -o program; }
optimize() { build -fplugin-arg-sprof-profile=profile "$@"; }

# opens_with PATTERN FUNCTION: which of a prologue and a return comes first in its code.
prologue='push|sub .*,%rsp'
opens_with() { grep -m1 -P "\t($prologue|ret)" <(objdump --disassemble="$2" program) | grep -P "\t($1)"; }

build
sprof record --exact -o profile -- ./program >expected
for flags in -g0 -g -flto; do
  optimize $flags
  check "$flags: the results are the same" cmp expected <(./program)
  for function in two_ways with_floats; do
    check "$flags: $function returns before its prologue" opens_with ret $function
  done
  cp program "program$flags"
done
check "debug information changes no code" same_text program-g0 program-g

for flags in -fplugin-arg-sprof-disable=wrap -fno-shrink-wrap; do
  optimize $flags
  check "$flags stops it" opens_with "$prologue" two_ways
done
