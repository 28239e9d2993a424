// A small model of an out-of-order core, which estimates how long the thread will take over a
// burst. An operation starts once it has been issued and its inputs are ready. Issue waits for a
// wrongly predicted branch, and for the oldest operation in a full window.
#ifndef SPROF_COLLECT_EMULATE_X86_64_PIPELINE_H
#define SPROF_COLLECT_EMULATE_X86_64_PIPELINE_H

#include "collect/emulate/caches.h"
#include "collect/emulate/predictor.h"
#include "collect/emulate/selects.h"
#include "dataflow.h"

// Time is counted in parts of a cycle. Only the ratios between estimates matter to a profile.
enum {
  CYCLE = 40,
  NANOSECOND = 4 * CYCLE,
  CACHE_HIT = 4 * CYCLE,
  MULTIPLICATION = 3 * CYCLE,
  FENCE = 15 * CYCLE,
  STRING_START = 20 * CYCLE,
  STRING_BYTES_PER_CYCLE = 32,
};

// Marks the time of a value that was borrowed or guessed. It is later than all others, and so
// passes by itself to the times of all that depends on the value.
#define DOUBTFUL (UINT32_C(1) << 31)

enum { GROUP = 16, WINDOW_GROUPS = 16, STORE_SLOTS = 1024 };

// Starts as all zeros. The predictor and the caches learn from one burst to the next.
struct pipeline {
  struct pipeline_costs {
    uint32_t issue, taken_branch, indirect_branch, misprediction, forwarding, page_fault;
    uint32_t cold_block, system_call;
    uint32_t store_miss; // for each cycle that a load would wait
  } costs;
  struct {
    uint32_t window[WINDOW_GROUPS]; // when each group was finished
    uint32_t ready[RESOURCE_COUNT];
    uint32_t stored[STORE_SLOTS];
  } times;
  struct predictor predictor;
  struct selects selects;
  struct caches caches;
};

// Kept apart from the rest, so that it can stay in the recorder's registers.
struct clock {
  uint32_t now;      // of issue
  uint32_t finished; // of everything issued so far
};

// Computes in floating point, so call it before sprof_host_enter.
void sprof_pipeline_begin_burst(struct pipeline *pipeline, uint64_t process);

HOT uint32_t later(uint32_t a, uint32_t b) {
  return a > b ? a : b;
}

// Returns when the operation can start.
HOT uint32_t pipeline_issue(const struct pipeline *pipeline, struct clock *clock,
                            const struct op *op) {
  const uint32_t *ready = pipeline->times.ready;
  return later(later(clock->now += pipeline->costs.issue, ready[op->a]), ready[op->b]);
}

HOT uint32_t clock_finish(struct clock *clock, uint32_t end) {
  clock->finished = later(clock->finished, end & ~DOUBTFUL);
  return end;
}

// Returns when the data is there.
HOT uint32_t pipeline_load(struct pipeline *pipeline, uint64_t address, uint32_t start) {
  start += CACHE_HIT + CYCLE * miss_cycles(&pipeline->caches, address);
  return later(start, pipeline->times.stored[address / 4 % STORE_SLOTS]);
}

HOT void pipeline_doubt_memory(struct pipeline *pipeline, uint64_t address) {
  pipeline->times.stored[address / 4 % STORE_SLOTS] |= DOUBTFUL;
}

HOT uint32_t pipeline_store(struct pipeline *pipeline, uint64_t address, uint32_t start) {
  pipeline->times.stored[address / 4 % STORE_SLOTS] = start + pipeline->costs.forwarding;
  return start + pipeline->costs.store_miss * miss_cycles(&pipeline->caches, address);
}

HOT uint32_t pipeline_inputs_ready(const struct pipeline *pipeline, const struct dataflow *flow) {
  uint32_t time = 0;
  for (size_t i = 0; i < flow->input_count; i++)
    time = later(time, pipeline->times.ready[flow->inputs[i].resource]);
  return time;
}

HOT uint32_t pipeline_native(struct pipeline *pipeline, const struct dataflow *flow,
                             uint32_t start) {
  uint32_t *ready = pipeline->times.ready;
  start = later(start, pipeline_inputs_ready(pipeline, flow));
  uint32_t end = start + flow->latency * CYCLE;
  for (size_t i = 0; i < flow->output_count; i++)
    ready[flow->outputs[i]] = end;
  return end;
}

// For a conditional move at `address`. Returns when its result is there.
HOT uint32_t pipeline_select(struct pipeline *pipeline, struct clock *clock, const struct op *op,
                             uint64_t address, bool holds) {
  const uint32_t *ready = pipeline->times.ready;
  uint32_t start = later(pipeline_issue(pipeline, clock, op), ready[FLAGS]);
  if (selects_should_observe(&pipeline->selects, address)) {
    uint32_t by_branch = later(clock->now, ready[holds ? op->b : op->a]);
    sprof_selects_observe(&pipeline->selects, &pipeline->predictor, address, holds,
                          ((start - by_branch) & ~DOUBTFUL) / CYCLE + 1);
  }
  return start + CYCLE;
}

// For a block that has just been issued, with which there are `issued` operations.
HOT void pipeline_wait_for_window(struct pipeline *pipeline, struct clock *clock, size_t issued) {
  pipeline->times.window[issued / GROUP % WINDOW_GROUPS] = clock->finished;
  clock->now = later(clock->now, pipeline->times.window[(issued / GROUP + 1) % WINDOW_GROUPS]);
}

// For the branch that ends `block`, went `distance` from its start, and was known to at `resolved`.
// Returns whether it was mispredicted. Direct jumps, calls and returns never are.
HOT bool pipeline_predict(struct pipeline *pipeline, struct clock *clock, struct block *block,
                          uint64_t distance, uint32_t resolved) {
  bool is_wrong = is_mispredicted(&pipeline->predictor, &block->history, distance);
  if (is_wrong)
    clock->now = later(clock->now, resolved & ~DOUBTFUL) + pipeline->costs.misprediction;
  return is_wrong;
}

HOT void pipeline_take_branch(struct pipeline *pipeline, struct clock *clock,
                              const struct block *block, uint64_t distance) {
  clock->now += pipeline->costs.taken_branch;
  note_taken(&pipeline->predictor, &block->history, distance);
}

#endif
