#!/bin/bash
# Every form of DWARF gives the same counts.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
# shellcheck source=gcc-tests/lib/dwarf.sh
. "$SPROF_SOURCE/gcc-tests/lib/dwarf.sh"
needs valgrind

# Debug options change no code, so one run serves all builds.
build() { mkdir -p "$1" && "$GCC" -O2 "${@:2}" main.c other.c -o "$1/app"; }
build plain -g
count run plain/app 1000
facts run --binary plain/app >expected

check "statements, also in a macro and a rotated loop" holds expected \
  'main head=1' 'main 3 1000' 'main 4 1000' 'main 5 100' 'main 6 1000'
check "a line that never ran has 0" holds expected 'main 8 0'
check "inline instances have heads and lines" holds expected 'main/twice head=100' 'main/twice 2 20'
check "indirect and library calls have targets" holds expected \
  'main 6 calls other 750' 'main 6 calls step 250' 'main.* calls (strtol|atoi) 1'
check "static namesakes have their own paths, owners and counts" holds expected \
  'body step keys=gcc file=main.c owner=main line=16' 'step 1 250' \
  'body step keys=gcc file=other.c owner=other line=3' 'step 1 750'
check "the program is known by its units" holds expected 'unit main.c ""' 'unit other.c ""'

as_plain() { diff -I '^body atoi' expected <(facts run --binary "$1/app"); }
for options in -gdwarf-{2,3,4,5} '-g -gdwarf64' '-g -gz' '-g -gz=zlib-gnu' '-g -gsplit-dwarf' \
  '-gdwarf-4 -gsplit-dwarf' '-g3 -fdebug-types-section' "-g -ffile-prefix-map=$PWD=."; do
  folder=${options//[^a-z0-9]/}
  read -ra words <<<"$options"
  build "$folder" "${words[@]}"
  check "${options%%=/*}" as_plain "$folder"
done

mkdir mixed zstd
"$GCC" -O2 -gdwarf-3 -c main.c
"$GCC" -O2 -gdwarf-5 -c other.c
"$GCC" main.o other.o -o mixed/app
check "mixed versions" as_plain mixed
if objcopy --compress-debug-sections=zstd plain/app zstd/app; then
  check "zstd" as_plain zstd
else
  unsupported "needs binutils with zstd"
fi

rm ggsplitdwarf/*other.dwo
check "a missing .dwo file is named" exits 0 'other.dwo is missing' \
  sprof convert run --binary ggsplitdwarf/app -o out

for options in -g1 '-g -gno-column-info' '-g -gno-statement-frontiers'; do
  read -ra words <<<"$options"
  build coarse "${words[@]}"
  facts run --binary coarse/app >found
  check "$options" holds found 'main 6 1000' 'main 8 0' 'main/twice 2 20' 'main 6 calls step 250'
done

build lto -g -flto
count lto/run lto/app 1000
facts lto/run --binary lto/app >found
check "-flto" holds found 'main 6 1000' 'main/twice 2 20' 'unit other.c ""' \
  'body step keys=gcc file=other.c .*line=3' 'step 1 250' 'step 1 750'

"$GXX" -O2 -g copies.cc -o copies
count copies.run ./copies 1000
facts copies.run --binary copies >found
check "a clone and its cold part add to their source function" holds found \
  '_ZN12_GLOBAL__N_1L?6scaledEii head=1000' '_ZN12_GLOBAL__N_1L?6scaledEii 3 10'
check "a split function is whole again" holds found \
  '_ZL7guardedi head=3[0-3]..' '_ZL7guardedi 1 3[0-3]..' '_ZL7guardedi 4 1125' 'main 7 calls _ZL7guardedi 1000'
check "a lambda" holds found 'body .* file=copies.cc .*line=29' 'main/.*(operator|cl).* 1 1000'

# vectorized COMPILER...: the loop's 100100 rounds count in full, though four run at once.
vectorized() {
  "$@" -O3 -gdwarf-4 vector.c -o vector && count vector.run ./vector &&
    facts vector.run --binary vector >found && holds found 'add 2 100100'
}
if (($("$GCC" -dumpversion | cut -d. -f1) >= 16)); then
  check "GCC's multiplicities" vectorized "$GCC"
fi

mkdir part
read -ra flags < <(sprof flags --cc "$GCC")
"$GCC" -O2 "${flags[@]}" -c main.c
"$GCC" main.o other.o -o part/app
facts run --binary part/app >found
check "units without a block map are read by DWARF" holds found \
  'body main keys=map .*' 'body other keys=gcc .*' 'step 1 750' 'main 6 calls other 750'
check "and the others are not read twice" test "$(grep -c '^body main ' found)" = 1

sprof convert run --binary plain/app -o plain.sprof
read -ra flags < <(sprof flags plain.sprof --cc "$GCC")
build optimized "${flags[@]}"
check "the next build uses such a profile" sprof check --min-matched 95 plain.sprof optimized/app

needs dwz
mkdir dwz shared
cp plain/app dwz/app
dwz dwz/app
check "dwz" as_plain dwz
cp plain/app shared/app
cp plain/app shared/second
(cd shared && dwz -m common.debug -M common.debug app second)
check "dwz with a shared file" as_plain shared
rm shared/common.debug
check "a missing shared file is named" exits 1 'common.debug, which is missing' \
  sprof convert run --binary shared/app -o out

needs clang
clang -O2 -gdwarf-4 -fdebug-info-for-profiling main.c other.c -o clang-app
count clang.run ./clang-app 1000
clang -O2 -gdwarf-5 -fdebug-info-for-profiling main.c other.c -o clang-app
facts clang.run --binary clang-app >found
check "Clang" holds found 'body main keys=llvm file=main.c line=22' 'main 6 1000' 'main 8 0' \
  'main/twice 2 20' 'main 6 calls step 250'
check "Clang's duplication factors" vectorized clang -fdebug-info-for-profiling
