// Each loop runs once, in this process or in a child, around every way of starting one.
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;
volatile int sink;

#define LOOP(name, rounds)                                                                         \
  __attribute__((noinline)) void name(void) {                                                      \
    sink++;                                                                                        \
  }                                                                                                \
  static void run_##name(void) {                                                                   \
    for (int i = 0; i < (rounds); i++)                                                             \
      name();                                                                                      \
  }

LOOP(before_fork, 100)
LOOP(in_child, 200)
LOOP(before_spawn, 300)
LOOP(before_exec, 400)
LOOP(after_exec, 500)

int main(int argc, char **argv) {
  char *again[] = {argv[0], "again", NULL};
  if (argc > 1) {
    run_after_exec();
    printf("out %c\n", getchar());
    fputs("error\n", stderr);
    return 3;
  }
  run_before_fork();
  if (!fork()) {
    run_in_child();
    _exit(0);
  }
  wait(NULL);
  run_before_spawn();
  pid_t child;
  posix_spawn(&child, argv[0], NULL, NULL, again, environ);
  wait(NULL);
  run_before_exec();
  if (chdir("/"))
    abort();
  execv(argv[0], again);
}
