#!/bin/bash
# The whole loop on the bundled example, with real samples, and what `sprof check` makes of it.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
examples=$SPROF_SOURCE/examples

# build OUTPUT PROFILE FLAG...: PROFILE may be empty.
build() {
  local flags
  read -ra flags < <(sprof flags ${2:+"$2"})
  "$GCC" -O2 -Werror "${flags[@]}" "${@:3}" "$examples/lisp.c" -o "$1"
}

build first ''
sprof record -o one.sprof -- ./first "$examples/train.lisp" >expected
build second one.sprof -fchecking -fopt-info-optimized=info
check "the compile says what it applied" grep -q 'sprof: .* is hot: entered' info
check "a fresh profile matches" json '.matched >= 99 and .matched + .recovered + .dropped == 100' \
  sprof check --json one.sprof second
check "the verdict can gate a build" sprof check --min-matched 99 one.sprof second
check "so can the coverage" sprof check --min-coverage 90 one.sprof second
sprof convert one.sprof --to text -o one.txt
sed -E '/^samples /d; s/^(function .* grain=[0-9]+)/\1000000/' one.txt >thin.txt
check "a thin profile fails that gate, with advice" exits 1 'under the minimum: record about [0-9.]+ times as long for 90%' \
  sprof check --min-matched 0 --min-coverage 90 thin.txt second
check "and is only named without it" grep 'The profile is thin' <(sprof check --min-matched 0 thin.txt second)

sprof record -o two.sprof -- ./second "$examples/train.lisp" >actual
check "the optimized program prints the same" cmp expected actual
check "the optimized program gives a like profile" json '.overlap >= 75' sprof diff --json one.sprof two.sprof
build third two.sprof -flto
check "that profile matches too, under -flto" json '.matched >= 99' sprof check --json two.sprof third

build again one.sprof -fchecking
check "equal inputs give equal code" same_text second again
sprof convert one.sprof --to text -o one.txt
check "the text form counts as the same profile" json '.matched >= 99' sprof check --json one.txt second

mkdir -p package/bin
cp second package/bin/renamed
cp /bin/true "$examples/train.lisp" package
check "a folder is searched, whatever the names" json '.matched >= 99' sprof check --json one.sprof package

check "a build without the profile fails" exits 1 'not built with this profile' sprof check one.sprof first
check "a build with an older profile fails" exits 1 'not built with this profile' sprof check two.sprof second
check "losses are listed with reason and place" json \
  '.dropped == 100 and (.losses[0] | .reason == "compiled without a profile" and .line > 0)' \
  sprof check --json one.sprof first

read -ra flags < <(sprof flags one.sprof)
"$GCC" -O2 -Werror "${flags[@]}" "$SPROF_SOURCE/gcc-tests/compiler/branches.c" -o other 2>messages
check "a unit that the profile does not mention is silent" test ! -s messages
check "another program's profile gives 0, 0, 100" json '[.matched, .recovered, .dropped] == [0, 0, 100]' \
  sprof check --json one.sprof other
check "and says so" exits 1 'no samples of this program' sprof check one.sprof other
check "unless any share will do" sprof check --min-matched 0 one.sprof other

strip second -o stripped
check "a binary without a map is an error" exits 1 'stripped: no block map' sprof check one.sprof stripped
check "a missing binary is an error" exits 1 'absent' sprof check one.sprof absent
check "a folder without binaries is an error" exits 1 'no file there' sprof check one.sprof "$examples"
check "scripts and data among a package's files are passed over" \
  json '.matched >= 99' sprof check --json one.sprof "$examples"/* second
check "but are no build" exits 1 'no file there' sprof check one.sprof "$examples"/*
head -c 4000 second >cut-off
check "and a damaged program among them is an error" exits 1 cut-off sprof check one.sprof second cut-off
check "no binary is wrong usage" exits 2 'at least one' sprof check one.sprof

# spares FILE COMMAND...
spares() { cp "$1" copy && exits 1 'would be lost' "${@:2}" && cmp "$1" copy; }
check "a profile does not replace the program" spares first sprof record -o first -- ./first
check "a page does not replace its profile" spares one.sprof sprof report one.sprof -o ./one.sprof
check "nor its binary" spares first sprof report one.sprof --binary first -o first
echo one.sprof >list
check "a sum does not replace its list" spares list sprof merge --input-files list -o list
