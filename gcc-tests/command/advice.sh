#!/bin/bash
# sprof show and the report say where the time went, and name remedies for the large parts.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64
needs jq

"$GCC" -O2 -DLIBRARY -shared -fPIC -s "$INPUTS/advice.c" -o libmix.so
"$GCC" -O2 -fplugin="$SPROF_BUILD/sprof.so" "$INPUTS/advice.c" -L. -lmix -Wl,-rpath,"$PWD" -o program
for mode in plain allocator page-faults library; do
  sprof record -o $mode -- ./program $mode
done

# has PROFILE KIND FILTER: jq's FILTER is true of the largest part of that kind.
has() { json "first(.time[] | select(.kind == \"$2\")) | $3" sprof show --json "$1"; }

check "a program's own time needs no advice" \
  json '.time[0].file == "program" and .time[0].percent > 90 and all(.time[]; .remedy == null)' \
  sprof show --json plain
check "the allocator is named" has allocator allocator '.percent > 50 and (.remedy | test("another allocator"))'
check "with its functions that have no symbols" \
  json '[.time[] | select(.kind == "runtime").percent] | add < 10' sprof show --json allocator
check "page faults are counted" has page-faults page-faults '.percent > 10 and (.remedy | test("hugetlb"))'
check "a library has its share, and no path" has library unprofiled \
  '.file == "libmix.so" and .percent > 25 and .percent < 75 and (.remedy | test("sprof flags"))'
check "people see it too" grep -A1 -E '^ +[0-9.]+%  libmix.so \(not profiled\)$' <(sprof show library)
sprof report library -o page.html
check "and so does the report" grep -qF 'libmix.so (not profiled)' page.html

written() {
  printf '%s\n' 'sprof-profile 3' 'body f keys=gcc' 'function f' 'at 1 1' end "${@/#/cost }" end-of-profile
}
written 'profiled app 60' 'allocator libc.so.6 4' 'allocator libjemalloc.so.2 36' >first
written 'profiled app 40' 'page-faults "" 60' >second
check "a small part gets no advice, nor does an allocator that was chosen" \
  json '[.time[] | [.percent, .remedy]] == [[60, null], [36, null], [4, null]]' sprof show --json first
sprof merge first second -o both
check "merging adds the times" json '[.time[].percent] == [50, 30, 18, 2]' sprof show --json both
