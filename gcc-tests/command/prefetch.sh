#!/bin/bash
# Loads that wait get prefetches, and no load looks ahead unless the program is bound to make it.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64

cp "$INPUTS/prefetch.c" .
build() { "$GCC" -O2 -fchecking -fplugin="$SPROF_BUILD/sprof.so" "$@" prefetch.c -o program; }
# How long a load waits depends on the machine, so any wait counts.
optimize() {
  rm -f info
  build -fplugin-arg-sprof-profile=profile -fopt-info-all=info \
    -fplugin-arg-sprof-param=prefetch.{least-wait,least-share,line-time}=0 "$@"
}

# remarks COMMENT PATTERN: prints the lines that end in that comment and have such a remark.
remarks() {
  local line
  for line in $(lines_with "$1"); do
    grep -Eq "^prefetch.c:$line:.*sprof: .*$2" info && echo "$line"
  done || true
}
lines_with() { grep -n "// $1$" prefetch.c | cut -d: -f1; }
all_remark() { diff <(lines_with "$1") <(remarks "$@"); }

build
./program short >expected
sprof record -o profile -- ./program

for flags in -flto -g; do
  optimize $flags
  check "$flags: a[b[i]] is fetched ahead" all_remark ahead 'prefetching [0-9]+ iterations ahead'
  check "$flags: a list is fetched by its stride" test -n "$(remarks 'by stride' 'prefetching .* bytes ahead')"
  for reason in 'bound to make' 'cannot be computed'; do
    check "$flags: no prefetch: $reason" all_remark "not: $reason" "no prefetch .*$reason"
  done
  check "$flags: nothing is read beyond an array, at any length" cmp expected <(./program short)
done
check "the code has them" grep -q prefetcht0 <(objdump -d program)

optimize -fno-tree-ch
check "a loop that tests at its top is served too" test -n "$(remarks ahead 'iterations ahead')"
check "and stops one round sooner" cmp expected <(./program short)

optimize -fno-prefetch-loop-arrays
check "-fno-prefetch-loop-arrays stops it" lacks prefetcht0 objdump -d program
optimize -fplugin-arg-sprof-param=prefetch.least-wait=1e6
check "so does a wait that is too short" lacks prefetcht0 objdump -d program
