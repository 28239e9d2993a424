// deny WHAT... -- COMMAND...: runs the command with those system calls refused, as a container
// would. "xsave" stands for a processor without that instruction, and "recorder_affinity" for a
// set of processors that only the program may use.
#include <elf.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "work.h"

// The call fails if the bits of `mask` in that argument have this value.
static const struct denial {
  const char *name;
  unsigned call, error, argument, mask, value;
} denials[] = {
    {"ptrace", SYS_ptrace, EPERM, 0, 0, 0},
    {"perf_event_open", SYS_perf_event_open, EPERM, 0, 0, 0},
    {"process_vm_readv", SYS_process_vm_readv, EPERM, 0, 0, 0},
    {"recorder_affinity", SYS_sched_setaffinity, EINVAL, 1, ~127U, 0}, // its sets are small
    {"xsave", SYS_ptrace, ENODEV, 2, ~0U, NT_X86_XSTATE},
    {0}};

static void deny(const struct denial *denial) {
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, denial->call, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
               offsetof(struct seccomp_data, args) + 8 * denial->argument),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, denial->mask),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, denial->value, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | denial->error),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
  // Root can do without giving up set-user-ID programs.
  REQUIRE(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) ||
          (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
           !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program)));
}

int main(int argc, char **argv) {
  int i = 1;
  for (; i < argc && strcmp(argv[i], "--") != 0; i++) {
    const struct denial *denial = denials;
    while (denial->name && strcmp(denial->name, argv[i]) != 0)
      denial++;
    REQUIRE(denial->name);
    deny(denial);
  }
  REQUIRE(i + 1 < argc && !execvp(argv[i + 1], argv + i + 1));
}
