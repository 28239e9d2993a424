// Brings the family, its maps and the samplers up to date with the kernel's records.
#include <sys/param.h>

#include "sampler.h"
#include "support/parameter.h"

static SPROF_PARAMETER(spare_delay, "record.spare-delay", 1e4, 0, 1e9,
                       "nanoseconds, beyond twice the usual, after which a sample is too old");
static SPROF_PARAMETER(longest_delay, "record.longest-delay", 1e5, 1, 1e9,
                       "nanoseconds after which it is in any case");

// The layouts of perf_event_open(2).
struct task_record {
  struct perf_event_header header;
  uint32_t pid, parent_pid, tid, parent_tid;
};

struct mmap2_record {
  struct perf_event_header header;
  uint32_t pid, tid;
  uint64_t address, size, offset;
  uint32_t major, minor;
  uint64_t inode, generation;
  uint32_t protection, flags;
  char path[];
};

// Only a thread with events has records.
static struct sprof_thread *thread_of(struct sprof_events *events, uint32_t pid, uint32_t tid) {
  struct sprof_thread *thread = sprof_family_add(&events->recorder->family, (pid_t)pid, (pid_t)tid);
  thread->has_events = true;
  return thread;
}

static void add_tick(struct sprof_events *events, struct sprof_thread *thread, uint64_t address) {
  sprof_maps_check(&thread->process->maps, thread->tid, address, &(struct sprof_burst){0});
  sprof_backlog_add_tick(&events->recorder->backlog, address,
                         (double)events->sample_time / (double)events->first_sample_time,
                         &thread->process->maps, thread->tid);
}

void sprof_sampler_miss(struct sprof_sampler *sampler, const struct sprof_fresh_sample *sample) {
  struct sprof_events *events = sampler->events;
  if (sample->state == SPROF_SAMPLE_NONE || sample->continued || ++sampler->misses < events->parts)
    return;
  sampler->misses = 0;
  events->recorder->progress->late++;
  struct sprof_thread *thread = sprof_family_thread(&events->recorder->family, sample->tid);
  if (thread)
    add_tick(events, thread, sample->address);
}

static void drop_sample(struct sprof_sampler *sampler) {
  sprof_sampler_miss(sampler, &sampler->sample);
  sampler->sample.state = SPROF_SAMPLE_NONE;
}

static void count_cpu_time(struct sprof_sampler *sampler, uint64_t time) {
  if (sampler->running_since && time > sampler->running_since)
    sampler->events->activity.cpu_time += (double)(time - sampler->running_since);
  sampler->running_since = 0;
}

static void keep_fresh(struct sprof_sampler *sampler, const struct sprof_ring_sample *sample,
                       const struct sprof_thread *thread, struct sprof_engine *continued) {
  drop_sample(sampler);
  struct sprof_fresh_sample *fresh = &sampler->sample;
  fresh->state = SPROF_SAMPLE_RUNNING;
  fresh->pid = thread->process->pid;
  fresh->tid = thread->tid;
  fresh->time = sample->time;
  fresh->address = sample->address;
  fresh->continued = continued;
  memcpy(fresh->words, sample + 1, MIN(sample->header.size - sizeof *sample, sizeof fresh->words));
}

// A breakpoint's sample stands for no time, and its cost goes to the sample that it continues.
static bool follow_breakpoint(struct sprof_sampler *sampler,
                              const struct sprof_ring_sample *sample) {
  struct sprof_events *events = sampler->events;
  struct sprof_breakpoint *breakpoint =
      sprof_breakpoints_find(&sampler->breakpoints, (pid_t)sample->tid, sample->address);
  if (!breakpoint)
    return false;
  events->activity.sample_cost += 2 * (double)events->interrupt_cost;
  struct sprof_thread *thread = sprof_family_thread(&events->recorder->family, breakpoint->tid);
  if (thread)
    keep_fresh(sampler, sample, thread, breakpoint->engine);
  sprof_breakpoint_close(breakpoint);
  return true;
}

static void follow_sample(struct sprof_sampler *sampler, const struct sprof_ring_sample *sample) {
  enum { MEMORY = 64 };
  struct sprof_events *events = sampler->events;
  struct sprof_thread *thread = thread_of(events, sample->pid, sample->tid);
  if (!sampler->running_since) // it has run since before its events were attached
    events->activity.cpu_time += (double)events->period / events->parts;
  count_cpu_time(sampler, sample->time);
  sampler->running_since = sample->time;
  events->activity.sample_cost += (double)events->interrupt_cost;
  double part = 1.0 / events->parts;
  events->activity.samples += part;
  if (!events->takes_bursts) {
    add_tick(events, thread, sample->address);
    return;
  }
  events->taken += part * (1 - events->taken / MEMORY);
  events->kept -= part * events->kept / MEMORY;
  keep_fresh(sampler, sample, thread, NULL);
}

// Most of a short delay is the kernel's work of waking the sampler, which differs much between
// machines.
static bool is_prompt(struct sprof_events *events, double delay) {
  enum { STEP = 64 }; // of the quartile, as a fraction of it
  events->usual_delay *= 1 + (delay > events->usual_delay ? 1.0 : -3.0) / STEP;
  events->usual_delay = MIN(events->usual_delay, longest_delay);
  return delay <= MIN(2 * events->usual_delay + spare_delay, longest_delay);
}

