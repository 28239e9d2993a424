#!/bin/bash
# Hot functions lie together and in the order of their calls, under every linker. Cold ways lie apart.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
[[ $(uname -m) == x86_64 ]] || needs x86-64

# Each file has a link of the hot chain and a large idle function. The chain goes through them thus.
chain=(3 7 1 5 0 6 2 4)
for i in "${!chain[@]}"; do
  next=${chain[i + 1]:-}
  cat >"part${chain[i]}.c" <<END
#include <stdio.h>
#define OPAQUE __attribute__((noipa))
unsigned hot_$next(unsigned);
OPAQUE void idle_${chain[i]}(void) { __asm__(".fill 20000, 1, 0x90"); }
OPAQUE unsigned hot_${chain[i]}(unsigned x) {
  if (x == 1)
    x += printf("%u %u\n", x, x * 3) + printf("%u\n", x + $i);
  for (int i = 0; i < 4; i++)
    x = x * 2654435761U >> 1 | 2;
  return ${next:+hot_$next(x) + }x;
}
END
done
cat >main.c <<'END'
#include <stdio.h>
unsigned hot_3(unsigned);
int main(int argc, char **argv) {
  unsigned sum = 0;
  for (unsigned i = 2; i < 40000000; i++)
    sum += hot_3(argc > 1 && i == 2 ? 1 : i);
  printf("%u\n", sum);
}
END
read -ra flags < <(sprof flags)
"$GCC" -O2 "${flags[@]}" ./*.c -o program
./program rare >expected
sprof record --overhead 20 -o profile -- ./program >/dev/null
read -ra flags < <(sprof flags profile)

functions() { nm -n program | awk '$3 ~ /^(hot|idle)_.$/ { print $3 }' | xargs; }
is_packed() { functions | grep -E '(hot_. ?){8}'; }
is_ordered() { functions | grep "$(printf 'hot_%s\n' "${chain[@]}" | xargs)"; }
is_split() { grep -F hot_3.cold <(nm program); }
# hot_4 calls nothing on its usual path.
has_no_frame() { grep -m1 -P '\t(push|sub .*,%rsp|ret)' <(objdump --disassemble=hot_4 program) | grep ret; }

for linker in bfd gold lld mold; do
  command -v ld.$linker >/dev/null || { unsupported "needs ld.$linker" && continue; }
  for more in -g0 -flto '-ffunction-sections -Wl,--gc-sections -rdynamic'; do
    [[ $linker$more != lld-flto ]] || continue # lld cannot load GCC's plugin
    # shellcheck disable=SC2086
    "$GCC" -O2 -fchecking "${flags[@]}" -fuse-ld=$linker -rdynamic $more ./*.c -o program
    check "$linker $more: the chain is in order" is_ordered
    check "$linker $more: the cold ways are split off" is_split
    check "$linker $more: and still work" cmp expected <(./program rare)
    check "$linker $more: the list of calls stays out" lacks call-graph readelf -SW program
  done
done
check "splitting does not stop shrink-wrapping" has_no_frame
check "such a program can be recorded" sprof record --overhead 20 -o again -- ./program
check "and keeps its functions" json '[.hottest_functions[].name] | contains(["hot_3", "hot_4"])' sprof show --json again

"$GCC" -O2 "${flags[@]}" -fplugin-arg-sprof-disable=order,split,wrap ./*.c -o program
check "without the steps, GCC packs hot functions" is_packed
check "but does not order them" exits 1 '' is_ordered
check "or split them" lacks 'hot_.\.cold' nm program

"$GCC" -O2 "${flags[@]}" -fno-reorder-functions -c part3.c
check "-fno-reorder-functions keeps them in .text" lacks sorted readelf -SW part3.o

"$GCC" -O2 "${flags[@]}" -c ./*.c
strip --strip-debug ./*.o
"$GCC" -r part*.o -o linked.o
"$GCC" -Wl,--fatal-warnings main.o linked.o -o program
check "objects can be stripped and linked in part" is_ordered
