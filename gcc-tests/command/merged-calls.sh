#!/bin/bash
# Two calls that GCC merges into one instruction are each listed with their own count.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs valgrind jq

cat >app.c <<'END'
volatile int noise;
__attribute__((noipa)) int finish(int x) { return noise = x; }
__attribute__((noipa)) int step(int kind, int x) {
  if (kind == 0) {
    noise = 1;
    return finish(x) + noise;
  }
  noise = 2, noise = 3;
  if (kind == 1) {
    x = noise;
    return finish(x) + noise;
  }
  return 0;
}
int main(void) {
  for (int i = 0; i < 1000; i++)
    step(i % 10 < 7 ? 0 : i % 10 - 6, i);
}
END
"$GCC" -O2 --param min-crossjump-insns=1 -fplugin="$SPROF_BUILD/sprof.so" app.c -o app
check "they are merged" test "$(objdump --disassemble=step app | grep -c 'call.*<finish>')" = 1
sprof record --exact -o profile -- ./app
check "each has its own count" json \
  '[.hottest_call_sites[] | select(.callee == "finish") | [.site.offset, .count]] == [[3, 700], [8, 100]]' \
  sprof show --json profile
