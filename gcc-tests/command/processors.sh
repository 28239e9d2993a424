#!/bin/bash
# Timer samples in the code of several processors, and in a kernel.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
# shellcheck source=gcc-tests/lib/dwarf.sh
. "$SPROF_SOURCE/gcc-tests/lib/dwarf.sh"

"$GCC" "$INPUTS/write-ticks.c" -o write-ticks
bare=(-O1 -g -nostdlib -static '-Wl,-e,start' bare.c)

# The address of the loop's last statement.
loop_in() { readelf --debug-dump=decodedline "$1" | awk '$2 == 6 { at = $3 } END { print at }'; }

# The loop is hot, its counts are in doubt, and the function without ticks is absent.
spins() {
  sprof convert ticks "$@" --to text -o /dev/stdout | cat >found
  holds found 'function spin .*sources=time.*' ' *at 2\S* [0-9]{3,} doubt=[1-9].*' &&
    ! grep start found
}

# Maps the code segment at an address of its own, as a loader would.
spins_in() {
  local offset address start=0x40000000
  read -r offset address < <(readelf -lW "$1" | awk '$1 == "LOAD" && / E / { print $2, $3 }')
  ./write-ticks "$PWD/$1" $start "$offset" $((start + $(loop_in "$1") - address)) 50 >ticks
  spins --binary "$1"
}

"$GCC" "${bare[@]}" -o native
check "x86-64" spins_in native
"$GCC" -m32 "${bare[@]}" -o narrow
check "32-bit x86" spins_in narrow

"$GCC" "${bare[@]}" -fno-pie -mcmodel=kernel -Wl,-Ttext-segment=0xffffffff81000000 \
  -fno-toplevel-reorder -Wl,--defsym=_text=spin -o vmlinux
# A kernel's _text is its first address, and it runs wherever it was put.
text=0x$(nm vmlinux | awk '$3 == "spin" { print $1 }') moved=0xffffffff9a000000
./write-ticks '[kernel.kallsyms]_text' $moved $moved $((moved + $(loop_in vmlinux) - text)) 50 >ticks
check "a kernel" spins --binary vmlinux
check "a kernel without its file" exits 1 'vmlinux' sprof convert ticks -o out

./write-ticks "$PWD/native" 0x400000 0 $(($(loop_in native) + 1)) 50 >ticks
check "ticks between instructions show another build" exits 1 'not the build that was recorded' \
  sprof convert ticks -o out

# A switch's time goes mostly to its jump, and its cases must still share all its runs.
{
  echo 'volatile int sink; int start(int n) { switch (n) {'
  for n in 1 2 3 4 5 6; do echo "case $n: sink = $n; return $((n * n));"; done
  echo 'default: __builtin_unreachable(); } }'
} >switch.c
"$GCC" -O2 -g -falign-labels=32 -nostdlib -static -Wl,-e,start switch.c -o switch
mapfile -t ticks < <(objdump -d --no-show-raw-insn switch |
  awk -F: '/^ +[0-9a-f]+:/ && !/nop|xchg/ { print "0x" $1; print past ? 10 : 600; past += /jmp/ }' | tr -d ' ')
./write-ticks "$PWD/switch" 0x400000 0 "${ticks[@]}" >ticks
sprof convert ticks --to text -o switch.txt
# shellcheck disable=SC2016
check "the cases of a switch" awk -F'[ :=]+' '$1 == "function" { entries = $4 }
  $2 == "at" && $3 >= 1 && $3 <= 6 && !seen[$3]++ { cases += $5 }
  END { exit !(cases > 0.9 * entries && cases < 1.1 * entries) }' switch.txt

needs clang ld.lld
for target in aarch64-linux-gnu armv7-linux-gnueabihf thumbv7-linux-gnueabihf powerpc64-linux-gnu; do
  clang --target=$target -fuse-ld=lld "${bare[@]}" -o $target
  check "$target" spins_in $target
done
