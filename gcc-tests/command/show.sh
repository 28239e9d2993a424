#!/bin/bash
# sprof show, the stored version-1 file, and files that are no profile.
# shellcheck source=gcc-tests/lib/command.sh
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs jq

stored=$INPUTS/profiles/version-1.sprof

sprof merge "$stored" --to text -o stored.txt
check "a version-1 file still opens whole" cmp stored.txt "$INPUTS/profiles/version-1.txt"

shows() { json "$1" sprof show --json "$stored"; }
check "top-level functions and their total" shows '.functions == 4 and .total == 8043'
check "what was counted" shows '.sources[0:2] == ["exact", "bursts"]'
check "the programs" shows '.programs == [{name: "shapes", units: 3, total: 8003}]'
check "functions rank by their own code, inlined or not, and namesakes stay apart" shows '
  [.hottest_functions[] | [.name, .file, .count]][0:4] ==
  [["step", "x/util.c", 5000], ["main", "src/main.cc", 1403],
   ["_ZN6shapes4areaEii", "src/shapes.h", 1400], ["step", "y/util.c", 200]]'
check "call sites: inlined, direct and by target" shows '
  [.hottest_call_sites[] | [.site.offset, .callee, .count]] ==
  [[3, "_ZN6shapes4areaEii", 700], [4, "x_run", 700], [4, "step", 500], [4, "step", 200]]'
check "a variable counts once in a block" shows '
  .hottest_variables == [{name: "limit", count: 1401}, {name: "_ZN6shapes5tableE", count: 700}]'
check "--top shortens lists, but not totals" \
  json '(.hottest_functions | length) == 1 and .functions == 4' sprof show --json -n 1 "$stored"
check "a pipe will do" json '.total == 8043' sprof show --json <(cat "$stored")

sprof show "$stored" >plain
check "people see C++ names and source lines" \
  grep -qF 'main (src/main.cc:13) -> shapes::area(int, int)' plain

# Each back-reference doubles the demangled name.
bomb=_Z1f1pIiiE
for previous in {0..9} {A..Y}; do bomb+="S_IS${previous}_S${previous}_E"; done
{
  echo 'sprof-profile 1'
  for name in '"\x1b[2Jwipe\x0a"' '"latin\xe9"' '"caf\xc3\xa9\xc2\x9b"' "$bomb"; do
    printf 'body %s keys=gcc file=%s\nfunction %s\nat 1 1\nend\n' "$name" "$name" "$name"
  done
  echo end-of-profile
} >odd.txt
sprof show odd.txt >plain
check "control characters are spelt out" grep -qF '\x1b[2Jwipe\x0a (\x1b[2Jwipe\x0a)' plain
check "so are bytes that are not UTF-8" grep -qF 'latin\xe9' plain
check "UTF-8 stays" grep -qF 'café\xc2\x9b' plain
check "an endless C++ name stays mangled" grep -qF "  $bomb" plain
check "JSON has the names themselves, where it can" json '
  [.hottest_functions[].name] | contains(["\u001b[2Jwipe\n", "latin\\xe9", "café\u009b"])' \
  sprof show --json odd.txt

: >empty
head -c 700 "$stored" >short
{ head -c 700 "$stored" && printf '\377\377' && tail -c +703 "$stored"; } >damaged
echo 'Some notes.' >notes
gzip <"$stored" >packed
echo 'int main(void) {}' >main.c
"$GCC" -fprofile-generate main.c -o main && ./main
refused() { exits 1 "^sprof: $1: [^"$'\n'"]*$2[^"$'\n'"]*; [^"$'\n'"]+$" sprof show "$1"; }
check "a missing file" refused missing 'No such file'
check "a folder" refused . 'Is a directory'
check "an empty file" refused empty 'empty'
check "a cut-off file" refused short 'cut off'
check "a damaged file" refused damaged 'damaged'
check "plain text" refused notes 'not a profile'
check "a compressed file" refused packed 'compressed'
check "a program" refused main 'a program'
check "instrumented counts" refused ./*.gcda 'gcda'
check "no input" exits 2 'no input' sprof show
check "two inputs" exits 2 'too many' sprof show "$stored" "$stored"
