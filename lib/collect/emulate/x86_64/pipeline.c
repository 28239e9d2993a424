#include "pipeline.h"

#include <string.h>

#include "support/parameter.h"

static SPROF_PARAMETER(width, "burst.issue-width", 10, 1, 40, "Micro-operations issued in a cycle");
static SPROF_PARAMETER(taken_branch, "burst.taken-branch", 0.55, 0, 100,
                       "Cycles for a taken branch");
static SPROF_PARAMETER(indirect_branch, "burst.indirect-branch", 1, 0, 100,
                       "Further cycles for an indirect jump or call that is predicted");
static SPROF_PARAMETER(misprediction, "burst.misprediction", 22, 0, 1000,
                       "Cycles from a mispredicted branch to the next issue");
static SPROF_PARAMETER(forwarding, "burst.forwarding", 4, 0, 100,
                       "Cycles from a store to a load of it");
static SPROF_PARAMETER(store_share, "burst.store-miss", 0.875, 0, 1,
                       "The share of a cache miss for which a store stays in the window");
static SPROF_PARAMETER(page_fault, "burst.page-fault", 100, 0, 10000,
                       "Nanoseconds of user time that a page fault costs");
static SPROF_PARAMETER(cold_block, "burst.cold-block", 4, 0, 100,
                       "Cycles for the first run of a block near a system call");
static SPROF_PARAMETER(system_call, "burst.system-call", 10, 0, 1000,
                       "Nanoseconds of user time that a system call costs");

void sprof_pipeline_begin_burst(struct pipeline *pipeline, uint64_t process) {
  pipeline->costs = (struct pipeline_costs){.issue = CYCLE / width,
                                            .taken_branch = CYCLE * taken_branch,
                                            .indirect_branch = CYCLE * indirect_branch,
                                            .misprediction = CYCLE * misprediction,
                                            .forwarding = CYCLE * forwarding,
                                            .store_miss = CYCLE * store_share,
                                            .cold_block = CYCLE * cold_block,
                                            .system_call = NANOSECOND * system_call,
                                            .page_fault = NANOSECOND * page_fault};
  // The thread has pushed these out of the near caches. In a stream, they come back much sooner.
  for (size_t i = 0; i < sizeof pipeline->predictor.tables; i += LINE_SIZE)
    __builtin_prefetch((const char *)pipeline->predictor.tables + i, 1, 2);
  memset(&pipeline->times, 0, sizeof pipeline->times);
  sprof_caches_begin_burst(&pipeline->caches, process);
}
