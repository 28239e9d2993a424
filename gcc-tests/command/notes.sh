#!/bin/bash
# A kind of note that no code knows goes from the instructions of a real program into the profile,
# and back to its statements in a later compile.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $("$GCC" -dumpmachine) == x86_64-* ]] || { unsupported "needs x86-64" && exit; }

experiment=1234
# Without induction variables, the displacement of each access is its field's offset.
build() { "$GCC" -O2 -fno-ivopts -fchecking -fplugin="$SPROF_BUILD/sprof.so" "$@" fields.c -o program; }
label() { echo "-fplugin-arg-sprof-param=map.label-$1=1"; }

# observe KIND [FUNCTION]: gives every instruction a note, whose value is its displacement, or else 7.
observe() {
  objdump -d --no-show-raw-insn program |
    sed -nE "/<${2:-sum}>:/,/^$/{s/^ +([0-9a-f]+):.*\b(0x[0-9a-f]+)\(.*/0x\1 $1 \2/p; t
      s/^ +([0-9a-f]+):.*\(.*/0x\1 $1 0/p; t
      s/^ +([0-9a-f]+):.*/0x\1 $1 7/p}" | "$SPROF_BUILD/command/observe" program profile
}

# A compile with the profile lists its notes as "LINE VALUE SHARE STATEMENT".
list_notes() {
  rm -f ./*.sprof
  build -fplugin-arg-sprof-profile=profile -fplugin-arg-sprof-dump "$@"
  sed -nE "s/^note $experiment \(experiment\) on line ([0-9]+): ([0-9]+) in ([0-9]+%) of /\1 \2 \3 /p" \
    ./*.sprof | tee notes
}

# has_notes OFFSET...: the accesses to just these fields have notes, and each its own offset.
has_notes() {
  local offset
  for offset; do
    grep -Eq "^$(grep -nE "[>.]at$offset\b" fields.c | cut -d: -f1) $offset 75% .*at$offset\b" notes || return
  done
  [[ $(wc -l <notes) == "$#" ]]
}
stored_notes() { sprof show --notes --json "$1" | jq -c "[.notes[] | select(.kind == $2) | [.value, .count]] | sort"; }
needs jq

cp "$INPUTS/fields.c" .
build
objcopy -O binary -j .text program plain
observe $experiment
check "unless others are asked for, only loads take the note" \
  test "$(stored_notes profile $experiment)" = '[[40,750],[48,750],[56,750],[64,750]]'

build "$(label loads)"
for kind in 1 77; do
  observe $kind
  check "a load does not take kind $kind" test "$(stored_notes profile $kind)" = '[]'
done

for flags in -flto -g; do
  build $flags "$(label loads)"
  observe $experiment
  list_notes $flags
  check "$flags: each load gets its own note back" has_notes 40 48 56 64
done

sprof convert profile --to text -o text
sprof merge profile text -o twice
check "the text form keeps notes, and merging adds them" \
  test "$(stored_notes twice $experiment)" = '[[40,1500],[48,1500],[56,1500],[64,1500]]'
check "show lists them" grep -E "^ +1500 +experiment +$experiment +56 +inlined \(.*fields.c:7\)$" <(sprof show --notes twice)
check "but only on request" test "$(sprof show twice | grep -c experiment)" = 0

edit() {
  sed -E "$1" "$INPUTS/fields.c" >fields.c
  list_notes
}
edit 's/^  /\n\n\t  /; 1s/^/\n\n\n/'
check "notes follow lines that have moved, down and sideways" has_notes 40 48 56 64
edit 's|/\* first gap \*/|total = total * 3 + p->padding[1];|'
check "a new load among them takes none" has_notes 40 48 56 64
edit 's|/\* first gap \*/|total ^= p->at80;|'
check "nor does one that cannot be told from its neighbour" has_notes 40 56 64
edit 's|/\* second gap \*/|if (other)\n    total -= p->padding[2];|'
check "notes outlast a new branch" has_notes 40 48 56 64
edit '/total \^= /d'
check "a load that has gone leaves its note to no other" has_notes 40 56 64

cp "$INPUTS/fields.c" .
build -fivopts "$(label loads)"
observe $experiment
list_notes
value_of() { grep "at$1\b" notes | cut -d' ' -f2; }
check "loads that a loop addresses anew keep theirs" test $(($(value_of 64) - $(value_of 56))) = 8
build "$(label loads)"
observe $experiment indexed
list_notes
check "so do those from a global array" has_notes 80 88

build "$(label stores)"
observe $experiment
list_notes
check "a store takes a note" has_notes 40 48 56 64 72

build "$(label loads)" "$(label stores)" "$(label others)"
objcopy -O binary -j .text program labelled
check "labels change no code" cmp plain labelled
observe $experiment pick
list_notes
check "a division takes a note" grep -E '^22 7 75% .* / ' notes
build
observe $experiment pick
list_notes
check "and so does a conditional move" test "$(grep -v ' / ' notes | cut -d' ' -f1-3 | sort -u)" = '23 7 75%'
