#!/bin/bash
# Without a block map, loops that lie wholly at one line and column still get their rounds.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs valgrind

cat >app.c <<'END'
volatile int sink;
char text[301];
#define FLAT(name) __attribute__((noipa)) void name(int n) { for (int i = 0; i < n; i++) sink = i; }
#define NESTED(name) __attribute__((noipa)) void name(int n, int m) { \
  for (int i = 0; i < n; i++) { sink = 0; for (int j = 0; j < m; j++) sink += j; } }
#define BARE(name) __attribute__((noipa)) char *name(volatile char *p) { while (*p++); return (char *)p; }
#define INLINED(name) static void name(int n) { int i = 0; do sink ^= i; while (++i < n); }
#define CLEAR(n) for (int k = 0; k < (n); k++) sink = -k
#define PAIR(name) __attribute__((noipa)) void name(int n, int m) { \
  for (int i = 0; i < n; i++) sink = 5; for (int j = 0; j < m; j++) sink |= j; }
#define DOWN(name) __attribute__((noipa)) void name(int n) { if (n) { sink = n; name(n - 1); } }
DOWN(down)
PAIR(pair)
FLAT(flat)
NESTED(nested)
BARE(bare)
INLINED(inlined)
__attribute__((noipa)) void within(int n) {
  sink = 1;
  CLEAR(n);
  sink = 2;
}
__attribute__((noipa)) void one_line(int n) { sink = 3; for (int i = 0; i < n; i++) sink -= i; }
__attribute__((noipa)) void caller(int n) {
  inlined(n);
}
int main(void) {
  __builtin_memset(text, 1, 300);
  for (int i = 0; i < 10; i++)
    flat(1000), nested(30, 50), bare(text), within(700), one_line(900), caller(400),
      pair(4, 800), down(600);
}
END

# ran FUNCTION COUNT...: it is hot and was entered about 10 times; some block has each count, to within a
# tenth, and none has more than the first.
ran() {
  grep "sprof: $1 is hot: entered 1[01] times" info &&
    sed -n "/^;; Function $1 /,/^;; Function/p" app.c.*i.sprof | awk -v wanted="${*:2}" '
      BEGIN { n = split(wanted, counts) }
      $1 == "block" {
        print
        over += $3 > 1.1 * counts[1]
        for (i = 1; i <= n; i++) if ($3 >= 0.9 * counts[i] && $3 <= 1.1 * counts[i]) seen[i] = 1
      }
      END { for (i = 1; i <= n; i++) over += !seen[i]; exit over }'
}

for way in -g '-g -gno-column-info' -g1; do
  read -ra options <<<"$way"
  "$GCC" -O2 -fno-tree-vectorize -fno-unroll-loops "${options[@]}" app.c -o app
  valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --callgrind-out-file=run ./app
  sprof convert run --binary app -o profile
  read -ra flags < <(sprof flags --cc "$GCC" profile)
  "$GCC" -O2 "${flags[@]}" -fno-early-inlining -fopt-info -fplugin-arg-sprof-dump -c app.c 2>info
  check "$way: a macro's function" ran flat 10000
  check "$way: with one loop in another" ran nested 15000 300
  check "$way: with one after another" ran pair 8000 40
  check "$way: with a tail call" ran down 6000
  check "$way: with an empty loop" ran bare 3000
  check "$way: a macro's statement" ran within 7000
  check "$way: a function on one line" ran one_line 9000
  [[ $way == -g1 ]] || check "$way: a macro's inlined function" ran inlined 4000
done
