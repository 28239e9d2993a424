#!/bin/bash
# A hot function is cloned for its parameters' usual values, and gives the same for all others.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64
needs jq

cp "$INPUTS/arguments.c" .
build() { "$GCC" -O2 -fchecking -fplugin="$SPROF_BUILD/sprof.so" "$@" arguments.c -o program; }
optimize() { rm -f info && build -fplugin-arg-sprof-profile=profile -fopt-info-all=info "$@"; }
clones_for() {
  diff <(printf '%s\n' "$@") <(sed -nE 's/.*sprof: cloning (\w+ for \w+ = [0-9]+),.*/\1/p' info | sort)
}
usual=('by_mode for mode = 0' 'by_mode for shift = 3' 'by_stride for stride = 2')

build
./program all >expected
sprof record -o profile -- ./program
check "the profile holds no value that is large or varies" json \
  '[.notes[] | select(.name == "argument").function.name] | unique == ["by_mode", "by_stride", "forbidden", "only_added"]' \
  sprof show --notes --json profile

for flags in -flto -g; do
  optimize $flags
  check "$flags: just the values that save time get clones" clones_for "${usual[@]}"
  check "$flags: other values give the same" cmp expected <(./program all)
done

sed -i 's/^  long sum = 0;/  if (!data)\n    return 0;\n&/' arguments.c
optimize
check "an edited function keeps its clone" clones_for "${usual[@]}"

for flags in -fno-vpt -fno-ipa-cp -DCHECKED; do
  optimize $flags
  check "$flags stops it" lacks 'sprof: cloning .* = ' cat info
done
