#!/bin/bash
# The block map changes no code and no line table, and survives linkers.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
tests=$SPROF_SOURCE/gcc-tests/compiler
plugin=-fplugin=$SPROF_BUILD/sprof.so

lines_of() { objdump --dwarf=decodedline "$1" | tail -n +3; }
has_map() { readelf -SW "$1" | grep '\.debug\.sprof' >/dev/null; }

# same_code COMPILER ARGUMENT...
same_code() {
  "$@" -o plain && "$@" "$plugin" -fchecking -o mapped && has_map mapped &&
    same_text plain mapped && lines_of plain >plain.lines && lines_of mapped >mapped.lines &&
    cmp plain.lines mapped.lines && [[ " $* " != *" -g"* || -s plain.lines ]]
}

for flags in -O2 '-O2 -g' '-O3 -flto' '-O0 -g' '-Os -g1 -fPIC'; do
  read -ra options <<<"$flags"
  check "C is unchanged with $flags" same_code "$GCC" "${options[@]}" "$SPROF_SOURCE/examples/lisp.c"
done
check "setjmp and computed goto are unchanged" same_code "$GCC" -O2 "$tests/awkward.c"
check "exceptions are unchanged" same_code "$GXX" -O2 -g "$tests/exceptions.cc"
check "coroutines are unchanged" same_code "$GXX" -O2 -std=c++20 "$tests/coroutine.cc"
check "-fcompare-debug finds no difference" "$GCC" -O2 -g -fcompare-debug "$plugin" -c "$tests/copies.c"

cat >'odd "name\.c' <<'END'
int odd(int x) __asm__("\"a;b#c\"");
int odd(int x) { return x ? 1 : 2; }
END
check "names stay text in assembly" "$GCC" -O2 "$plugin" -c 'odd "name\.c' -o odd.o

"$GCC" -O2 "$plugin" "$SPROF_SOURCE/examples/lisp.c" -o lisp
# shellcheck disable=SC2016
check "the map is at most twice the size of the code" \
  awk '$1 == ".text" { code = $2 } /sprof/ { map = $2 } END { exit !(map && map <= 2 * code) }' <(size -A lisp)

strip mapped
check "strip removes the map" lacks sprof readelf -SW mapped

needs valgrind

# Reading calls that were inlined from far away uses up the link-time compiler's columns.
{
  echo 'static inline int step(int x) { return x % 3 ? x + 1 : x * 5; }'
  for n in {1..200}; do
    printf '#line %d\n' $((400000 + n))
    echo "__attribute__((noipa)) int far_$n(int x) { return step(x); }"
  done
  echo "int main(int n, char **v) { $(printf 'n = far_%d(n) & 255; ' {1..200}) return 0; }"
} >long.c
"$GCC" -O2 -flto -flto-partition=one "$plugin" long.c -o long
sprof record --exact -o profile -- ./long
check "all of a long file is mapped at link time" \
  test "$(sprof convert profile --to text -o - | grep -c '^function far_.* head=1 ')" == 200

for linker in bfd gold lld; do
  if ! command -v ld.$linker >/dev/null; then
    unsupported "needs ld.$linker"
    continue
  fi
  build=("$GXX" -O2 -ffunction-sections "$plugin" "$tests/comdat.cc" "$tests/parts/shapes.cc")
  "${build[@]}" -fuse-ld=$linker -Wl,--gc-sections -o program
  sprof record --exact -o profile -- ./program
  "${build[@]}" -fplugin-arg-sprof-profile=profile -fopt-info -o program 2>info
  check "$linker keeps one copy's map" test "$(grep -c 'shared.* is hot: entered 8000 times' info)" == 2
done
