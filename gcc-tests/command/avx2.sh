#!/bin/bash
# Functions with long loops over arrays get a clone for AVX2, which only a processor that has it runs.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64
needs valgrind qemu-x86_64
source=$INPUTS/torture/streams.c

build() { "$GCC" -O2 -fchecking -fplugin="$SPROF_BUILD/sprof.so" "$@" -o program; }
optimize() { build -fplugin-arg-sprof-profile=profile "$@"; }
code() { objdump -d program; }

# cloned FLAG...: builds with the profile, and prints the names of the functions that got clones.
cloned() {
  optimize -fopt-info-optimized "$source" "$@" 2>info || return
  marked_lines "$source" 'for AVX2' <info
}

# runs_on CPU: leaves the instructions that ran in the file "ran".
runs_on() { qemu-x86_64 -cpu "$1" -d in_asm -D ran ./program 2>/dev/null | cmp expected -; }

build "$source"
sprof record --exact -o profile -- ./program >expected
for flags in -g -flto; do
  check "$flags: only long loops without chains count" test "$(cloned $flags)" = "filter peak scale bits"
  check "$flags: the clones have wide vectors" grep -q 'vpmulld.*ymm' <(code)
  check "$flags: which they clear before a call" grep -q vzeroupper <(code | sed -n '/^[0-9a-f]* <scale.*avx2.*>:/,/^$/p')
  check "$flags: but fuse nothing" lacks vfmadd code
  check "$flags: the results are the same" cmp expected <(./program)
done
for cpu in qemu64 Nehalem SandyBridge Haswell,-xsave; do
  check "$cpu gives the same" runs_on $cpu
  check "$cpu runs no clone" lacks 'IN: .*\.avx2' cat ran
done
check "Haswell gives the same" runs_on Haswell
check "Haswell runs the clones" grep -q 'IN: filter.*\.avx2' ran

sprof record --exact -o profile -- ./program >/dev/null
check "a recording of the clones counts for their functions" test "$(cloned)" = "filter peak scale bits"

clones_nothing() {
  local names
  names=$(cloned "$@") && [[ -z $names ]]
}
for flags in -mno-avx -mavx2 -ffast-math -fno-tree-vectorize -ffreestanding -Os '-DWIDE -Wno-psabi'; do
  # shellcheck disable=SC2086
  check "$flags stops it" clones_nothing $flags
done

cat >wide.c <<'END'
typedef int wide __attribute__((vector_size(32)));
wide twice(wide x) { return x + x; }
END
optimize -flto -Wno-psabi -rdynamic "$source" wide.c
check "under -flto, so do another unit's wide vectors" lacks ymm code

optimize -c "$source" && mv program first.o
objcopy --wildcard --localize-symbol='[a-z]*' first.o second.o
for linker in bfd gold; do
  build -fuse-ld=$linker -Wl,--gc-sections first.o second.o
  check "with $linker, units share one test of the processor" test "$(code | grep -c xgetbv)" = 1
done
