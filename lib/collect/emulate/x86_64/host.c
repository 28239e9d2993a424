#include "host.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <signal.h>
#include <string.h>
#include <threads.h>
#include <ucontext.h>

#define USER_64_BIT_SEGMENT 0x33
#define RFLAGS_DIRECTION (1 << 10)
#define RFLAGS_OVERFLOW (1 << 11)
#define MXCSR_MASKS 0x1f80u
#define X87_DEFAULT_CONTROL 0x37f
#define XSAVE_HEADER 512

enum component {
  X87_STATE,
  SSE_STATE,
  YMM_UPPER,
  MASK_STATE = 5,
  ZMM_UPPER,
  ZMM_EXTRA,
  COMPONENTS
};

// Where each is in an XSAVE area. Read once, because CPUID traps in a virtual machine.
static struct { unsigned offset, size; } components[COMPONENTS];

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
  unsigned unused_c, unused_d;
  for (unsigned i = YMM_UPPER; i < COMPONENTS; i++)
    __get_cpuid_count(0xd, i, &components[i].size, &components[i].offset, &unused_c, &unused_d);

  static const int faults[] = {SIGILL, SIGFPE, SIGSEGV, SIGBUS};
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
    sigaction(faults[i], &action, &earlier_actions[faults[i]]);
}

struct sprof_error *sprof_host_prepare(void) {
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, prepare_once);
  return NULL;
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

// XSAVE has one tag bit for each register. FRSTOR wants two, but only tells empty from full.
static void copy_x87(struct x87 *x87, const struct user_fpregs_struct *legacy) {
  *x87 = (struct x87){.control = legacy->cwd, .status = legacy->swd};
  for (size_t i = 0; i < 8; i++) {
    x87->tags |= legacy->ftw >> i & 1 ? 0 : 3u << 2 * i;
    memcpy(x87->stack[i], &legacy->st_space[4 * i], sizeof x87->stack[i]);
  }
}

// NULL if the component is absent, or in its initial state of all zeros.
static const uint8_t *find_component(const struct sprof_thread_state *state, uint64_t present,
                                     enum component which) {
  size_t size = components[which].size, offset = components[which].offset;
  return present >> which & 1 && size && offset + size <= state->xsave_size
             ? (const uint8_t *)state->xsave + offset
             : NULL;
}

static inline void copy_lanes(uint8_t (*vectors)[VECTOR_SIZE], size_t offset, size_t size,
                              const uint8_t *lanes) {
  for (size_t i = 0; lanes && i < 16; i++)
    memcpy(vectors[i] + offset, lanes + i * size, size);
}

static void copy_extended(struct cpu *cpu, const struct sprof_thread_state *state) {
  struct user_fpregs_struct legacy = {.cwd = X87_DEFAULT_CONTROL, .mxcsr = MXCSR_MASKS};
  uint64_t present = 1 << X87_STATE | 1 << SSE_STATE;
  copy_x87(&cpu->x87, &legacy);
  if (state->xsave_size >= sizeof legacy)
    memcpy(&legacy, state->xsave, sizeof legacy);
  if (state->xsave_size >= XSAVE_HEADER + sizeof present)
    memcpy(&present, (const uint8_t *)state->xsave + XSAVE_HEADER, sizeof present);

  sprof_host_set_mxcsr(cpu, legacy.mxcsr);
  if (present >> X87_STATE & 1)
    copy_x87(&cpu->x87, &legacy);
  if (present >> SSE_STATE & 1)
    copy_lanes(cpu->vectors, 0, 16, (const uint8_t *)legacy.xmm_space);
  copy_lanes(cpu->vectors, 16, 16, find_component(state, present, YMM_UPPER));
  copy_lanes(cpu->vectors, 32, 32, find_component(state, present, ZMM_UPPER));
  copy_lanes(cpu->vectors + 16, 0, VECTOR_SIZE, find_component(state, present, ZMM_EXTRA));
  const uint8_t *masks = find_component(state, present, MASK_STATE);
  if (masks)
    memcpy(cpu->masks, masks, sizeof cpu->masks);
}

uint64_t sprof_host_enter(struct stubs *stubs, const struct sprof_thread_state *state) {
  const struct user_regs_struct *r = &state->registers;
  *stubs->cpu =
      (struct cpu){.registers = {r->rax, r->rcx, r->rdx, r->rbx, r->rsp, r->rbp, r->rsi, r->rdi,
                                 r->r8, r->r9, r->r10, r->r11, r->r12, r->r13, r->r14,
                                 r->r15, [FS_BASE] = r->fs_base, [GS_BASE] = r->gs_base},
                   .flags = flags_from_byte(r->eflags, r->eflags & RFLAGS_OVERFLOW),
                   .backwards = !!(r->eflags & RFLAGS_DIRECTION)};
  running_stubs = stubs->code;
  own_mxcsr = __builtin_ia32_stmxcsr();
  copy_extended(stubs->cpu, state);
  return r->cs == USER_64_BIT_SEGMENT ? r->rip : 0;
}

void sprof_host_leave(struct stubs *stubs) {
  stubs->cpu->mxcsr = sprof_host_get_mxcsr(stubs->cpu);
  __builtin_ia32_ldmxcsr(own_mxcsr);
  running_stubs = NULL;
}

#else

struct sprof_error *sprof_host_prepare(void) {
  return sprof_error_create("running ahead needs an x86-64 processor");
}

// Without an engine, nothing calls the rest.
#pragma GCC diagnostic ignored "-Wunused-parameter"

bool sprof_host_has_avx512(void) {
  __builtin_trap();
}

uint64_t sprof_host_enter(struct stubs *stubs, const struct sprof_thread_state *state) {
  __builtin_trap();
}

void sprof_host_leave(struct stubs *stubs) {
  __builtin_trap();
}

uint32_t sprof_host_get_mxcsr(const struct cpu *cpu) {
  __builtin_trap();
}

void sprof_host_set_mxcsr(struct cpu *cpu, uint32_t mxcsr) {
  __builtin_trap();
}

#endif