static void follow_switch(struct sprof_sampler *sampler, unsigned flags,
                          const struct sprof_ring_trailer *trailer) {
  struct sprof_events *events = sampler->events;
  count_cpu_time(sampler, trailer->time);
  if (!(flags & PERF_RECORD_MISC_SWITCH_OUT)) {
    sampler->running_since = trailer->time;
    struct sprof_thread *thread =
        sprof_family_thread(&events->recorder->family, (pid_t)trailer->tid);
    if (thread)
      thread->resumed_at = trailer->time;
    return;
  }
  events->activity.switches++;
  struct sprof_fresh_sample *sample = &sampler->sample;
  if (sample->state != SPROF_SAMPLE_RUNNING)
    return;
  if (flags & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT && sample->tid == (pid_t)trailer->tid &&
      is_prompt(events, (double)(trailer->time - sample->time)))
    sample->state = SPROF_SAMPLE_PREEMPTED;
  else
    drop_sample(sampler);
}

static void follow_fork(struct sprof_events *events, const struct task_record *record) {
  events->activity.forks += !events->is_wide; // whose periods go on from one process to the next
  struct sprof_thread *forker = thread_of(events, record->parent_pid, record->parent_tid);
  struct sprof_process *parent = forker->process;
  forker->forks++;
  struct sprof_process *child = thread_of(events, record->pid, record->tid)->process;
  if (child != parent)
    sprof_maps_copy(&child->maps, &parent->maps);
}

// The kernel also takes the events from a process that gains privileges by exec.
static void follow_exit(struct sprof_sampler *sampler, const struct task_record *record,
                        uint64_t time) {
  struct sprof_family *family = &sampler->events->recorder->family;
  count_cpu_time(sampler, time);
  struct sprof_thread *thread = sprof_family_thread(family, (pid_t)record->tid);
  if (thread)
    sprof_family_remove(family, thread);
  if (record->tid == record->pid && !sampler->events->is_wide)
    sprof_push(&sampler->events->ended, (pid_t)record->pid);
}

// Whichever thread called it is now the only one, and has the number of the process.
static void follow_exec(struct sprof_events *events, uint32_t pid) {
  sprof_family_remove_process(&events->recorder->family, (pid_t)pid);
  sprof_maps_clear(&thread_of(events, pid, pid)->process->maps);
}

static void follow_mmap(struct sprof_events *events, const struct mmap2_record *record) {
  sprof_maps_insert(&thread_of(events, record->pid, record->tid)->process->maps,
                    (struct sprof_vma){.start = record->address,
                                       .end = record->address + record->size,
                                       .offset = record->offset,
                                       .inode = record->inode,
                                       .path = record->path});
}

static void follow_loss(struct sprof_sampler *sampler) {
  struct sprof_events *events = sampler->events;
  events->has_lost_records = true;
  sampler->running_since = 0;
  drop_sample(sampler);
  sprof_family_forget_maps(&events->recorder->family);
}

static void follow(struct sprof_sampler *sampler, const struct perf_event_header *header) {
  const void *record = header;
  const struct sprof_ring_trailer *trailer =
      (const void *)((const char *)record + header->size - sizeof *trailer);
  // Wide events see the recorder too, and the idle task.
  uint32_t pid = header->type == PERF_RECORD_SAMPLE
                     ? ((const struct sprof_ring_sample *)record)->pid
                     : trailer->pid;
  if (sampler->events->is_wide && header->type != PERF_RECORD_LOST &&
      sprof_family_excludes(&sampler->events->recorder->family, (pid_t)pid))
    return;
  switch (header->type) {
  case PERF_RECORD_SAMPLE:
    if (!follow_breakpoint(sampler, record))
      follow_sample(sampler, record);
    break;
  case PERF_RECORD_SWITCH:
  case PERF_RECORD_SWITCH_CPU_WIDE:
    follow_switch(sampler, header->misc, trailer);
    break;
  case PERF_RECORD_FORK:
    follow_fork(sampler->events, record);
    break;
  case PERF_RECORD_EXIT:
    follow_exit(sampler, record, trailer->time);
    break;
  case PERF_RECORD_COMM:
    if (header->misc & PERF_RECORD_MISC_COMM_EXEC)
      follow_exec(sampler->events, trailer->pid);
    break;
  case PERF_RECORD_MMAP2:
    follow_mmap(sampler->events, record);
    break;
  case PERF_RECORD_LOST:
    follow_loss(sampler);
    break;
  default:
    break;
  }
}

static int compare_records(const void *a, const void *b) {
  const struct sprof_drained_record *x = a, *y = b;
  return x->time != y->time ? SPROF_ORDER(x->time, y->time) : SPROF_ORDER(x->offset, y->offset);
}

// Returns the time of the latest record.
static uint64_t take_records(struct sprof_events *events, uint64_t until) {
  uint64_t latest = 0;
  sprof_foreach (sampler, &events->samplers) {
    size_t offset = events->bytes.count;
    for (uint64_t time; (time = sprof_ring_take(&sampler->ring, until, &events->bytes));) {
      sprof_push(&events->records, (struct sprof_drained_record){time, offset, sampler});
      offset = events->bytes.count;
      latest = MAX(latest, time);
    }
  }
  return latest;
}

void sprof_events_drain(struct sprof_events *events) {
  events->bytes.count = events->records.count = 0;
  // The cause of a record, such as a fork, may have come to another ring after that was read.
  uint64_t latest = take_records(events, UINT64_MAX);
  if (latest)
    take_records(events, latest);
  sprof_sort(&events->records, compare_records);
  sprof_foreach (record, &events->records)
    follow(record->sampler, (const void *)(events->bytes.items + record->offset));
}
