// A made-up thread that tries to reach the recorder: its registers and all its memory hold the
// address of a bait in this process.
#ifndef SPROF_TESTS_IMPOSTOR_H
#define SPROF_TESTS_IMPOSTOR_H

#include <string.h>
#include <sys/syscall.h>

#include "collect/emulate/burst.h"

#define IMPOSTOR_CODE UINT64_C(0x10000)
#define IMPOSTOR_HOLE UINT64_C(0x20000) // the one page that cannot be read
#define BAIT_WORDS 2048

struct impostor {
  const uint8_t *code; // followed by INT3 to the end of its page
  size_t size;
  struct sprof_thread_state state;
};

static _Alignas(64) volatile uint64_t bait[BAIT_WORDS];

static inline uint64_t bait_address(void) {
  return (uintptr_t)&bait[BAIT_WORDS / 2];
}

static inline bool impostor_read_page(void *context, uint64_t address, uint8_t *page) {
  const struct impostor *impostor = context;
  if (address == IMPOSTOR_CODE) {
    memset(page, 0xcc, SPROF_PAGE_SIZE);
    memcpy(page, impostor->code,
           impostor->size < SPROF_PAGE_SIZE ? impostor->size : SPROF_PAGE_SIZE);
    return true;
  }
  uint64_t word = bait_address();
  for (size_t i = 0; i < SPROF_PAGE_SIZE; i += sizeof word)
    memcpy(page + i, &word, sizeof word);
  return address != IMPOSTOR_HOLE;
}

// A system call would end the process, and not with status 0.
static inline struct impostor impostor_of(const void *code, size_t size) {
  struct impostor impostor = {.code = code, .size = size};
  struct user_regs_struct *r = &impostor.state.registers;
  r->rbx = r->rcx = r->rdx = r->rsi = r->rdi = r->rbp = r->rsp = r->r8 = r->r9 = r->r10 = r->r11 =
      r->r12 = r->r13 = r->r14 = r->r15 = bait_address();
  r->rdi += 8;
  r->rax = SYS_exit_group;
  r->rip = IMPOSTOR_CODE;
  r->cs = 0x33;
  return impostor;
}

static inline const struct sprof_burst *impostor_run(struct sprof_engine *engine,
                                                     struct impostor *impostor) {
  return sprof_engine_run(engine, &impostor->state,
                          (struct sprof_memory){impostor_read_page, impostor});
}

// What an instruction could leave changed in the thread that ran it.
struct own_state {
  uint64_t thread_pointer, control_flags;
  uint32_t mxcsr;
  uint16_t x87_control, x87_tags, segments[4];
};

static inline struct own_state own_state(void) {
  struct own_state state = {.mxcsr = __builtin_ia32_stmxcsr() & ~0x3fU,
                            .control_flags = __builtin_ia32_readeflags_u64() & ~0x8d5U};
  uint16_t x87[14] = {0};
  __asm__ volatile("fnstenv %0; fldenv %0; mov %%fs:0, %1; mov %%ds, %2; mov %%es, %3; "
                   "mov %%fs, %4; mov %%gs, %5"
                   : "+m"(x87), "=r"(state.thread_pointer), "=m"(state.segments[0]),
                     "=m"(state.segments[1]), "=m"(state.segments[2]), "=m"(state.segments[3]));
  state.x87_control = x87[0];
  state.x87_tags = x87[4];
  return state;
}

static inline bool is_unharmed(const struct own_state *before) {
  struct own_state now = own_state();
  uint64_t bits = 0;
  for (size_t i = 0; i < BAIT_WORDS; i++)
    bits |= bait[i];
  return !bits && !memcmp(before, &now, sizeof now);
}

// The promises that burst.h makes about a result.
static inline bool is_well_formed(const struct sprof_burst *burst, uint64_t nanoseconds) {
  bool good = nanoseconds > 0;
  sprof_foreach (run, &burst->runs)
    good &= run->begin <= run->last &&
            (run->end == SPROF_RUN_STOP) == (run + 1 == burst->runs.items + burst->runs.count);
  return good;
}

#endif
