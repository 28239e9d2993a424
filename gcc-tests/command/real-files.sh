#!/bin/bash
# Real recordings and profiles give the counts that their own tools report, as listed beside them.
# shellcheck source=gcc-tests/lib/command.sh
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"
data=$SHARED/data
needs "$data/README.md" jq

# shellcheck disable=SC2002 # It must be a pipe.
show_piped() { cat "$1" | sprof show --json -; }

# keeps FORMAT FILE FILTER
keeps() { sprof convert "$2" -o copy --to "$1" && json "$3" sprof show --json copy; }

checked=0
while IFS= read -r line; do
  [[ $line =~ ^##\ (.*/)$ ]] && folder=${BASH_REMATCH[1]}
  [[ $line =~ ^\|\ .([^\ ]+).\ \|.*\|\ ([^|]+)\|$ ]] || continue
  name=$folder${BASH_REMATCH[1]} report=${BASH_REMATCH[2]}
  if [[ $report =~ ([0-9]+)\ functions?,\ totals\ sum\ to\ ([0-9]+) ]]; then
    counts=".functions == ${BASH_REMATCH[1]} and .total == ${BASH_REMATCH[2]}"
    check "$name as a native profile" keeps sprof "$data/$name" "$counts"
  elif [[ $report =~ ([0-9]+)\ (samples|SAMPLE)(,\ ([0-9]+)\ branch)? ]]; then
    counts=".samples == ${BASH_REMATCH[1]} and .branches == ${BASH_REMATCH[4]:-0}"
  else
    continue
  fi
  check "$name" json "$counts" sprof show --json "$data/$name"
  check "$name from a pipe" json "$counts" show_piped "$data/$name"
  checked=$((checked + 1))
done <"$data/README.md"
files=$(find "$data" -mindepth 2 -type f ! -name 'LICENSE*' ! -name COPYING | wc -l)
check "every file is listed" test "$checked" = "$files"

for format in afdo2 afdo3 llvm-text llvm-binary; do
  check "GCC's version 1 as $format" \
    keeps $format "$data/dosbox-staging/gcc.profile" '.total == 8795523'
done
check "lost samples are reported" exits 0 'perf lost [0-9]+ samples' \
  sprof show "$data/perf_data_converter/perf.data.lost_samples-4.4"
check "a recording whose binaries are gone makes no profile" exits 1 'test.binary.*--binary' \
  sprof convert "$data/autofdo/test.lbr" -o none
check "nor a file" test ! -e none
head -c 100000 "$data/autofdo/test.lbr" >cut.data
check "a cut-off recording is refused" exits 1 'cut.data: cut off at byte 100000' \
  sprof show cut.data
