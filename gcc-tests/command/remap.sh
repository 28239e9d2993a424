#!/bin/bash
# Renaming rules, in the compiler and in the commands.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs valgrind "$GXX"

old=(-DNAMESPACE=shop '-DNUMBER=long long')
new=(-DNAMESPACE=store::v2 -DNUMBER=long)
printf '# old, new\r\ntype x l\r\nname 4shop N5store2v2E' >rules
echo 'type x' >bad

# build OUTPUT 'ARGUMENTS OF sprof flags' FLAG...
build() {
  local arguments flags
  read -ra arguments <<<"$2"
  read -ra flags < <(sprof flags "${arguments[@]}")
  "$GXX" -O2 -Werror "${flags[@]}" "${@:3}" "$INPUTS/stale/shop.cc" -o "$1"
}

build old '' "${old[@]}"
build new '' "${new[@]}"
sprof record --exact -o old.sprof -- ./old >/dev/null
sprof record --exact -o new.sprof -- ./new >/dev/null

build fresh new.sprof "${new[@]}"
build remapped 'old.sprof --remap rules' "${new[@]}"
check "with rules nothing is lost" json '.recovered > 99 and .dropped == 0' \
  sprof check --json old.sprof remapped
check "and the code is that of a fresh profile" same_text fresh remapped

ours='[.changes[] | select(.moved > 0.5 and (.name | test("shop|store2v2")))]'
check "diff sees two programs" json "$ours | length > 5" sprof diff --json old.sprof new.sprof
check "and with rules one" json "$ours == []" sprof diff --json --remap rules old.sprof new.sprof

sprof convert old.sprof --remap rules -o converted.sprof
build converted converted.sprof "${new[@]}"
check "a converted profile is fresh" json '.matched > 99' sprof check --json converted.sprof converted

sprof merge --remap rules old.sprof new.sprof -o sum.sprof
sprof merge converted.sprof new.sprof -o expected.sprof
check "merge applies the rules to each input" cmp sum.sprof expected.sprof
check "and then has one function for both" \
  json '[.. | .name? | strings | select(test("shop"))] == []' sprof show --json sum.sprof

for command in 'convert old.sprof -o out' 'merge old.sprof -o out' 'diff old.sprof new.sprof'; do
  read -ra words <<<"$command"
  check "${words[0]} names a bad rule" exits 1 'bad: line 1: ' sprof "${words[@]}" --remap bad
done
check "and nothing is written" test ! -e out
read -ra flags < <(sprof flags old.sprof)
check "the compiler names a bad rule" exits 1 'bad: line 1: ' \
  "$GCC" -O2 "${flags[@]}" -fplugin-arg-sprof-remap=bad -c "$INPUTS/stale/scan.c"

needs llvm-cxxmap-19
names() {
  "$GXX" "$@" -c "$INPUTS/stale/shop.cc"
  nm shop.o | awk '$2 ~ /^[TtW]$/ && /_Z/ { print $3 }'
}
names "${old[@]}" >old.names
names "${new[@]}" >new.names
tr -d '\r' <rules >rules.llvm
llvm-cxxmap-19 -r rules.llvm old.names new.names | cut -d' ' -f2 | sort >expected
check "llvm-cxxmap finds new names" grep -q store2v2 expected
sed 's/$/:1:1\n 1: 1/' old.names >names.txt
sprof convert names.txt --remap rules --to llvm-text -o renamed.txt
check "the new names are those that llvm-cxxmap finds" \
  diff expected <(sed -n 's/^\(_Z[^:]*\):.*/\1/p' renamed.txt | sort)
