#!/bin/bash
# A profile holds none of the program's data, whatever kinds of note it has.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64

"$GCC" -O2 -fplugin="$SPROF_BUILD/sprof.so" "$INPUTS/secret.c" -lm -o program

# The file has none of the numbers: in digits, as a word of memory, or as the format stores them.
lacks_numbers() {
  local number rest word leb128 bytes
  bytes=$(od -An -v -tx1 "$1" | tr -d '\n')
  for number in "${@:2}"; do
    word='' leb128=''
    for ((rest = number; rest; rest >>= 8)); do printf -v word '%s %02x' "$word" $((rest & 255)); done
    for ((rest = number; rest; rest >>= 7)); do
      printf -v leb128 '%s %02x' "$leb128" $((rest & 127 | (rest > 127) << 7))
    done
    [[ $bytes != *"$word"* && $bytes != *"$leb128"* ]] || return
    ! grep -aqe "$number" -e "$(printf %x "$number")" "$1" || return
  done
}

# try NAME PASSWORD PIN KEY CARD
try() {
  local file addresses small
  sprof record --overhead 30 -o "$1" -- ./program "${@:2}" >printed
  read -ra addresses <printed
  sprof convert "$1" --to text -o "$1.txt"
  for file in "$1" "$1.txt"; do
    check "$file: no part of the password" exits 1 '' grep -ae "${2:0:6}" -e "${2: -6}" "$file"
    check "$file: no key, card or address" lacks_numbers "$file" "$4" "$5" "${addresses[@]}"
  done
  awk '$1 == "note" { print $2, $3 }' "$1.txt" | sort -u >"$1.notes"
  small=$(printf '%d|' "'${2:0:1}" "'${2:1:1}" "'${2:2:1}" "'${2:3:1}" "'${2:4:1}")
  check "$1: no note is a letter or the PIN" lacks " ($small$3|$((2 * $3)))$" cat "$1.notes"
}
try one qwxzjKorrectHorse 7391 5829384710293847561 4539148803436467
try other ZYXWVbatteryStapl 6173 7120394857162534409 4916338506082832

sprof record --raw --overhead 30 -o raw -- ./program qwxzjKorrectHorse 7391 5829384710293847561 4539148803436467 >printed
read -ra addresses <printed
"$SPROF_BUILD/command/raw-notes" raw >raw.notes
check "a raw file has no key, card or address" lacks_numbers raw.notes 5829384710293847561 4539148803436467 "${addresses[@]}"
check "and no size or divisor is a letter or the PIN" lacks '^(size|divisor) (113|119|120|122|106|7391) ' cat raw.notes
sprof convert raw --to text -o raw.txt
check "it keeps the notes on library calls" grep -q '^ *note 10 ' raw.txt

# What varies with the samples is left out: loads, the C library's loops, and rare values.
steady() {
  awk '$1 != "note" || $2 ~ /^(3|4|2[0-3])$/ || !$3 { next }
    NR == FNR { if ($4 > most[$2]) most[$2] = $4; next }
    $4 > most[$2] / 5 { print $2, $3 }' "$1.txt" "$1.txt" | sort -u
}
shares_notes() { [[ -n $(steady "$1") && -z $(steady "$1" | comm -23 - "$2.notes") ]]; }
check "other secrets of the same sizes give the same notes" shares_notes one other
check "and no others" shares_notes other one

mapfile -t kinds < <(sed -nE 's/^ *\{(SPROF_NOTE_\w+), "[^"]*", SPROF_ON\(.*/\1/p' "$SPROF_SOURCE/lib/profile/note.c")
check "the table of kinds can be read" test "${#kinds[@]}" -gt 10
for kind in "${kinds[@]}"; do
  number=$(sed -nE "s/^ *$kind = ([0-9]+),.*/\1/p" "$SPROF_SOURCE/lib/profile/note.h")
  check "that covered $kind" grep -q "^$number " one.notes other.notes
done
check "the search would find a number" exits 1 '' lacks_numbers one \
  "$(awk '$1 == "at" && $3 > most { most = $3 } END { print most }' one.txt)"
