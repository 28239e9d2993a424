#!/bin/bash
# sprof convert: its options, and what callgrind and perf really write.
# shellcheck source=gcc-tests/lib/command.sh
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs jq

printf 'main:30:1\n 1: 10\n 2: 20\n' >in.txt
sprof convert in.txt -o native
sprof convert in.txt -o two --to afdo2
sprof convert in.txt -o three --to afdo3

# gives EXPECTED ARGUMENT...
gives() { rm -f out && sprof convert "${@:2}" && cmp "$1" out; }

check "standard input" gives native - -o out <in.txt
check "a pipe by name" gives native <(cat in.txt) -o out
check "standard output" cmp in.txt <(sprof convert native -o - --to llvm-text)
check "create_gcov's options" gives two --profile=in.txt --gcov=out -gcov_version=2 -use_lbr=false
check "with one dash and spaces" gives three -profile in.txt -use_lbr false -gcov out -gcov_version 3
check "with two dashes" gives three --use_lbr --profile in.txt --gcov out --gcov_version=0x3
check "version 2 is their default" gives two --nouse_lbr --profile=in.txt --gcov=out

check "no input" exits 2 'no input' sprof convert -o out
check "no output" exits 2 'add -o FILE' sprof convert in.txt
sprof merge in.txt native -o sum
check "two inputs add up" gives sum in.txt native -o out
check "two formats" exits 2 'more than one format' sprof convert in.txt -o x --to text -gcov_version=2
check "an unknown format" exits 2 'llvm-binary' sprof convert in.txt -o out --to gcda
check "version 1" exits 2 'takes 2 .* or 3' sprof convert in.txt --gcov=out -gcov_version=1
check "a bad truth value" exits 2 'true or false' sprof convert in.txt -o out -use_lbr=maybe
check "a missing input" exits 1 'absent: No such file' sprof convert absent -o two
check "a folder that holds the output" exits 1 'among the inputs' sprof convert . -o two
check "an empty input" exits 1 'standard input: .*empty' sprof convert - -o two </dev/null
check "a missing binary beside a profile" exits 1 'absent: No such file' \
  sprof convert in.txt -o two --binary absent
check "failures leave the output alone" gives two in.txt --to afdo2 -o out
check "the output is checked first" exits 1 'cannot write no/out' sprof convert absent -o no/out

# Samples of no event in particular, a little over 32 MB of them.
long_recording() {
  printf 'PERFILE2\x10\0\0\0\0\0\0\0@\0\0\0\0\0H\0'
  head -c 64 /dev/zero
  head -c $((0x1111 * 8000)) /dev/zero | tr '\0' '\21'
}
long_recording >long.data
check "progress is not shown in a log" exits 1 '^[^%]*no samples' sprof convert long.data -o out
if command -v script >/dev/null; then
  script -qc 'sprof convert long.data -o out' terminal >/dev/null </dev/null || true
  check "progress is shown on a terminal" grep -aEq 'read 3. MB of 34 \(9.%\)' terminal
else
  unsupported "needs script"
fi

"$GCC" -O2 -g "$INPUTS/busy-children.c" -o app
"$GCC" -O1 -g "$INPUTS/busy-children.c" -o other

if command -v valgrind >/dev/null; then
  "$GCC" -O2 -g '-Draise=sigignore' -w "$INPUTS"/stepped{,-twin}.c -o stepped
  valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --skip-plt=no \
    --callgrind-out-file=counted ./stepped
  exact='.sources == ["exact"] and any(.hottest_functions[]; .name == "work" and .entries == 200)'
  check "callgrind's output is shown" json "$exact" sprof show --json counted
  sprof convert - --binary stepped -o counted.sprof < <(sed 's/$/\r/' counted)
  check "and converted" json "$exact" sprof show --json counted.sprof
else
  unsupported "needs valgrind"
fi

needs perf
perf_record() { perf record -q --no-buildid-cache -e cpu-clock:u "$@" ./app; }
perf_record -o perf.data || needs "the right to use perf"

finds_all() {
  sprof convert "$@" -o out &&
    json '[.hottest_functions[] | select(.total > 0) | .name] | contains(["in_parent", "in_fork",
      "in_exec"])' sprof show --json out
}

check "perf's samples, through fork and exec" finds_all perf.data
check "are counted as perf counts them" json ".samples == $(perf script -F ip -G | wc -l)" \
  sprof show --json perf.data
check "create_gcov's default input" exits 0 '' sprof convert --binary=app --gcov=out
check "branch stacks that are not there" exits 0 'no branch stacks' \
  sprof convert --binary=app --gcov=out -use_lbr
check "perf's pipe" finds_all - < <(perf_record -o -)
for options in -z -g '--call-graph dwarf,512' '-e page-faults:u -d' --buildid-mmap; do
  read -ra words <<<"$options"
  if perf_record -o variant.data "${words[@]}"; then
    check "perf record $options" finds_all variant.data
  else
    unsupported "needs perf record $options"
  fi
done

mv app renamed
check "a renamed binary" finds_all perf.data --binary renamed
check "another binary" exits 1 'other' sprof convert perf.data --binary other -o out
cp other app
check "a rebuilt binary" exits 1 'not the build that was recorded' sprof convert perf.data -o out
