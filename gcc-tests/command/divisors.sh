#!/bin/bash
# A hot division tests for its usual divisor, and gives the same results for all others.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64
needs jq

cp "$INPUTS/divisors.c" .
build() { "$GCC" -O2 -fchecking -fplugin="$SPROF_BUILD/sprof.so" "$@" divisors.c -o program; }
optimize() { rm -f info && build -fplugin-arg-sprof-profile=profile -fopt-info-all=info "$@"; }

# Most lines of the source make four divisions.
wanted() { grep -nE '// (once, )?divisor ' divisors.c | sed -E 's|:.*// | |; /once/!{p; p; p}; s/once, //' | sort; }
tested() { sed -nE 's/^divisors.c:([0-9]+):.*sprof: testing for the (divisor [^,]*),.*/\1 \2/p' info | sort; }

build
./program all >expected
sprof record -o profile -- ./program
check "the profile holds no divisor that is large or varies" \
  json '[.notes[] | select(.name == "divisor").value] | unique == [7]' sprof show --notes --json profile

for flags in -flto -g; do
  optimize $flags
  check "$flags: just the usual divisors are tested for" diff <(wanted) <(tested)
  check "$flags: a loop's own divisor gets a reciprocal" diff <(grep -n '// reciprocal' divisors.c | cut -d: -f1) \
    <(grep 'by the reciprocal' info | cut -d: -f2 | sort -u)
  check "$flags: every pair of operands gives the same" cmp expected <(./program all)
done

optimize -fno-vpt
check "-fno-vpt stops it" lacks 'sprof: .* divisor ' cat info
optimize -fplugin-arg-sprof-param=divisors.division-time=1
check "so does a division that is quick enough" lacks 'testing for the divisor|reciprocal' cat info
