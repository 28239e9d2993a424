#!/bin/bash
# sprof diff.
# shellcheck source=gcc-tests/lib/command.sh
source "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs jq

# profile FILE LINE...
profile() { printf '%s\n' 'sprof-profile 1' "${@:2}" end-of-profile >"$1"; }

# namesakes FILE ORIGIN COUNT ORIGIN COUNT: two functions named step.
namesakes() {
  profile "$1" "body step keys=gcc $2" "body step twin=1 keys=gcc $4" \
    'function step' "at 1 $3" end 'function step twin=1' "at 1 $5" end
}

overlap() {
  json ".overlap == $1" sprof diff --json "$2" "$3" && json ".overlap == $1" sprof diff --json "$3" "$2"
}

bodies=('body f keys=gcc file=a.c line=10' 'body g keys=gcc file=a.c line=20')
profile outline "${bodies[@]}" 'function f' 'at 1 10' 'at 2 30' end 'function g' 'at 1 60' end
profile inlined "${bodies[@]}" 'body g.part.0 keys=gcc file=a.c' 'function g.part.0' 'at 1 80' end \
  'function f' 'at 1 20' 'at 2 60' 'inline 2 g' 'at 1 40' end end
profile shifted "${bodies[@]}" 'function f' 'at 1 10' 'at 2 5' 'at 2.1 10' end 'function g' 'at 1 75' end
profile other 'body h keys=gcc' 'function h' 'at 1 5' end
profile bare 'body h keys=llvm' 'function h total=9' end

check "scale, inlining and copies make no difference" overlap 100 outline inlined
check "and then nothing moved" json '.changes == []' sprof diff --json outline inlined
check "the smaller shares add up" overlap 75 outline shifted
check "nothing in common" overlap 0 outline other
check "totals without counts" overlap 100 bare bare
check "what moved, most first" json '
  [.changes[] | [.name, .moved, .a, .b, .place.offset]] == [["f", 17.5, 40, 25, 2], ["g", 7.5, 60, 75, 1]]' \
  sprof diff --json outline shifted
sprof diff outline shifted >plain
check "people see the line" grep -qF 'f (a.c:12): 30.00% -> 5.00%' plain

namesakes folders 'file=x/util.c' 90 'file=y/util.c' 10
namesakes swapped 'file=x/util.c' 10 'file=y/util.c' 90
namesakes moved 'file=v2/x/util.c' 90 'file=v2/y/util.c' 10
namesakes owned 'file=util.c owner=x' 90 'file=util.c owner=y' 10
namesakes owned-swapped 'file=util.c owner=x' 10 'file=util.c owner=y' 90
namesakes elsewhere 'file=p/util.c' 90 'file=q/util.c' 10
profile pathless 'body step keys=llvm' 'function step' 'at 1 7' end
check "namesakes stay apart by folder" overlap 20 folders swapped
check "namesakes stay apart by owner" overlap 20 owned owned-swapped
check "other folders hold other namesakes" overlap 0 folders elsewhere
check "a build may move" overlap 100 folders moved
check "a profile without paths compares by name" overlap 100 folders pathless

check "a bad input is named" exits 1 '^sprof: missing: ' sprof diff outline missing
check "one input" exits 2 'two inputs' sprof diff outline
