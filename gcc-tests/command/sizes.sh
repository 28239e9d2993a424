#!/bin/bash
# Bursts see the sizes of copies, and the usual one is then done without a call.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"

build() { "$GCC" -O2 -fchecking -fplugin="$SPROF_BUILD/sprof.so" "$@" "$INPUTS/sizes.c" -o program; }

for calls in -fplt -fno-plt; do
  build $calls
  sprof record -o profile -- ./program >expected
  build $calls -fplugin-arg-sprof-profile=profile -fopt-info-optimized=info$calls
  check "$calls: the usual size is tested for" grep 'single value 2 stringop for BUILT_IN_MEM[CM]' info$calls
  check "$calls: a call without one is left alone" lacks BUILT_IN_MEMSET cat info$calls
  check "$calls: other sizes still work" cmp expected <(./program)
done

sprof convert profile --to text -o text
check "sizes are in the profile" grep -Eq '^ *note 1 11 ' text
check "other arguments are not" lacks '^ *note 1 29 ' cat text

for level in 2 3; do
  fortify=(-U_FORTIFY_SOURCE "-D_FORTIFY_SOURCE=$level" -Wall -Werror)
  build "${fortify[@]}"
  sprof record -o profile -- ./program >expected
  build "${fortify[@]}" -fplugin-arg-sprof-profile=profile -fopt-info-optimized=info$level
  check "fortified at $level: the usual size is tested for" grep 'mostly has size 2$' info$level
  check "fortified at $level: other sizes still work" cmp expected <(./program)
  check "fortified at $level: and are still checked" grep -q __memmove_chk <(nm program)
done
