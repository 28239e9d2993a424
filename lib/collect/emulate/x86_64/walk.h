// Follows a burst from block to block, and ends it. Only for interpreter.c, which inlines this.
#ifndef SPROF_COLLECT_EMULATE_X86_64_WALK_H
#define SPROF_COLLECT_EMULATE_X86_64_WALK_H

#include <string.h>
#include <sys/param.h>

#include "calling_convention.h"
#include "interpreter.h"
#include "profile/note.h"
#include "registers.h"
#include "waited.h"

// How far a burst has got. It never leaves sprof_interpreter_run, and so can stay in registers.
struct walk {
  struct interpreter *interpreter;
  struct clock clock;
  uint64_t address;             // of the block
  struct block *block, **guess; // the latter is for the next
  struct sprof_run *run;        // has no `last` until one of its instructions has run
};

// What the kernel's work costs the thread in user mode. A system call leaves the caches of code and
// the predictor cold.
static uint32_t time_lost_to_kernel(const struct interpreter *interpreter, bool is_at_call) {
  bool is_near_call = is_at_call || interpreter->follows_call || interpreter->has_assumed;
  const struct pipeline_costs *costs = &interpreter->pipeline.costs;
  return interpreter->pages->fault_count * costs->page_fault +
         is_near_call * interpreter->distinct_blocks * costs->cold_block +
         interpreter->follows_call * costs->system_call;
}

// A thread spins if it comes back to a block with nothing changed. Looking at the first return to
// where it was after 64, 128, 256 and so on operations finds that early and costs next to nothing.
static bool is_spinning(struct interpreter *interpreter, uint64_t address) {
  struct spin_watch *watch = &interpreter->spin_watch;
  if (address == watch->address) {
    watch->address = 0;
    if (watch->digest == interpreter->pages->digest &&
        !memcmp(&watch->cpu, interpreter->cpu, sizeof watch->cpu))
      return true;
  }
  if (interpreter->work >= watch->next_work) {
    watch->next_work = 2 * interpreter->work;
    watch->address = address;
    watch->digest = interpreter->pages->digest;
    watch->cpu = *interpreter->cpu;
  }
  return false;
}

// Looks at all limits, and decides when to do so again.
static bool may_go_on(struct interpreter *interpreter, uint64_t address, uint32_t time) {
  enum { WORK_BETWEEN_LOOKS = 512 };
  uint32_t lost = time_lost_to_kernel(interpreter, false);
  interpreter->is_whole |=
      time + lost >= interpreter->time_limit || is_spinning(interpreter, address);
  if (interpreter->is_whole || !has_work_left(interpreter))
    return false;
  interpreter->next_look.time = interpreter->time_limit - lost;
  interpreter->next_look.work =
      MIN(MIN(interpreter->work + WORK_BETWEEN_LOOKS, interpreter->spin_watch.next_work),
          interpreter->work_limit - interpreter->pages->read_count * PAGE_WORK);
  if (interpreter->watched.count == MAX_WATCHED_ACCESSES)
    interpreter->sampled = 0;
  return true;
}

HOT void prefetch(const struct block *block) {
  __builtin_prefetch(block);
  __builtin_prefetch((const void *)((uintptr_t)block + 64));
  __builtin_prefetch((const void *)((uintptr_t)block + 128));
}

// False if the burst ends here.
HOT bool enter_block(struct walk *walk, struct cpu *cpu, struct pages *pages) {
  struct interpreter *interpreter = walk->interpreter;
  uint64_t address = walk->address;
  if (RARELY(interpreter->work >= interpreter->next_look.work ||
             walk->clock.finished >= interpreter->next_look.time ||
             address == interpreter->spin_watch.address) &&
      !may_go_on(interpreter, address, later(walk->clock.now, walk->clock.finished)))
    return false;
  struct block *block = walk->block = block_at(&interpreter->blocks, pages, address, walk->guess);
  if (RARELY(!block || (interpreter->may_be_astray && !block->proven)))
    return false;
  prefetch(block->successors[0]);
  prefetch(block->successors[1]);
  interpreter->work += block->op_count;
  interpreter->distinct_blocks += block->burst != (uint8_t)pages->burst;
  block->burst = (uint8_t)pages->burst;
  cpu->registers[BLOCK_ADDRESS] = address;
  interpreter->waited = waited_load(block, address, interpreter->sampled);
  return true;
}

// Times the branch that ends the block, and notes if it is likely to be mispredicted.
HOT void time_branch(struct walk *walk, const struct op *op, enum op_kind kind,
                     enum jump_variant variant, uint64_t distance, uint32_t decided) {
  struct interpreter *interpreter = walk->interpreter;
  struct pipeline *pipeline = &interpreter->pipeline;
  struct clock *clock = &walk->clock;
  clock->now += pipeline->costs.issue;
  uint32_t resolved = later(clock->now, decided);
  pipeline_wait_for_window(pipeline, clock, interpreter->work);
  bool is_indirect = kind == OP_JUMP && variant == INDIRECT_JUMP;
  clock->now += is_indirect ? pipeline->costs.indirect_branch : 0;
  if ((kind == OP_BRANCH || is_indirect) &&
      pipeline_predict(pipeline, clock, walk->block, distance, resolved + CYCLE) && !is_indirect)
    sprof_push(
        &interpreter->burst->observations,
        (struct sprof_observation){walk->address + op->start, 0, SPROF_NOTE_MISPREDICTION, 1});
}

