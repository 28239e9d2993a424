#include "sampler.h"

#ifdef __x86_64__

#include <elf.h>
#include <math.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "collect/emulate/burst.h"
#include "system.h"
#include "weight.h"
#include "x86.h"

enum {
  XSAVE_SIZE = 16384,
  SLOT_BITS = 11,
};

// Equal runs, and the branch after them; `target` is 0 if that is not to be recorded.
struct repeat {
  uint64_t begin, last, target, count;
};

struct sprof_sampler {
  struct sprof_engine *engine;
  const struct sprof_burst *burst;
  struct sprof_record_progress *progress;
  struct sprof_sample sample; // of that burst
  struct sprof_scales scales;
  double weights; // of all bursts
  // Bursts are mostly loops, so this cache spares the recording most of its look-ups.
  struct repeat slots[1 << SLOT_BITS];
  uint8_t xsave[XSAVE_SIZE];
};

struct sprof_error *sprof_sampler_create(struct sprof_record_progress *progress,
                                         struct sprof_sampler **ret) {
  struct sprof_engine *engine;
  SPROF_TRY(sprof_engine_create(&engine));
  *ret = SPROF_NEW(struct sprof_sampler, 1);
  (*ret)->engine = engine;
  (*ret)->progress = progress;
  return NULL;
}

void sprof_sampler_destroy(struct sprof_sampler *sampler) {
  if (sampler)
    sprof_engine_destroy(sampler->engine);
  free(sampler);
}

static bool read_page(void *tid, uint64_t address, uint8_t *page) {
  return sprof_peek(*(pid_t *)tid, address, page, SPROF_PAGE_SIZE);
}

static void check_mappings(const struct sprof_burst *burst, pid_t tid, struct sprof_maps *maps) {
  const struct sprof_mapping *mapping = NULL;
  sprof_foreach (run, &burst->runs)
    if (!mapping || run->begin < mapping->start || run->begin >= mapping->end)
      mapping = sprof_maps_check(maps, tid, run->begin);
}

bool sprof_sampler_take(struct sprof_sampler *sampler, pid_t tid,
                        const struct user_regs_struct *registers, struct sprof_maps *maps) {
  struct iovec xsave = {sampler->xsave, sizeof sampler->xsave};
  if (ptrace(PTRACE_GETREGSET, tid, NT_X86_XSTATE, &xsave))
    return false;
  const struct sprof_thread_state state = {*registers, xsave.iov_base, xsave.iov_len};
  sampler->burst =
      sprof_engine_run(sampler->engine, &state, (struct sprof_memory){read_page, &tid});
  check_mappings(sampler->burst, tid, maps);
  uint16_t next;
  sampler->sample = (struct sprof_sample){
      .after_call = in_system_call(registers),
      .before_call = sprof_peek(tid, sampler->burst->next_address, &next, sizeof next) &&
                     next == SYSCALL_INSTRUCTION};
  return true;
}

static void flush(struct repeat *repeat, const struct sprof_maps *maps) {
  if (!repeat->count)
    return;
  struct sprof_recording *recording = maps->files->recording;
  sprof_address begin = sprof_maps_translate(maps, repeat->begin);
  sprof_address last = sprof_maps_translate(maps, repeat->last);
  sprof_address target = repeat->target ? sprof_maps_translate(maps, repeat->target) : 0;
  if (sprof_address_object(begin) == sprof_address_object(last) && begin <= last)
    sprof_recording_add(recording, SPROF_RANGE, begin, last, repeat->count);
  if (repeat->target && (last || target))
    sprof_recording_add(recording, SPROF_BRANCH, last, target, repeat->count);
  repeat->count = 0;
}

static void add_run(struct sprof_sampler *sampler, const struct sprof_maps *maps,
                    struct repeat run) {
  uint64_t hash = (run.begin + (run.last << 20) + (run.target << 40)) * 0x9e3779b97f4a7c15;
  struct repeat *slot = &sampler->slots[hash >> (64 - SLOT_BITS)];
  if (slot->begin == run.begin && slot->last == run.last && slot->target == run.target) {
    slot->count += run.count;
  } else {
    flush(slot, maps);
    *slot = run;
  }
}

// Those of most calls are no sizes, and go no further than the symbolizer. A library function is
// reached by an indirect branch, or by a stub whose only instruction, besides endbr64, is one.
static void add_size(const struct sprof_maps *maps, const struct sprof_run *run, uint64_t count) {
  enum { ENDBR_SIZE = 4, FAR = 1 << 20 };
  if (run->third_argument > SPROF_MAX_SIZE)
    return;
  bool leaves = run[1].begin - run->last + FAR > 2 * (uint64_t)FAR;
  bool enters_stub = run[1].last - run[1].begin <= ENDBR_SIZE && run[1].end == SPROF_RUN_JUMP;
  if (leaves || enters_stub)
    sprof_recording_add_note(maps->files->recording, sprof_maps_translate(maps, run->last),
                             (struct sprof_note){SPROF_NOTE_SIZE, run->third_argument, count});
}

void sprof_sampler_add(struct sprof_sampler *sampler, const struct sprof_maps *maps,
                       uint64_t nanoseconds) {
  const struct sprof_burst *burst = sampler->burst;
  sampler->sample.time = nanoseconds;
  sampler->sample.length = sprof_engine_nanoseconds(sampler->engine);
  struct sprof_weight weight = sprof_weigh(&sampler->scales, sampler->sample);
  if (!burst->runs.count)
    return;
  double step = (weight.last - weight.first) / (double)burst->runs.count;
  for (size_t i = 0; i < burst->runs.count; i++) {
    const struct sprof_run *run = &burst->runs.items[i];
    bool branches = run->end != SPROF_RUN_RETURN && i + 1 < burst->runs.count;
    // Never 0: what was seen has run.
    uint64_t count = (uint64_t)(weight.first + step * ((double)i + 0.5) + 0.5);
    add_run(sampler, maps,
            (struct repeat){run->begin, run->last, branches ? run[1].begin : 0, count ? count : 1});
    if (branches)
      add_size(maps, run, count);
  }
  for (size_t i = 0; i < 1 << SLOT_BITS; i++)
    flush(&sampler->slots[i], maps);
  sprof_foreach (branch, &burst->mispredictions)
    sprof_recording_add_note(maps->files->recording, sprof_maps_translate(maps, *branch),
                             (struct sprof_note){SPROF_NOTE_MISPREDICTION, 0,
                                                 (uint64_t)ceil((weight.first + weight.last) / 2)});

  sampler->progress->samples++;
  sampler->progress->branches += burst->runs.count - 1;
  sampler->weights += (weight.first + weight.last) / 2;
  maps->files->recording->grain =
      (uint64_t)ceil(sampler->weights / (double)sampler->progress->samples);
}

#endif
