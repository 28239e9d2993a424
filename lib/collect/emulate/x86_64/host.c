#include "host.h"

#include <signal.h>
#include <threads.h>
#include <ucontext.h>

static struct sigaction earlier_actions[NSIG];
static thread_local const uint8_t *running_stubs;
static thread_local uint32_t own_mxcsr;

static void on_fault(int number, siginfo_t *info, void *context) {
  greg_t *rip = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  bool is_fault = info->si_code > 0;
  if (is_fault && running_stubs && (uintptr_t)*rip - (uintptr_t)running_stubs < STUB_CODE_SIZE) {
    *rip = (greg_t)running_stubs;
    return;
  }
  // Not ours. A fault comes again by itself.
  sigaction(number, &earlier_actions[number], NULL);
  if (!is_fault)
    (void)raise(number);
}

static void prepare_once(void) {
  static const int faults[] = {SIGILL, SIGFPE, SIGSEGV, SIGBUS};
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
    sigaction(faults[i], &action, &earlier_actions[faults[i]]);
}

void sprof_host_prepare(void) {
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, prepare_once);
}

bool sprof_host_has_avx512(void) {
  return __builtin_cpu_supports("avx512f");
}

uint32_t sprof_host_get_mxcsr(const struct cpu *cpu) {
  return (__builtin_ia32_stmxcsr() & ~MXCSR_MASKS) | (cpu->mxcsr & MXCSR_MASKS);
}

void sprof_host_set_mxcsr(struct cpu *cpu, uint32_t mxcsr) {
  cpu->mxcsr = mxcsr;
  __builtin_ia32_ldmxcsr((uint16_t)mxcsr | MXCSR_MASKS);
}

void sprof_host_enter(struct stubs *stubs) {
  running_stubs = stubs->code;
  own_mxcsr = __builtin_ia32_stmxcsr();
  sprof_host_set_mxcsr(stubs->cpu, stubs->cpu->mxcsr);
}

void sprof_host_leave(struct stubs *stubs) {
  stubs->cpu->mxcsr = sprof_host_get_mxcsr(stubs->cpu);
  __builtin_ia32_ldmxcsr(own_mxcsr);
  running_stubs = NULL;
}
