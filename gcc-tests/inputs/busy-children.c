// Spends a twentieth of a second in each of three places: here, in a fork, and after an exec.
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

volatile unsigned sink;

static inline __attribute__((always_inline)) void spin(void) {
  for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)
    for (int i = 0; i < 1000000; i++)
      sink += i;
}

__attribute__((noipa)) void in_parent(void) {
  spin();
}

__attribute__((noipa)) void in_fork(void) {
  spin();
}

__attribute__((noipa)) void in_exec(void) {
  spin();
}

int main(int argc, char **argv) {
  if (argc > 1) {
    in_exec();
  } else if (fork()) {
    in_parent();
    wait(0);
  } else {
    in_fork();
    execl(argv[0], argv[0], "again", (char *)0);
  }
}
