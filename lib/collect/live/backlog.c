#include "backlog.h"

#include <stdlib.h>

#include "system.h"

void sprof_backlog_deinit(struct sprof_backlog *backlog) {
  sprof_backlog_clear(backlog);
  free(backlog->entries.items);
  free(backlog->runs.items);
  free(backlog->observations.items);
  free(backlog->vmas.items);
}

void sprof_backlog_clear(struct sprof_backlog *backlog) {
  sprof_foreach (vma, &backlog->vmas)
    sprof_vma_release(vma);
  backlog->entries.count = backlog->runs.count = 0;
  backlog->observations.count = backlog->vmas.count = 0;
}

static size_t add_vmas(struct sprof_backlog *backlog, const struct sprof_burst *burst,
                       struct sprof_maps *maps, pid_t tid) {
  size_t first = backlog->vmas.count;
  uint64_t start = 0, size = 0;
  sprof_foreach (run, &burst->runs) {
    if (run->begin - start < size)
      continue;
    const struct sprof_vma *vma = NULL;
    for (size_t i = first; !vma && i < backlog->vmas.count; i++)
      vma = sprof_vma_search(&backlog->vmas.items[i], 1, run->begin);
    if (!vma && (vma = sprof_maps_find(maps, tid, run->begin))) {
      sprof_vma_hold(vma);
      sprof_push(&backlog->vmas, *vma);
    }
    start = vma ? vma->start : 0;
    size = vma ? vma->end - start : 0;
  }
  return backlog->vmas.count - first;
}

void sprof_backlog_add(struct sprof_backlog *backlog, const struct sprof_burst *burst,
                       struct sprof_maps *maps, pid_t tid) {
  if (!burst->runs.count)
    return;
  sprof_reserve(&backlog->runs, backlog->runs.count + burst->runs.count);
  memcpy(backlog->runs.items + backlog->runs.count, burst->runs.items,
         burst->runs.count * sizeof *burst->runs.items);
  backlog->runs.count += burst->runs.count;
  sprof_foreach (observation, &burst->observations)
    sprof_push(&backlog->observations, *observation);
  sprof_push(&backlog->entries,
             (struct sprof_backlog_entry){.run_count = burst->runs.count,
                                          .observation_count = burst->observations.count,
                                          .vma_count = add_vmas(backlog, burst, maps, tid),
                                          .weight = burst->weight,
                                          .time = sprof_now()});
}

void sprof_backlog_add_tick(struct sprof_backlog *backlog, uint64_t address, double weight,
                            struct sprof_maps *maps, pid_t tid) {
  struct sprof_run run = {.begin = address, .last = address, .end = SPROF_RUN_STOP};
  sprof_backlog_add(backlog, &(struct sprof_burst){.runs = {&run, 1, 1}, .weight = weight}, maps,
                    tid);
  backlog->entries.items[backlog->entries.count - 1].is_plain = true;
}
