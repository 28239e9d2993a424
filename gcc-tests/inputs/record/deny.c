// deny CALL... -- COMMAND...: runs the command with those system calls refused, as a container
// would.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "work.h"

static void deny(unsigned call) {
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
  REQUIRE(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

int main(int argc, char **argv) {
  REQUIRE(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  int i = 1;
  for (; i < argc && strcmp(argv[i], "--") != 0; i++) {
    if (!strcmp(argv[i], "ptrace"))
      deny(SYS_ptrace);
    else if (!strcmp(argv[i], "process_vm_readv"))
      deny(SYS_process_vm_readv);
    else if (!strcmp(argv[i], "perf_event_open"))
      deny(SYS_perf_event_open);
    else
      REQUIRE(!"a known call");
  }
  REQUIRE(i + 1 < argc && !execvp(argv[i + 1], argv + i + 1));
}
