#include "registers.h"

#include <asm/perf_regs.h>
#include <cpuid.h>
#include <elf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <threads.h>

#define RFLAGS_DIRECTION (1 << 10)
#define RFLAGS_OVERFLOW (1 << 11)
#define X87_DEFAULT_CONTROL 0x37f
#define XSAVE_HEADER 512
#define XSAVE_SIZE 4096 // holds all the components below

// Results by which the kernel restarts a call on the way out; its headers for programs lack them.
enum { ERESTARTSYS = 512, ERESTART_RESTARTBLOCK = 516 };

_Static_assert(sizeof(struct cpu) <= SPROF_REGISTERS_SIZE, "the registers fit");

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

static void locate_components(void) {
  unsigned unused_c, unused_d;
  for (unsigned i = YMM_UPPER; i < COMPONENTS; i++)
    __get_cpuid_count(0xd, i, &components[i].size, &components[i].offset, &unused_c, &unused_d);
}

struct xsave {
  const uint8_t *bytes;
  size_t size;
  uint64_t present; // a bit for each component
};

// XSAVE has one tag bit for each register. FRSTOR wants two, but only tells empty from full.
static void copy_x87(struct x87 *x87, const struct user_fpregs_struct *legacy) {
  *x87 = (struct x87){.control = legacy->cwd, .status = legacy->swd};
  for (size_t i = 0; i < 8; i++) {
    x87->tags |= legacy->ftw >> i & 1 ? 0 : 3u << 2 * i;
    memcpy(x87->stack[i], &legacy->st_space[4 * i], sizeof x87->stack[i]);
  }
}

// NULL if the component is absent, or in its initial state of all zeros.
static const uint8_t *find_component(struct xsave xsave, enum component which) {
  size_t size = components[which].size, offset = components[which].offset;
  return xsave.present >> which & 1 && size && offset + size <= xsave.size ? xsave.bytes + offset
                                                                           : NULL;
}

static inline void copy_lanes(uint8_t (*vectors)[VECTOR_SIZE], size_t offset, size_t size,
                              const uint8_t *lanes) {
  for (size_t i = 0; lanes && i < 16; i++)
    memcpy(vectors[i] + offset, lanes + i * size, size);
}

static void copy_extended(struct cpu *cpu, struct xsave xsave) {
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, locate_components);
  struct user_fpregs_struct legacy;
  memcpy(&legacy, xsave.bytes, sizeof legacy);
  xsave.present = 1 << X87_STATE | 1 << SSE_STATE;
  if (xsave.size >= XSAVE_HEADER + sizeof xsave.present)
    memcpy(&xsave.present, xsave.bytes + XSAVE_HEADER, sizeof xsave.present);

  cpu->mxcsr = legacy.mxcsr;
  if (xsave.present >> X87_STATE & 1)
    copy_x87(&cpu->x87, &legacy);
  if (xsave.present >> SSE_STATE & 1)
    copy_lanes(cpu->vectors, 0, 16, (const uint8_t *)legacy.xmm_space);
  copy_lanes(cpu->vectors, 16, 16, find_component(xsave, YMM_UPPER));
  copy_lanes(cpu->vectors, 32, 32, find_component(xsave, ZMM_UPPER));
  copy_lanes(cpu->vectors + 16, 0, VECTOR_SIZE, find_component(xsave, ZMM_EXTRA));
  const uint8_t *masks = find_component(xsave, MASK_STATE);
  if (masks)
    memcpy(cpu->masks, masks, sizeof cpu->masks);
}

bool sprof_registers_set(struct sprof_registers *registers, const struct user_regs_struct *general,
                         const void *xsave, size_t xsave_size) {
  const struct user_regs_struct *r = general;
  struct cpu cpu = {.registers = {r->rax, r->rcx, r->rdx, r->rbx, r->rsp, r->rbp, r->rsi, r->rdi,
                                  r->r8, r->r9, r->r10, r->r11, r->r12, r->r13, r->r14,
                                  r->r15, [FS_BASE] = r->fs_base, [GS_BASE] = r->gs_base},
                    .x87 = {.control = X87_DEFAULT_CONTROL, .tags = UINT16_MAX},
                    .mxcsr = MXCSR_MASKS,
                    .flags = flags_from_byte(r->eflags, r->eflags & RFLAGS_OVERFLOW),
                    .backwards = !!(r->eflags & RFLAGS_DIRECTION)};
  bool is_whole = xsave_size >= sizeof(struct user_fpregs_struct);
  memset(cpu.known, ALL_KNOWN, is_whole ? RESOURCE_COUNT : X87);
  if (is_whole)
    copy_extended(&cpu, (struct xsave){.bytes = xsave, .size = xsave_size});
  memcpy(registers->contents, &cpu, sizeof cpu);
  registers->instruction_pointer = r->rip;
  registers->stack_pointer = r->rsp;
  return r->cs == CODE_SEGMENT_64;
}

void sprof_registers_get(const struct sprof_registers *registers, struct cpu *ret) {
  memcpy(ret, registers->contents, sizeof *ret);
}

uint64_t sprof_registers_sample_mask(void) {
  return ((1 << (PERF_REG_X86_CS + 1)) - 1) | 0xff << PERF_REG_X86_R8;
}

bool sprof_registers_from_sample(const uint64_t *words, struct sprof_registers *ret) {
  if (*words++ != PERF_SAMPLE_REGS_ABI_64)
    return false;
  struct user_regs_struct r = {.fs_base = UNKNOWN_BASE, .gs_base = UNKNOWN_BASE};
  // In the order of the mask's bits.
  unsigned long long *slots[] = {&r.rax, &r.rbx, &r.rcx,    &r.rdx, &r.rsi, &r.rdi, &r.rbp,
                                 &r.rsp, &r.rip, &r.eflags, &r.cs,  &r.r8,  &r.r9,  &r.r10,
                                 &r.r11, &r.r12, &r.r13,    &r.r14, &r.r15};
  for (size_t i = 0; i < sizeof slots / sizeof *slots; i++)
    *slots[i] = words[i];
  return sprof_registers_set(ret, &r, NULL, 0);
}

// Whether the thread will go on from just these registers. Interrupts and faults leave a negative
// number in orig_rax.
static bool is_settled(const struct user_regs_struct *general) {
  long long error = -(long long)general->rax;
  bool restarts = error == EINTR || (error >= ERESTARTSYS && error <= ERESTART_RESTARTBLOCK);
  return (long long)general->orig_rax < 0 || !restarts;
}

// A processor without XSAVE has only the older set.
bool sprof_registers_from_stop(pid_t tid, struct sprof_registers *ret) {
  struct user_regs_struct general;
  uint8_t xsave[XSAVE_SIZE];
  struct iovec area = {xsave, sizeof xsave};
  return !ptrace(PTRACE_GETREGS, tid, 0, &general) && is_settled(&general) &&
         (!ptrace(PTRACE_GETREGSET, tid, NT_X86_XSTATE, &area) ||
          !ptrace(PTRACE_GETREGSET, tid, NT_PRFPREG, &area)) &&
         sprof_registers_set(ret, &general, xsave, area.iov_len);
}

unsigned sprof_breakpoint_length(void) {
  return sizeof(long);
}
