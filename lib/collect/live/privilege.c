#include "privilege.h"

#ifdef __x86_64__

#include <elf.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <limits.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "support/file.h"
#include "system.h"
#include "x86.h"

enum { EFFECTIVE = 1, WORD = 8 };

static bool lost_privileges(pid_t pid, const struct stat *program) {
  if (program->st_mode & S_ISUID && sprof_proc_status(pid, "Uid", EFFECTIVE, 10) != program->st_uid)
    return true;
  if (program->st_mode & S_ISGID && sprof_proc_status(pid, "Gid", EFFECTIVE, 10) != program->st_gid)
    return true;
  return getxattr(PROC_PATH("%d/exe", pid), "security.capability", NULL, 0) > 0 &&
         !sprof_proc_status(pid, "CapPrm", 0, 16);
}

static uint64_t word_at(pid_t pid, uint64_t address) {
  uint64_t word;
  return sprof_peek(pid, address, &word, sizeof word) ? word : 0;
}

// Where the new stack holds the name that exec was given. It follows the environment.
static uint64_t find_name(pid_t pid, uint64_t environment) {
  uint64_t at = environment, type;
  while (word_at(pid, at))
    at += WORD;
  for (at += WORD; (type = word_at(pid, at)) != AT_NULL; at += 2 * WORD)
    if (type == AT_EXECFN)
      return word_at(pid, at + WORD);
  return 0;
}

// It does not if it was a script's, or a descriptor's that exec has closed.
static bool names_program(pid_t pid, uint64_t address, const struct stat *program) {
  char name[PATH_MAX] = "";
  for (size_t i = 0; i + 1 < sizeof name && sprof_peek(pid, address + i, name + i, 1) && name[i];)
    i++;
  SPROF_AUTO char *path =
      sprof_asprintf("/proc/%d/%s/%s", pid, *name == '/' ? "root" : "cwd", name);
  return sprof_path_names(path, program);
}

void sprof_restore_privileges(pid_t pid, struct user_regs_struct registers) {
  struct stat program;
  if (registers.cs != CODE_SEGMENT_64 || stat(PROC_PATH("%d/exe", pid), &program) ||
      !lost_privileges(pid, &program))
    return;

  // This goes into a private copy of the entry point's page, which the exec then discards.
  static const struct {
    uint8_t code[3 * WORD];
    char any_program[2 * WORD];
  } stub = {{0xb8, SYS_execve, 0, 0, 0,     // mov $SYS_execve, %eax
             0x0f, 0x05,                    // syscall
             0xbf, 126, 0, 0, 0,            // mov $126, %edi
             0xb8, SYS_exit_group, 0, 0, 0, // mov $SYS_exit_group, %eax
             0x0f, 0x05},                   // syscall
            "/proc/self/exe"};
  registers.rip &= PAGE_MASK;
  for (size_t i = 0; i < sizeof stub; i += WORD) {
    long word;
    memcpy(&word, (const char *)&stub + i, WORD);
    if (ptrace(PTRACE_POKETEXT, pid, registers.rip + i, word))
      return;
  }
  registers.rsi = registers.rsp + WORD;
  registers.rdx = registers.rsi + (word_at(pid, registers.rsp) + 1) * WORD;
  registers.rdi = find_name(pid, registers.rdx);
  if (!names_program(pid, registers.rdi, &program))
    registers.rdi = registers.rip + sizeof stub.code;
  ptrace(PTRACE_SETREGS, pid, 0, &registers);
}

#endif
