#!/bin/bash
# A profile on source that has been edited since.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs valgrind
original=$INPUTS/stale/scan.c

# build PROFILE ARGUMENT...: leaves `program`, and GCC's messages in `info`.
build() {
  local flags
  read -ra flags < <(sprof flags ${1:+"$1"})
  "$GCC" -O2 -Wall -Werror "${flags[@]}" "${@:2}" -o program 2>info
}

# edit SED_SCRIPT...: builds the edited file with the old profile.
edit() {
  sed "${@/#/-e}" "$original" >scan.c
  build old.sprof -fopt-info scan.c
}

entered() { grep -q "sprof: $1 is hot: entered $2 times" info; }
verdict() { json "$1" sprof check --json "${2:-old.sprof}" program; }

cp "$original" scan.c
build '' scan.c
sprof record --exact -o old.sprof -- ./program >/dev/null

edit 's/^  if (\(.*\))$/  \/* why *\/\n  if (\n    \1\n  )/' 's/^  for .*/\n\n&/' 's/kind\b/sort/g'
check "reformatted code matches" verdict '.matched >= 99.9'
cp program stale
build '' scan.c
sprof record --exact -o new.sprof -- ./program >/dev/null
build new.sprof scan.c
check "and is compiled as with a fresh profile" same_text stale program

edit 's|// EDIT|if (kinds[1] < 0) puts("overflow");|'
check "a new branch loses nothing" verdict '.recovered > 10 and .dropped < 0.1'
check "and its function keeps its count" entered tally 30000
check "and the compile is silent" lacks 'no longer fit' cat info

edit 's|// EDIT|if (c > kinds[2] + 999) { novel(c); return; }|' \
  's|^static int kinds.*|& __attribute__((noinline)) static void novel(int c) { kinds[1] /= c; }|'
build old.sprof -c scan.c
objdump -t program >symbols
check "a new function is not cold" grep -E ' \.text\s.* novel$' symbols
check "nor is the new path to it" lacks tally.cold cat symbols

edit s/tally/count/ s/classify/kind_of/ s/scan/walk/
check "renamed functions are found" verdict '.recovered > 99'
check "and keep their counts" entered count 30000

edit 's/tally(int c)/tally(int c, int step)/' 's/kinds\[kind\]++/kinds[kind] += step/' \
  's/% 256)/% 256, length)/'
check "a new parameter is no obstacle" verdict '.dropped < 1'

sed -n '1,3p;/^#ifndef/,$p' "$original" | sed '3a int scan(int);' >scan.c
cp "$original" moved.c
build old.sprof -fopt-info -DLIBRARY -c moved.c && mv program moved.o
check "functions may move to another file" entered tally 30000
build old.sprof scan.c moved.o
check "and lose nothing" verdict '.dropped < 0.1'

edit '/^static int classify/,/^}/c static int classify(int c) { int n = 0; while (c >>= 2) n++; return n & 3; }'
check "a large loss takes one line, even under -Werror" test "$(grep -c 'no longer fit' info)" = 1
check "a rewritten function takes no counts" \
  verdict '.dropped > 20 and (.losses[0].name | test("classify"))'

echo 'int main(int n, char **v) { int s = 0; while (*++v) s += **v > n ? 2 : 5; return s; }' >other.c
build old.sprof other.c
check "another program gets nothing" verdict '.dropped == 100'
check "in silence" test ! -s info

cp "$original" scan.c
"$GCC" -O2 -g scan.c -o program
sprof record --exact -o lines.sprof -- ./program >/dev/null
# This format cannot tell the program from its libraries.
sprof convert lines.sprof --to llvm-text -o - | awk '/^[^ ]/ { keep = /^(main|scan|tally):/ } keep' >lines.txt
for profile in lines.sprof lines.txt; do
  cp "$original" scan.c
  build $profile -fopt-info scan.c
  check "$profile: a profile without shapes matches" verdict '.matched > 99' $profile
  check "$profile: and gives counts" grep -q 'sprof: scan is hot: .* 6 of 6 blocks measured' info
  sed 's|// EDIT|\n\n\n|' "$original" >scan.c
  build $profile -fopt-info scan.c
  check "$profile: its lines follow the calls" verdict '.recovered > 10 and .dropped < 5' $profile
done
