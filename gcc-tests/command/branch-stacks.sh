#!/bin/bash
# Real branches, as a perf.data, give exact counts; and stock compilers use what is made of them.
# shellcheck source=gcc-tests/lib/command.sh
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs "an x86-64 processor"

cp "$INPUTS"/stepped{,-twin}.c .
"$GCC" -O1 "$INPUTS/step-branches.c" -o step-branches -lZydis

# record NAME FLAG...
record() {
  "$GCC" -O2 "${@:2}" -Wl,-z,now stepped.c stepped-twin.c -o "$1"
  ./step-branches "$1.data" "./$1" || { [[ $? == 77 ]] && needs "the right to trace"; }
  sprof convert "$1.data" --binary "$1" -o "$1.sprof"
}

# in_order FILE PATTERN...: lines that match the extended regexps follow one another.
in_order() {
  local pattern
  printf -v pattern '%s.*' "${@:2}"
  tr '\n' '~' <"$1" | grep -E "$pattern" >/dev/null || { head -n 100 "$1" && false; }
}

# The stacks overlap by an entry, which makes calls a little more frequent than they were.
has_exact_counts() {
  sprof convert "$1.sprof" --to llvm-text -o text &&
    in_order text 'work:[0-9]+:2[0-4].~' ' 2: 200~' ' 3: 20 seldom:2.~' ' 5: 180~' \
      ' 7: 200 often:1[5-7]. seldom:[56].~' ' 6: inlined:' '  2: 40 twin:4.~'
}

read -ra flags < <(sprof flags --cc "$GCC")
record mapped "${flags[@]}"
record plain -g
record fixed -g -no-pie
builds=(mapped plain fixed)
if command -v ld.lld >/dev/null; then
  record lld -g -fuse-ld=lld
  record big-pages -g -fuse-ld=lld -Wl,-z,max-page-size=65536
  builds+=(lld big-pages)
else
  unsupported "needs ld.lld"
fi
for build in "${builds[@]}"; do
  check "exact counts from the $build build" has_exact_counts "$build"
done

sprof convert mapped.data --binary mapped -o ticks.sprof -use_lbr=false
check "the stacks can be ignored" json '.sources == ["time"]' sprof show --json ticks.sprof

# gcc_uses COMPILER PROFILE
gcc_uses() {
  local format=afdo2
  (($("$1" -dumpversion | cut -d. -f1) < 16)) || format=afdo3
  sprof convert "$2" --to $format -o afdo &&
    "$1" -O2 -g -Werror -fauto-profile=afdo -fdump-ipa-afdo-blocks-details=one -c stepped.c &&
    "$1" -O2 -g -Werror -fauto-profile=afdo -fdump-ipa-afdo-blocks-details=two -c stepped-twin.c &&
    in_order one 'void work' '\[(10\.0|9\.9).%\]' '\[(20\.0|19\.9).%\]' &&
    in_order two 'int twin \(\)~[^;]*(;~[^;]*)*;; +basic block 2, loop depth 0, count [1-9]' &&
    in_order two 'int from_twin' '\[96\.7.%\]'
}

# clang_uses FORMAT PROFILE
clang_uses() {
  sprof convert "$2" --to "$1" -o llvm &&
    clang-19 -O2 -g -Werror -fprofile-sample-use=llvm -S -emit-llvm stepped.c -o ir &&
    in_order ir '"function_entry_count", i64 2..\}' '"branch_weights", i32 21, i32 181\}' \
      '"branch_weights", i32 41, i32 16.\}'
}

sprof convert mapped.sprof --to llvm-binary -o imported.sprof
for profile in mapped plain imported; do
  check "GCC uses the $profile profile" gcc_uses "$GCC" $profile.sprof
  if [[ -x ${GCC16:-} ]]; then
    check "GCC 16 uses the $profile profile" gcc_uses "$GCC16" $profile.sprof
  else
    unsupported "needs GCC16 to name a GCC 16"
  fi
done
needs clang-19
check "Clang uses the mapped profile" clang_uses llvm-binary mapped.sprof
check "Clang uses the plain profile" clang_uses llvm-binary plain.sprof
check "Clang uses text" clang_uses llvm-text mapped.sprof
