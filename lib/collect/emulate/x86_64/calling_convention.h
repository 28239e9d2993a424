// Finds calls among a burst's jumps, and their arguments and results in registers.
#ifndef SPROF_COLLECT_EMULATE_X86_64_CALLING_CONVENTION_H
#define SPROF_COLLECT_EMULATE_X86_64_CALLING_CONVENTION_H

#include <string.h>

#include "collect/emulate/library_calls.h"
#include "cpu.h"
#include "profile/note.h"

static inline uint64_t number_argument(const struct cpu *cpu, size_t index) {
  uint64_t bits = 0;
  size_t known = cpu->known[FIRST_VECTOR + index];
  memcpy(&bits, cpu->vectors[index], sizeof bits);
  return known >= sizeof(double) ? bits : known >= sizeof(float) ? (uint32_t)bits : 0;
}

// Which of these registers hold parameters, only the block map of the function at `entry` knows.
static inline void observe_entry(struct thinning *entries, const struct cpu *cpu, uint64_t entry,
                                 struct sprof_burst *burst) {
  static const uint8_t order[SPROF_ARGUMENT_REGISTERS] = {RDI, RSI, RDX, RCX, R8, R9};
  uint32_t weight = thinning_choose(entries);
  for (unsigned slot = 0; weight && slot < SPROF_ARGUMENT_REGISTERS; slot++)
    sprof_push(&burst->observations,
               (struct sprof_observation){
                   entry, sprof_register_note(slot, (uint32_t)cpu->registers[order[slot]]),
                   SPROF_NOTE_REGISTER, weight});
}

// A stub has nothing but a jump and an endbr64.
static inline bool is_stub(const struct sprof_run *run, const struct sprof_burst *burst) {
  enum { ENDBR_SIZE = 4 };
  return run->last - run->begin <= ENDBR_SIZE && run->end == SPROF_RUN_JUMP &&
         run > burst->runs.items && run[-1].end != SPROF_RUN_RETURN;
}

// For an indirect jump, call or return, which has ended `run` and leads to `next`. A library
// function is far from its caller, or reached by a stub.
static inline void observe_indirect_jump(struct library_calls *calls, const struct cpu *cpu,
                                         const struct sprof_run *run, uint64_t next,
                                         struct pages *pages, struct sprof_burst *burst) {
  enum { FAR = 1 << 20 };
  const uint64_t *r = cpu->registers;
  if (run->end == SPROF_RUN_RETURN) {
    if (r[RSP] == calls->pending.stack_pointer && r[RSP])
      sprof_library_call_leave(calls, r[RAX], pages, burst);
    return;
  }
  bool is_by_stub = is_stub(run, burst), is_far = next - run->last + FAR > 2 * (uint64_t)FAR;
  uint32_t weight = is_by_stub || is_far ? thinning_choose(&calls->thinning) : 0;
  if (weight)
    sprof_library_call_enter(
        calls,
        &(struct library_call){(run - is_by_stub)->last,
                               r[RSP] + sizeof *r,
                               {r[RDI], r[RSI], r[RDX]},
                               {number_argument(cpu, 0), number_argument(cpu, 1)},
                               weight},
        burst);
}

#endif
