#!/bin/bash
# sprof merge, and trimming.
# shellcheck source=gcc-tests/lib/command.sh
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs jq

# profile FILE LINE...
profile() { printf '%s\n' 'sprof-profile 1' "${@:2}" end-of-profile >"$1"; }
total_is() { json ".total == $2" sprof show --json "$1"; }

cp "$INPUTS/profiles/version-1.sprof" a
# Another version of one of its functions.
sed 's/0badf00d/0badf00e/; s/at 2:3 701/at 2:3 901/' "$INPUTS/profiles/version-1.txt" >b
profile 'c, d' 'body f keys=gcc' 'function f' 'at 1 100' end

sprof merge a b 'c, d' -o abc
sprof merge 'c, d' b a -o cba
sprof merge a 'c, d' --to text -o ac
sprof merge b ac -o tree
check "counts add up" total_is abc $((8043 + 8243 + 100))
check "two versions of a function stay apart" json '.functions == 6' sprof show --json abc
check "order does not matter" cmp abc cba
check "grouping does not matter" cmp abc tree

sprof merge --weighted-input=3,a -w '0.25,c, d' -o weighted
check "weights" total_is weighted $((3 * 8043 + 25))
printf '\xef\xbb\xbf# the fleet\r\n3, a \r\n\r\n  0.25,c, d' >list
sprof merge -f list -o listed
check "a list of inputs, however it was saved" cmp listed weighted
echo 'c, d' | sprof merge -f - -o piped
check "a list on standard input" total_is piped 100
sprof merge piped piped -o piped
check "the output may be an input" total_is piped 200

# LLVM's readers hand over each function as it ends, unless a later line may come back to it.
printf '%s\n' f:30:1 ' 2: 10 z:1 y:2' ' 1: 20' g:5:0 ' 1: h:5' '  1: 5' f:7:1 ' 1: 7' >plain.llvm
printf '%s\n' '[f:1 @ g]:5:1' ' 1: 5' '[f]:9:1' ' 1: 9' '[f:1 @ g:2 @ h]:3:1' ' 1: 3' >contexts.llvm
printf '%s\n' f:5:0 ' 1: h:5' '  1: 5' '  !Attributes: 1' g:1:1 ' 1: 1' >attributes.llvm
merges_as_it_converts() {
  sprof convert "$1" -o converted && sprof merge "$1" -o merged && cmp converted merged
}
for input in *.llvm; do
  check "$input merges whole" merges_as_it_converts "$input"
  sprof convert "$input" --to llvm-binary -o binary
  check "$input merges whole in binary form" merges_as_it_converts binary
done

profile huge 'body f keys=gcc' 'function f' 'at 1 18446744073709551000' end
sprof merge huge -w 9,huge --to text -o saturated
check "counts saturate" grep -qx '  at 1 18446744073709551615' saturated

profile long 'body hot keys=gcc' 'body inlined keys=gcc' 'body warm keys=gcc' 'body cold keys=gcc' \
  'function hot' 'at 1 900' 'inline 2 inlined' 'at 1 50' end end 'function inlined' 'at 1 1' end \
  'function warm' 'at 1 45' end 'function cold' 'at 1 4' end 'listed cold'
kept() {
  sprof merge long --trim "$1" --to text -o trimmed &&
    [[ $(awk '/^(function|listed)/ { printf "%s ", $2 }' trimmed) == "$2 " ]]
}
check "trimming drops the coldest, but not what is also inlined" kept 1 'hot inlined warm'
check "trimming drops no more than it may" kept 4.9 'hot inlined warm'
check "trimming drops as much as it may" kept 5 'hot inlined'

printf 'a\n-1,b\n' >bad-list
echo '# nothing' >no-list
check "a bad line of a list" exits 1 '^sprof: bad-list: line 2: ' sprof merge -f bad-list -o out
check "an empty list" exits 1 'names no profile' sprof merge -f no-list -o out
check "a bad input" exits 1 '^sprof: list: .*not a profile' sprof merge a list -o out
check "nothing left" exits 1 'round every count to 0' sprof merge -w '0.001,c, d' -o out
check "a bad weight" exits 2 'WEIGHT,FILE' sprof merge -w 0,a -o out
check "a bad format" exits 2 "'xml'" sprof merge a --to xml -o out
check "no output" exits 2 'no output' sprof merge a
check "failures leave no file" test ! -e out
