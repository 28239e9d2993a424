#!/bin/bash
# Without a block map, local functions of one name keep their own counts, though their files have one
# name too and the symbols that would tell their units apart are gone.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs valgrind

cat >header.h <<'END'
static __attribute__((noinline)) void in_header(int i) { sink = i + STEP; }
END
cat >part.c <<'END'
static volatile int sink;
#include "../header.h"
#ifdef __cplusplus
__attribute__((noinline)) inline void a_shared(int i) { asm volatile("" : : "r"(i)); }
namespace {
#else
#define a_shared(i)
static
#endif
__attribute__((noinline)) void outline(int i) { sink = i * STEP; }
#ifdef __cplusplus
}
#endif
static void inlined(int i) {
  if (i % STEP)
    sink ^= i + STEP;
  sink += i;
}
void UNUSED(int i) { inlined(i), inlined(i + 1); }
void RUN(int i) { outline(i), in_header(i), inlined(i); a_shared(i); }
END
cat >main.c <<'END'
void x_run(int), y_run(int);
int main(void) {
  for (int i = 0; i < 9000; i++) {
    x_run(i);
    if (i < 2000)
      y_run(i);
  }
}
END
mkdir x y
cp part.c x
cp part.c y

compile() {
  (cd x && "$GCC" -O2 "$@" -DSTEP=3 -DRUN=x_run -DUNUSED=x_idle -c part.c) 2>x.info
  (cd y && "$GCC" -O2 "$@" -DSTEP=5 -DRUN=y_run -DUNUSED=y_idle -c part.c) 2>y.info
}

entered() { grep -E "sprof: (.*[ :])?$2\b.* entered $3 times" "$1.info" || { cat "$1.info" && false; }; }

for way in 'c -flto' 'c++ -flto' 'c++ -fPIC -fvisibility=hidden -ffunction-sections'; do
  read -ra options <<<"-x $way"
  compile -g "${options[@]}"
  "$GCC" -O2 -g "${options[@]}" main.c -x none x/part.o y/part.o -Wl,--gc-sections -o program
  valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --callgrind-out-file=run ./program
  sprof convert run --binary program -o profile
  read -ra flags < <(sprof flags --cc "$GCC" profile)
  compile "${options[@]}" "${flags[@]}" -fno-early-inlining -fopt-info
  check "$way: nothing seems changed" lacks 'has changed' cat x.info y.info
  for function in outline in_header inlined; do
    check "$way: x's $function" entered x $function 9000
    check "$way: y's $function" entered y $function 2000
  done
done
