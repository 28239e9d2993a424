#!/bin/bash
# A profile of format 1 and a block map of version 1, which have no conditions, work in full.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs valgrind
cp "$INPUTS"/released/sieve.* .

build() {
  local flags
  read -ra flags < <(sprof flags ${1:+"$1"})
  "$GCC" -O2 "${flags[@]}" -fopt-info "${@:2}" sieve.c -o sieve 2>info
}

# fits PROFILE ENTRIES FLAG...
fits() {
  build "$1" "${@:3}"
  grep "strike is hot: entered $2 times.* 100% match" info &&
    json '.matched == 100' sprof check --json "$1" sieve
}

"$GCC" sieve.s -o sieve
sprof record --exact -o mapped -- ./sieve
check "the stored map gives counts" json '[.hottest_functions[] | select(.name == "strike") | .entries] == [430]' \
  sprof show --json mapped
sprof convert sieve.sprof -o copy
as_text() { sprof convert "$1" --to text -o "$1.text"; }
as_text sieve.sprof && as_text copy
check "the stored profile is written back whole" cmp sieve.sprof.text copy.text
if [[ $("$GCC" -dumpversion) != 12* ]]; then
  unsupported "the stored files have the shapes of GCC 12"
  exit
fi
check "the map's counts match" fits mapped 430
check "the profile matches" fits sieve.sprof 430
check "also with -flto" fits sieve.sprof 430 -flto

build ''
sprof record --exact -o new -- ./sieve
sprof merge sieve.sprof new -o both
check "it merges with a new one" fits both 860
check "into one body" json '[.hottest_functions[] | select(.name == "strike") | .entries] == [860]' \
  sprof show --json both
sed -i 's/i < 3000; i += prime/3000 < i; i += prime/' sieve.c
build both
check "which has conditions" json '.matched < 100' sprof check --json both sieve
