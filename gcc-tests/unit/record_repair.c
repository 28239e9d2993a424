// Mending system calls. A recording seldom stops a thread at just these points, so here it is done
// on purpose.
#include "check.h"

#ifdef __x86_64__

#include <signal.h>
#include <sys/epoll.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collect/live/repair.h"
#include "collect/live/x86.h"

static void do_nothing(int signal) {
  (void)signal;
}

static long wait_for_input(int fd) {
  int poller = epoll_create1(0);
  epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN});
  return syscall(SYS_epoll_wait, poller, &(struct epoll_event){0}, 1, -1);
}

static long ask_to_be_traced(int fd) {
  (void)fd;
  return ptrace(PTRACE_TRACEME, 0, 0, 0);
}

// Leaves the child as a stop does that comes just when it enters `call`.
static void stop_in(pid_t child, uint64_t call, struct user_regs_struct *registers) {
  waitpid(child, NULL, WUNTRACED);
  CHECK(!ptrace(PTRACE_SEIZE, child, 0, PTRACE_O_TRACESYSGOOD));
  kill(child, SIGCONT);
  while (waitpid(child, NULL, 0) == child && !ptrace(PTRACE_GETREGS, child, 0, registers) &&
         registers->orig_rax != call)
    ptrace(PTRACE_SYSCALL, child, 0, 0);
  ptrace(PTRACE_INTERRUPT, child, 0, 0);
  ptrace(PTRACE_CONT, child, 0, 0);
  waitpid(child, NULL, 0);
  CHECK(!ptrace(PTRACE_GETREGS, child, 0, registers));
}

// The errno with which `act` fails in a child that is stopped in `call`, or 0.
static int outcome(long (*act)(int fd), uint64_t call, bool repairs, int sent) {
  int ends[2], status = 0;
  CHECK(!pipe(ends));
  pid_t child = fork();
  if (!child) {
    signal(SIGUSR1, do_nothing);
    raise(SIGSTOP);
    _exit(act(ends[0]) < 0 ? errno : 0);
  }
  struct user_regs_struct registers = {0};
  stop_in(child, call, &registers);
  if (repairs)
    CHECK(!sprof_repair(child, &registers));
  kill(child, sent);
  CHECK(write(ends[1], "", 1) == 1);
  ptrace(PTRACE_DETACH, child, 0, 0);
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
  close(ends[0]);
  close(ends[1]);
  return WEXITSTATUS(status);
}

static void a_broken_wait_is_restarted(void) {
  CHECK_EQUAL(outcome(wait_for_input, SYS_epoll_wait, false, 0), EINTR);
  CHECK_EQUAL(outcome(wait_for_input, SYS_epoll_wait, true, 0), 0);
}

static void a_real_signal_still_interrupts(void) {
  CHECK_EQUAL(outcome(wait_for_input, SYS_epoll_wait, true, SIGUSR1), EINTR);
}

static void a_debuggers_child_asks_again(void) {
  CHECK_EQUAL(outcome(ask_to_be_traced, SYS_ptrace, false, 0), EPERM);
  CHECK_EQUAL(outcome(ask_to_be_traced, SYS_ptrace, true, 0), 0);
}

int main(void) {
  RUN(a_broken_wait_is_restarted);
  RUN(a_real_signal_still_interrupts);
  RUN(a_debuggers_child_asks_again);
}

#else

int main(void) {
  puts("UNSUPPORTED: needs x86-64");
}

#endif
