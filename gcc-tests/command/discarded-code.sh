#!/bin/bash
# What a linker discards or folds leaves its rows, ranges and records behind. None counts for the
# code that is there.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
# shellcheck source=gcc-tests/lib/dwarf.sh
. "$SPROF_SOURCE/gcc-tests/lib/dwarf.sh"
needs valgrind

# From address 0 on, the dead functions reach well past the live code of a small program.
{
  echo 'static volatile int sink;'
  echo 'static inline void bump(int n) { if (sink & n) sink += n; }'
  echo '__attribute__((noipa, section(".text.live"))) void live(int n) {'
  echo '  for (int i = 0; i < n; i++)'
  echo '    if (i % 4 == 0)'
  echo '      sink = i;'
  echo '}'
  echo 'int main(void) { live(1000); }'
  for n in {1..300}; do echo "void dead$n(void) { bump($n); }"; done
} >unused.c

only_live() {
  count run "./$1" && facts run --binary "$1" >found &&
    holds found 'live head=1' 'live 2 1000' 'live 3 250' &&
    ! grep -E 'dead|bump|^(live|main) [0-9]{2}' found
}

"$GCC" -O2 -gdwarf-4 -c unused.c -o dwarf4.o
"$GCC" -O2 -gdwarf-5 -c unused.c -o dwarf5.o

# Two functions that a linker can fold, and an inline one whose copies differ in size.
cat >folded.cc <<'END'
volatile int sink;
__attribute__((noipa)) void first(int n) {
  for (int i = 0; i < n; i++)
    sink = i;
}
__attribute__((noipa)) void second(int n) {
  for (int i = 0; i < n; i++)
    sink = i;
}
int main() { first(300), second(700); }
END
"$GXX" -O2 -g -ffunction-sections -c folded.cc
for unit in kept dropped; do
  {
    echo 'extern volatile int sink;'
    echo '__attribute__((noinline)) inline void shared() {'
    echo '  sink = 1;'
    [[ $unit == kept ]] || printf '  sink = 2;\n%.0s' {1..900}
    echo '}'
    echo "void $unit() { shared(); }"
    [[ $unit == kept ]] || cat <<'END'
volatile int sink;
int main() {
  for (int i = 0; i < 500; i++)
    shared();
}
END
  } >$unit.cc
  "$GXX" -O2 -g -c $unit.cc
done

for linker in bfd gold lld; do
  if ! command -v ld.$linker >/dev/null; then
    unsupported "needs ld.$linker"
    continue
  fi
  for form in dwarf4 dwarf5; do
    "$GCC" -fuse-ld=$linker -pie -Wl,--gc-sections $form.o -o $form
    check "$linker, --gc-sections, $form" only_live $form
  done
  "$GCC" -fuse-ld=$linker -pie kept.o dropped.o -o comdat
  count run ./comdat
  facts run --binary comdat >found
  check "$linker, a discarded COMDAT copy" holds found 'main 2 500' '_Z6sharedv 1 500'
  check "$linker, and none of its lines" test "$(grep -Ec '^\S+ (-|[0-9]{2})' found)" = 0
  [[ $linker != bfd ]] || continue
  "$GCC" -fuse-ld=$linker -Wl,--icf=all folded.o -o folded
  count run ./folded
  facts run --binary folded >found
  check "$linker, --icf" holds found '_Z(5first|6second)i head=2' '_Z(5first|6second)i 2 1000'
  check "$linker, and only one function's lines" test "$(grep -Ec '^_Z\S+ [-4-9]' found)" = 0
done

needs ld.lld
"$GCC" -fuse-ld=lld -pie -Wl,--gc-sections '-Wl,-z,dead-reloc-in-nonalloc=.debug*=0xffffffffffffffff' \
  dwarf5.o -o tombstone
check "-1 for a tombstone" only_live tombstone
