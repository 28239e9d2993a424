// step-branches OUTPUT PROGRAM [ARGUMENT...]
//
// Stands in for a processor with branch records. From where PROGRAM raises SIGTRAP, steps through
// it and writes all its taken branches as a perf.data. Each stack begins with the entry that the
// one before ended with, so every range is there exactly once. Exits with 77 if it may not trace.
#include <Zydis/Zydis.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "perf-writer.h"

enum { DEPTH = 32, UNSUPPORTED = 77 };

static void write_mappings(FILE *out, pid_t pid) {
  char line[4200];
  snprintf(line, sizeof line, "/proc/%d/maps", pid);
  FILE *maps = fopen(line, "r");
  while (maps && fgets(line, sizeof line, maps)) {
    line[strcspn(line, "\n")] = '\0';
    char *at, *path = strchr(line, '/');
    uint64_t start = strtoull(line, &at, 16), end = strtoull(at + 1, &at, 16);
    if (path && at[3] == 'x')
      perf_map(out, perf_at(pid, 1), start, end - start, strtoull(at + 6, NULL, 16), path);
  }
  if (maps)
    fclose(maps);
}

static uint64_t current_address(pid_t pid) {
  return (uint64_t)ptrace(PTRACE_PEEKUSER, pid, offsetof(struct user, regs.rip), NULL);
}

static uint64_t address_after(pid_t pid, uint64_t address) {
  const long code[] = {ptrace(PTRACE_PEEKTEXT, pid, address, NULL),
                       ptrace(PTRACE_PEEKTEXT, pid, address + 8, NULL)};
  ZydisDecoder decoder;
  ZydisDecodedInstruction instruction = {0};
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecoderDecodeInstruction(&decoder, NULL, code, sizeof code, &instruction);
  return address + instruction.length;
}

// False once the program has ended.
static int resume(pid_t pid, enum __ptrace_request how, int *status) {
  return !ptrace(how, pid, NULL, NULL) && waitpid(pid, status, 0) == pid && WIFSTOPPED(*status);
}

static int step_to_end(FILE *out, pid_t pid) {
  struct perf_branch stack[DEPTH];
  size_t newest = DEPTH;
  int status = -1;
  uint64_t time = 1, from = current_address(pid), next = address_after(pid, from);
  while (resume(pid, PTRACE_SINGLESTEP, &status)) {
    uint64_t to = current_address(pid);
    // A string instruction stops after each round.
    if (to != next && to != from)
      stack[--newest] = (struct perf_branch){from, to, 0};
    if (!newest) {
      perf_sample(out, perf_at(pid, ++time), to, stack, DEPTH);
      stack[newest = DEPTH - 1] = stack[0];
    }
    from = to;
    next = address_after(pid, from);
  }
  perf_sample(out, perf_at(pid, ++time), from, stack + newest, DEPTH - newest);
  return status;
}

int main(int argc, char **argv) {
  FILE *out = argc > 2 ? fopen(argv[1], "we") : NULL;
  if (!out)
    return 2;
  pid_t pid = fork();
  if (!pid)
    _exit(ptrace(PTRACE_TRACEME, 0, NULL, NULL) ? UNSUPPORTED : execv(argv[2], argv + 2));
  int status;
  if (waitpid(pid, &status, 0) != pid || !WIFSTOPPED(status))
    return WEXITSTATUS(status);
  if (!resume(pid, PTRACE_CONT, &status))
    return 1;
  perf_begin(out);
  perf_event(out, perf_attribute(PERF_TYPE_HARDWARE, 0, PERF_SAMPLE_BRANCH_ANY), 0);
  write_mappings(out, pid);
  return step_to_end(out, pid) || fclose(out);
}
