#!/bin/bash
# Bursts see what calls of the C library get, and each call has the short cut that suits it.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64

cp "$INPUTS/shortcuts.c" .
build() { "$GCC" -O2 -fchecking -fplugin="$SPROF_BUILD/sprof.so" "$@" shortcuts.c -lm -o program; }
optimize() { rm -f info && build -fplugin-arg-sprof-profile=profile -fopt-info-optimized=info "$@"; }

# Each function's first short cut.
choices() {
  sed -nE 's/^shortcuts.c:([0-9]+):.*short cut for .* with (.*), in.*/\1 \2/p' info | sort -snuk1,1 |
    while read -r line cases; do
      echo "$(sed -nE "${line}s/^APART \w+ (\w+).*/\1/p" shortcuts.c): $cases"
    done
}
cat >suitable <<'END'
mostly_two: size 2
four_to_eight: sizes 4 to 8
early: an end by byte 1
itself: one address twice
short_word: an end by byte 2
second: an end by byte 2
first: an end by byte 1
letters: a letter
END
# Where GCC does fmod by itself, there is no call to see, and all get the same.
build
if grep -q fprem <(objdump -d program); then
  printf '%s: a dividend below the divisor\n' wholes fractions small
else
  printf '%s\n' 'wholes: whole numbers' 'small: a dividend below the divisor'
fi >>suitable
suits() { optimize "$@" && diff suitable <(choices) && cmp expected <(./program); }

for flag in -fno-plt -flto -fplt; do
  build $flag
  sprof record -o profile -- ./program >expected
  check "$flag: each call gets what suits it" suits $flag
done

sprof convert profile --to text -o text
sprof merge profile text -o profile
check "so it does by a merged profile" suits
sed -i -E 's/^(APART int \w+\(.*\)) \{/\n\1 {  to[900]++; /' shortcuts.c
check "and after the source has changed" suits
check "even with -flto" suits -flto

optimize -fno-vpt
check "-fno-vpt leaves copies and fills alone" lacks ': size' choices

for level in 2 3; do
  fortify=(-U_FORTIFY_SOURCE "-D_FORTIFY_SOURCE=$level" -Wall -Werror)
  build "${fortify[@]}"
  sprof record -o profile -- ./program >expected
  optimize "${fortify[@]}"
  check "fortified at $level: the usual size is tested for" grep '_chk with size 2,' info
  check "fortified at $level: other sizes still work" cmp expected <(./program)
  check "fortified at $level: and are still checked" grep -q '__mem.*_chk' <(nm program)
done
