#!/bin/bash
# Code that bursts did not see is treated by how likely it was to be missed, also across calls.
# shellcheck source=gcc-tests/lib/command.sh
. "$SPROF_SOURCE/gcc-tests/lib/command.sh"
needs valgrind

cat >main.c <<'END'
#define OPAQUE __attribute__((noipa))
volatile int sink;
void far(void), behind_often(void), behind_seldom(void);
static OPAQUE void near(void) { sink++; }
OPAQUE void often(int i) {
  if (i & 0x100000)
    behind_often(), sink++;
  sink++;
}
OPAQUE void seldom(int i) {
  if (i & 0x100000)
    behind_seldom(), sink++;
  sink++;
}
int main(void) {
  for (int i = 0; i < 500; i++)
    often(i), near(), far();
  seldom(0);
}
END
cat >other.c <<'END'
extern volatile int sink;
static __attribute__((noipa)) void deep(void) { sink++; }
void far(void) { deep(), sink++; }
void behind_often(void) { sink++; }
void behind_seldom(void) { sink++; }
void idle(void) { sink++; }
END
read -ra flags < <(sprof flags)
"$GCC" -O2 "${flags[@]}" main.c other.c -o program
sprof record --exact -o exact -- ./program
check "the profile holds nothing of the run-time libraries" json '[.programs[].name] == ["program"]' sprof show --json exact
# As if bursts had seen each of those executions, but none in the called functions.
sprof convert exact --to text -o /dev/stdout |
  sed -E '/^function (near|far|deep|behind_[a-z]*|idle) /,/^end/d; s/sources=exact( grain=1)?/sources=bursts grain=1/' >thin
read -ra flags < <(sprof flags thin)
build() { "$GCC" -O2 -fchecking -fopt-info-all "${flags[@]}" "$@" main.c other.c -o program 2>info; }
# count PATTERN: the number after it in a remark.
count() { sed -nE "s/.*sprof: $1 ([0-9]+) times.*/\1/p" info; }
calls() { count "$1 has no samples, but hot code calls it about"; }
# is_carried FUNCTION MODEL: the former gets about the entries of the latter.
is_carried() { awk -v got="$(calls "$1")" -v true="$(count "$2 is .*: entered")" 'BEGIN { exit !(got > 0.9 * true && got < 1.1 * true) }'; }
is_left() { grep "sprof: $1 has no samples, and is compiled as without" info; }

build -fplugin-arg-sprof-param=unseen.nearly-hot=0.1
check "a callee in the same unit gets its calls" is_carried near often
check "and one in another unit" is_carried far often
check "which passes them on" is_carried deep often
check "one behind a branch that was seen once may well run" test "$(calls behind_seldom)" -gt 0
check "one behind a branch that was seen often does not" is_left behind_often
check "nor one that nothing calls" is_left idle
check "the way that was passed by often is cold" grep -F often.cold <(nm program)
check "the other is not" lacks 'seldom\.cold' nm program
check "the program runs" ./program
