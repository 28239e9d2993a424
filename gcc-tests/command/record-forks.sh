# shellcheck shell=bash
# A parent that works for less than a period between its forks is still sampled.
# shellcheck source=gcc-tests/lib/record.sh
source "$SPROF_SOURCE/gcc-tests/lib/record.sh"
if ! allows_perf; then
  unsupported "needs perf events"
  exit 0
fi

cat >parent.c <<'END'
#include <sys/wait.h>
#include <unistd.h>
volatile unsigned sink;
__attribute__((noipa)) void between_forks(void) {
  for (int i = 0; i < 40000; i++)
    sink += i;
}
int main(int argc, char **argv) {
  // With an argument, the parent is itself a child.
  if (argc > 1 && fork())
    return wait(0) < 0;
  for (int i = 0; i < 3000; i++) {
    between_forks();
    if (!fork())
      _exit(0);
    wait(0);
  }
}
END
"$GCC" -O2 -fplugin="$SPROF_BUILD/sprof.so" parent.c -o parent
# On one processor, each child follows its parent at once.
cpu=$(grep -Po 'Cpus_allowed_list:\s*\K\d+' /proc/self/status)
check "the parent has samples" records between_forks taskset -c "$cpu" ./parent
check "also one that has inherited its events" records between_forks taskset -c "$cpu" ./parent child
