// An operation starts once it has been issued and its inputs are ready. Issue waits for a wrongly
// predicted branch, and for the oldest operation in a full window.
#include "timing.h"

// Time is counted in issue slots.
enum {
  CYCLE = 5,
  NANOSECOND = 4 * CYCLE,
  TAKEN_BRANCH = CYCLE,
  MISPREDICTION = 22 * CYCLE,
  CACHE_HIT = 4 * CYCLE,
  FORWARDING = 4 * CYCLE, // from a store to a load
  FENCE = 15 * CYCLE,
  STRING_START = 20 * CYCLE,
  STRING_BYTES_PER_CYCLE = 32,
  PAGE_FAULT = 250 * NANOSECOND,
  // A typical burst. Waiting fills the rest of one, so that a spin loop counts only once or twice.
  WAITING = 4000 * NANOSECOND,
};

enum { GROUP = 16, WINDOW_GROUPS = 16, STORE_SLOTS = 1024 };

struct core {
  uint32_t now;      // of issue
  uint32_t finished; // of everything issued so far
  uint32_t issued;   // operations of the current group
  uint32_t group;
  uint32_t window[WINDOW_GROUPS]; // when each group was finished
  uint32_t ready[RESOURCE_COUNT];
  uint32_t stored[STORE_SLOTS];
  const uint64_t *access;
  struct caches *caches;
  struct sprof_burst *burst;
};

// A table spares the recorder a branch for each operation that it could not predict.
static const struct traits {
  enum __attribute__((packed)) { PLAIN, LOADS, STORES, OTHER } class;
  uint8_t latency;
  bool needs_flags, sets_flags;
} traits[OP_STOP + 1] = {
    [OP_ADDRESS... OP_SET_HIGH] = {PLAIN, CYCLE, false, false},
    [OP_LOAD] = {.class = LOADS},
    [OP_STORE... OP_PUSH] = {.class = STORES},
    [OP_POP] = {.class = LOADS},
    [OP_ADD... OP_XOR] = {PLAIN, CYCLE, false, true},
    [OP_NOT] = {PLAIN, CYCLE, false, false},
    [OP_MULTIPLY] = {PLAIN, 3 * CYCLE, false, true},
    [OP_LEFT... OP_BIT] = {PLAIN, CYCLE, false, true},
    [OP_SELECT... OP_CONDITION] = {PLAIN, CYCLE, true, false},
    [OP_FETCH... OP_FETCH_ANY] = {.class = LOADS},
    [OP_DEPOSIT... OP_DEPOSIT_ANY] = {.class = STORES},
    [OP_NATIVE... OP_SCATTER] = {.class = OTHER},
    [OP_FENCE] = {.class = OTHER},
    [OP_BRANCH] = {PLAIN, CYCLE, true, false},
};

static inline uint32_t later(uint32_t a, uint32_t b) {
  return a > b ? a : b;
}

static inline uint32_t *data_of(struct core *core, const struct op *op) {
  return &core->ready[op->kind >= OP_FETCH ? SCRATCH : op->to];
}

static inline uint32_t time_load(struct core *core, const struct op *op, uint32_t start) {
  uint64_t address = *core->access++;
  start += CACHE_HIT + CYCLE * miss_cycles(core->caches, address);
  return *data_of(core, op) = later(start, core->stored[address / 4 % STORE_SLOTS]);
}

static inline uint32_t time_store(struct core *core, const struct op *op, uint32_t start) {
  uint64_t address = *core->access++;
  miss_cycles(core->caches, address);
  start = later(start, *data_of(core, op));
  core->stored[address / 4 % STORE_SLOTS] = start + FORWARDING;
  return start;
}

static uint32_t time_native(struct core *core, const struct stub *stub, uint32_t start) {
  for (size_t i = 0; i < stub->input_count; i++)
    start = later(start, core->ready[stub->inputs[i]]);
  uint32_t end = start + stub->latency * CYCLE;
  for (size_t i = 0; i < stub->output_count; i++)
    core->ready[stub->outputs[i]] = end;
  return end;
}

// How long an operation keeps all others from being issued.
static uint32_t stall_of(struct core *core, const struct op *op) {
  if (op->kind == OP_STRING)
    return STRING_START + *core->access++ * CYCLE / STRING_BYTES_PER_CYCLE;
  return op->kind == OP_FENCE ? FENCE : op->lanes.count * CYCLE;
}

// Returns when the last of the operations ends.
static inline uint32_t time_ops(struct core *core, const struct op *op, const struct op *limit) {
  uint32_t *ready = core->ready, now = core->now, finished = core->finished, end = now;
  for (; op < limit; op++) {
    struct traits is = traits[op->kind];
    uint32_t start = later(later(++now, ready[op->a]), ready[op->b]);
    if (is.class == PLAIN) {
      end = later(start, ready[is.needs_flags ? FLAGS : ZERO]) + is.latency;
      ready[op->to] = ready[is.sets_flags ? FLAGS : ZERO] = end;
      ready[ZERO] = 0;
    } else if (is.class == LOADS) {
      end = time_load(core, op, start);
    } else if (is.class == STORES) {
      end = time_store(core, op, start);
    } else if (op->kind == OP_NATIVE) {
      end = time_native(core, op->stub, start);
    } else {
      end = now += stall_of(core, op);
    }
    finished = later(finished, end);
  }
  core->now = now;
  core->finished = finished;
  return end;
}

static inline void wait_for_window(struct core *core, unsigned op_count) {
  for (core->issued += op_count; core->issued >= GROUP; core->issued -= GROUP) {
    uint32_t *oldest = &core->window[core->group++ % WINDOW_GROUPS];
    core->now = later(core->now, *oldest);
    *oldest = core->finished;
  }
}

// Direct jumps, calls and returns are always predicted.
static inline void time_branch(struct core *core, struct predictor *predictor,
                               const struct step *step, uint32_t resolved) {
  const struct op *op = last_op(step->block);
  uint64_t branch = (uintptr_t)step->block, distance = step[1].address - step->address;
  if ((op->kind == OP_BRANCH || (is_indirect(op) && op->detail != SPROF_RUN_RETURN)) &&
      is_mispredicted(predictor, branch, distance)) {
    core->now = later(core->now, resolved) + MISPREDICTION;
    if (op->kind == OP_BRANCH)
      sprof_push(&core->burst->mispredictions, step->address + op->start);
  }
  if (distance != step->block->size) {
    core->now += TAKEN_BRANCH;
    note_taken(predictor, branch, distance);
  }
}

uint64_t sprof_timing_estimate(struct timing *timing, const struct machine *machine,
                               struct sprof_burst *burst) {
  const struct trace *trace = &machine->trace;
  struct core core = {.access = trace->accesses, .caches = &timing->caches, .burst = burst};
  burst->mispredictions.count = 0;
  caches_begin_burst(&timing->caches);
  for (size_t i = 0; i < trace->step_count; i++) {
    const struct block *block = trace->steps[i].block;
    bool is_last = i + 1 == trace->step_count;
    // An operation that failed may have done a part of its work.
    const struct op *last = is_last && trace->failed ? trace->failed : last_op(block);
    uint32_t resolved = time_ops(&core, block->ops, last + 1);
    wait_for_window(&core, block->op_count);
    if (!is_last)
      time_branch(&core, &timing->predictor, &trace->steps[i], resolved);
  }
  uint32_t time = later(core.now, core.finished) + machine->pages.fresh_count * PAGE_FAULT;
  return 1 + later(time, trace->is_waiting ? WAITING : 0) / NANOSECOND;
}
