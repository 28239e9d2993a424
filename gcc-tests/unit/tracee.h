// A child to single-step, as the judge of what running ahead predicts.
#ifndef SPROF_TESTS_TRACEE_H
#define SPROF_TESTS_TRACEE_H

#include <elf.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "collect/emulate/x86_64/engine.h"
#include "collect/emulate/x86_64/host.h"

struct tracee {
  pid_t pid;
  struct sprof_thread_state state;
  _Alignas(64) uint8_t xsave[16384];
};

// The child stops before it calls `work`. False if tracing is forbidden.
static inline bool tracee_start(struct tracee *tracee, void (*work)(void)) {
  tracee->pid = fork();
  if (!tracee->pid) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!ptrace(PTRACE_TRACEME, 0, NULL, NULL) && !raise(SIGSTOP))
      work();
    _exit(0);
  }
  int status = 0;
  return tracee->pid > 0 && waitpid(tracee->pid, &status, 0) > 0 && WIFSTOPPED(status);
}

static inline void tracee_end(struct tracee *tracee) {
  if (tracee->pid > 0 && !kill(tracee->pid, SIGKILL))
    waitpid(tracee->pid, NULL, 0);
}

// The signal that the child stopped with, or 0 if it has ended.
static inline int tracee_step(struct tracee *tracee) {
  int status = 0;
  ptrace(PTRACE_SINGLESTEP, tracee->pid, NULL, NULL);
  waitpid(tracee->pid, &status, 0);
  if (!WIFSTOPPED(status)) {
    tracee->pid = 0;
    return 0;
  }
  ptrace(PTRACE_GETREGS, tracee->pid, NULL, &tracee->state.registers);
  return WSTOPSIG(status);
}

static inline void tracee_get_state(struct tracee *tracee) {
  struct iovec area = {tracee->xsave, sizeof tracee->xsave};
  CHECK(!ptrace(PTRACE_GETREGS, tracee->pid, NULL, &tracee->state.registers));
  CHECK(!ptrace(PTRACE_GETREGSET, tracee->pid, NT_X86_XSTATE, &area));
  tracee->state.xsave = tracee->xsave;
  tracee->state.xsave_size = area.iov_len;
}

static inline bool tracee_read_page(void *context, uint64_t address, uint8_t *page) {
  const struct tracee *tracee = context;
  struct iovec local = {page, SPROF_PAGE_SIZE}, remote = {(void *)address, SPROF_PAGE_SIZE};
  return process_vm_readv(tracee->pid, &local, 1, &remote, 1, 0) == SPROF_PAGE_SIZE;
}

static inline struct cpu cpu_of(const struct sprof_thread_state *state) {
  struct cpu cpu;
  struct stubs holder = {.cpu = &cpu};
  sprof_host_enter(&holder, state);
  sprof_host_leave(&holder);
  return cpu;
}

static inline bool same_x87(const struct x87 *a, const struct x87 *b) {
  bool same = (uint16_t)a->control == (uint16_t)b->control && !((a->status ^ b->status) & 0xffff);
  for (unsigned i = 0; i < 8; i++) {
    unsigned tag = 2 * ((i + (a->status >> 11)) % 8);
    bool empty = (a->tags >> tag & 3) == 3;
    same &= empty == ((b->tags >> tag & 3) == 3);
    same &= empty || !memcmp(a->stack[i], b->stack[i], sizeof a->stack[i]);
  }
  return same;
}

// Whether the engine's registers and memory are now the child's. Looks only at the flags named.
static inline bool tracee_agrees(struct tracee *tracee, const struct machine *machine,
                                 unsigned flags) {
  tracee_get_state(tracee);
  const struct cpu real = cpu_of(&tracee->state), *ours = machine->cpu;
  bool same = CHECK_EQUAL(machine->trace.next_address, tracee->state.registers.rip);
  for (size_t i = 0; i < ZERO; i++)
    same &= CHECK_EQUAL(ours->registers[i], real.registers[i]);
  same &= CHECK_EQUAL(ours->flags & flags, real.flags & flags);
  same &= CHECK_EQUAL(ours->backwards, real.backwards);
  same &= CHECK_EQUAL(ours->mxcsr, real.mxcsr);
  same &= CHECK(!memcmp(ours->vectors, real.vectors, sizeof real.vectors));
  same &= CHECK(!memcmp(ours->masks, real.masks, sizeof real.masks));
  same &= CHECK(same_x87(&ours->x87, &real.x87));
  return same;
}

#endif
