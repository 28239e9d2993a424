#!/bin/bash
# A block map or DWARF is used only while it describes the code.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
# shellcheck source=gcc-tests/lib/dwarf.sh
. "$SPROF_SOURCE/gcc-tests/lib/dwarf.sh"
needs valgrind
[[ $(uname -m) == x86_64 ]] || needs x86-64

cat >app.c <<'END'
volatile unsigned often, seldom;
__thread unsigned local;
extern void absent(void) __attribute__((weak));
__attribute__((noipa)) void lopsided(unsigned n) {
  for (unsigned i = 0; i < n; i++) {
    if (__builtin_expect(i % 50 == 0, 1))
      seldom += i * seldom + 77777;
    else
      often ^= i;
    often++;
  }
}
__attribute__((noipa)) void awkward(unsigned n) {
  for (unsigned i = 0; i < n; i++) {
    __asm__ volatile("jmp 1f; .byte 0x48, 0xb8; 1:");
    if (absent)
      absent();
    local += often;
  }
}
int main(void) { lopsided(5000), awkward(60000); }
END
read -ra flags < <(sprof flags --cc "$GCC")
"$GCC" -O2 -g -fPIC "${flags[@]}" -c app.c

convert() { count run "./$1" && facts run --binary "$1" >found 2>said; }
is_sound() {
  convert "$1" && ! grep . said &&
    holds found 'body lopsided keys=map .*' 'body awkward keys=map .*' 'lopsided 5 4900'
}

# The linker rewrites the call for the thread-local variable.
for linker in bfd gold lld; do
  if "$GCC" -fuse-ld=$linker app.o -o $linker; then
    check "$linker's relaxation spoils no map" is_sound $linker
  else
    unsupported "needs ld.$linker"
  fi
done

# To GCC, vzeroupper is a call, so it has a call's label.
if grep -qw avx2 /proc/cpuinfo; then
  cat >wide.c <<'END'
int numbers[64];
__attribute__((noipa)) void narrow(void) { numbers[0]--; }
__attribute__((noipa)) void wide(void) {
  for (int i = 0; i < 64; i++)
    numbers[i] += 3;
  narrow();
  numbers[1]--;
}
int main(void) { for (int i = 0; i < 900; i++) wide(); }
END
  "$GCC" -O3 -mavx2 "${flags[@]}" wide.c -o wide
  objdump -d wide | grep vzeroupper
  keeps_map() { convert wide && ! grep . said && holds found 'body wide keys=map .*' 'wide head=900'; }
  check "vzeroupper spoils no map" keeps_map
else
  unsupported "needs AVX2"
fi

# One function gets the code that another build made of it, which is shorter.
place() { nm -S "$1" | awk '$4 == "lopsided" { print "0x" $1, "0x" $2 }'; }
"$GCC" -O2 -g "${flags[@]}" -falign-functions=256 -fno-toplevel-reorder app.c -o patched
"$GCC" -O2 -fno-reorder-blocks -fno-align-loops -fno-align-jumps -falign-functions=256 \
  -fno-toplevel-reorder app.c -o donor
read -r start size < <(place donor)
dd if=donor of=patched bs=1 skip=$((start)) seek=$((start)) count=$((size)) conv=notrunc status=none
convert patched
check "a patched function is named" grep 'left out: .*no longer describes lopsided' said
check "and has no counts, not even 0" test "$(grep -c '^lopsided' found)" = 0
check "the others keep their map" holds found 'body awkward keys=map .*'
objcopy --remove-section .debug.sprof patched
convert patched
check "its DWARF is stale too" grep 'debug information no longer describes lopsided' said

if command -v ld.gold >/dev/null; then
  # gold leaves a discarded function's offset for its address, and these reach into the live code.
  for n in {1..200}; do echo "void dead$n(volatile int *p) { if (*p) *p += $n; }"; done >dead.c
  "$GCC" -O2 "${flags[@]}" -c dead.c
  "$GCC" -fuse-ld=gold -pie -Wl,--gc-sections dead.o app.o -o collected
  check "discarded records hide no live one" is_sound collected
  check "and get no counts" test "$(grep -Ec '^dead\S* (head=|[0-9]+ )[1-9]' found)" = 0
fi

PATH=$PATH:/usr/lib/llvm-19/bin
needs llvm-bolt
# bolt OUTPUT INPUT OPTION...
bolt() { llvm-bolt "$2" -o "$1" --reorder-blocks=reverse --funcs=lopsided,main "${@:3}" >/dev/null 2>&1; }
by_dwarf() {
  convert "$1" && grep "$2.*DWARF is used" said &&
    holds found 'body lopsided keys=gcc .*' 'lopsided 3 100' 'lopsided 5 4900'
}
is_refused() { count run "./$1" && exits 1 "$2" sprof convert run --binary "$1" -o out; }

"$GCC" app.o -Wl,--build-id=none -o fixed
"$GCC" app.o -Wl,--emit-relocs -o movable
for input in fixed movable; do
  bolt updated $input --update-debug-sections
  check "BOLT, $input: updated DWARF stands in" by_dwarf updated 'BOLT rewrote'
  LC_ALL=C sed -i 's/\.note\.bolt_/.note.some_/g' updated
  check "BOLT, $input: also without its note" by_dwarf updated 'BOLT rewrote'
  bolt bare $input
  check "BOLT, $input: no DWARF" is_refused bare 'BOLT rewrote .* record the program as it was linked'
done

objcopy --only-keep-debug fixed fixed.debug
objcopy --strip-debug --add-gnu-debuglink=fixed.debug fixed stripped
bolt late stripped
check "BOLT, with the debug file of its input" is_refused late 'BOLT rewrote'

# As if another tool had done it.
bolt unmarked fixed --update-debug-sections
LC_ALL=C sed -i 's/\.bolt\./.some./g; s/\.note\.bolt_/.note.some_/g' unmarked
check "the code alone shows it" by_dwarf unmarked 'no longer describes lopsided'