HOT struct block **guess_after_jump(struct blocks *blocks, struct block *block, const struct op *op,
                                    enum jump_variant variant, uint64_t next) {
  if (variant == RETURN_JUMP)
    return guess_for_return(blocks, next);
  if (variant == DIRECT_CALL || (variant == INDIRECT_JUMP && op->detail == SPROF_RUN_CALL))
    expect_return(blocks, block);
  return variant == INDIRECT_JUMP ? guess_for(blocks, next) : &block->successors[1];
}

// Follows `op`, the block's last, whose kind and variant are given so that they can be constants.
// False if the burst ends here.
HOT bool leave_block(struct walk *walk, struct cpu *cpu, const struct op *op, enum op_kind kind,
                     enum jump_variant variant, bool taken) {
  struct interpreter *interpreter = walk->interpreter;
  struct block *block = walk->block;
  uint64_t address = walk->address;
  const uint32_t *ready = interpreter->pipeline.times.ready;
  uint32_t decided = ready[kind == OP_BRANCH ? FLAGS : kind == OP_JUMP ? op->b : op->a];
  walk->run->last = address + op->start;
  bool is_proven = true;
  if (RARELY(decided >= DOUBTFUL || interpreter->may_be_astray)) {
    interpreter->may_be_astray = true;
    if (kind == OP_BRANCH && decided >= DOUBTFUL && block->proven == 1 << !taken)
      taken = !taken;
    is_proven = block->proven >> taken & 1;
    if (!is_proven && interpreter->work != block->op_count)
      return false;
  } else {
    block->proven |= !interpreter->has_assumed << taken;
  }
  uint64_t next = taken ? cpu->registers[op->b] + op->value : address + block->size;
  time_branch(walk, op, kind, variant, next - address, decided);
  if (!is_proven) {
    // The first block begins inside another, and so has no record. It is left out.
    interpreter->left_out = *walk->run;
    *walk->run = (struct sprof_run){.begin = next};
  } else if (kind == OP_JUMP || (taken && next != address + block->size)) {
    pipeline_take_branch(&interpreter->pipeline, &walk->clock, block, next - address);
    walk->run->end = kind == OP_JUMP ? op->detail : SPROF_RUN_JUMP;
    walk->run->third_argument = cpu->registers[RDX];
    if (kind == OP_JUMP && variant >= RETURN_JUMP)
      observe_indirect_jump(&interpreter->library_calls, cpu, walk->run, next, interpreter->pages,
                            interpreter->burst);
    if (kind == OP_JUMP && (variant == DIRECT_CALL ||
                            (variant == INDIRECT_JUMP && (op->detail == SPROF_RUN_CALL ||
                                                          is_stub(walk->run, interpreter->burst)))))
      observe_entry(&interpreter->entries, cpu, next, interpreter->burst);
    walk->run++;
    walk->run->begin = next;
    walk->run->last = 0;
  }
  walk->guess = kind == OP_JUMP ? guess_after_jump(&interpreter->blocks, block, op, variant, next)
                                : &block->successors[taken];
  walk->address = next;
  return true;
}

static void begin(struct interpreter *interpreter, uint64_t address, uint32_t nanoseconds,
                  struct sprof_burst *burst) {
  interpreter->burst = burst;
  interpreter->sampled = address;
  interpreter->time_limit = nanoseconds * NANOSECOND;
  interpreter->work = interpreter->next_look.work = burst->observations.count = 0;
  interpreter->spin_watch.address = 0;
  interpreter->spin_watch.next_work = 64;
  interpreter->watched.count = interpreter->distinct_blocks = 0;
  interpreter->failed = NULL;
  interpreter->left_out.last = 0;
  interpreter->entries.count = 0;
  library_calls_begin_burst(&interpreter->library_calls);
  interpreter->met_unknown = interpreter->has_recalled = interpreter->has_assumed = false;
  interpreter->is_whole = interpreter->may_be_astray = false;
  interpreter->last_call = (struct system_call){0};
  sprof_reserve(&burst->runs, MAX_WORK + 1);
  *burst->runs.items = (struct sprof_run){.begin = address};
}

// `run` is the burst's last.
static struct emulation finish(struct interpreter *interpreter, const struct sprof_run *run,
                               struct clock clock) {
  struct sprof_burst *burst = interpreter->burst;
  sprof_selects_report(&interpreter->pipeline.selects, burst);
  burst->runs.count = (size_t)(run - burst->runs.items) + !!run->last;
  if (!burst->runs.count && interpreter->left_out.last)
    burst->runs.items[burst->runs.count++] = interpreter->left_out;
  if (burst->runs.count)
    burst->runs.items[burst->runs.count - 1].end = SPROF_RUN_STOP;
  bool is_at_call = interpreter->failed && interpreter->failed->kind == OP_SYSTEM_CALL;
  uint32_t time = later(clock.now, clock.finished) + time_lost_to_kernel(interpreter, is_at_call);
  struct emulation emulation = {END_AT_OBSTACLE, time / NANOSECOND + 1,
                                interpreter->next_address + SYSCALL_SIZE,
                                interpreter->cpu->registers[RSP], &interpreter->watched};
  if (is_at_call)
    emulation.end = END_AT_CALL;
  else if (interpreter->is_whole || time >= interpreter->time_limit || interpreter->has_assumed)
    emulation.end = END_OF_TIME;
  else if (interpreter->met_unknown || interpreter->has_recalled)
    emulation.end = END_AT_UNKNOWN;
  return emulation;
}

#endif
