#include "attach.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

enum {
  DESCRIPTORS_PER_ANCHOR = 16,
  LEAST_FORKS_TO_ANCHOR = 4,
  MOST_SWEEPS = 4,
};

struct perf_event_attr sprof_events_attributes(const struct sprof_events *events, uint64_t period) {
  struct perf_event_attr attributes = sprof_ring_attributes(events->takes_bursts);
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = events->is_wide ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_TASK_CLOCK;
  attributes.sample_period = period / events->parts;
  attributes.wakeup_events *= events->parts;
  attributes.inherit = !events->is_wide;
  attributes.task = attributes.context_switch = 1;
  attributes.mmap = attributes.mmap2 = attributes.comm = attributes.comm_exec = 1;
  return attributes;
}

void sprof_events_expire_breakpoints(struct sprof_events *events, uint64_t time) {
  sprof_foreach (sampler, &events->samplers)
    sprof_breakpoints_expire(&sampler->breakpoints, time);
}

void sprof_events_close_from(struct sprof_events *events, size_t first) {
  while (events->fds.count > first)
    close(events->fds.items[--events->fds.count]);
}

// When a task gives way to one that inherited all its events, the kernel swaps their events instead
// of stopping them. A child then ends with what its parent has run of the period, and a parent that
// forks often is never sampled. An event that is not inherited prevents the swap.
void sprof_events_anchor_parents(struct sprof_events *events) {
  struct sprof_family *family = &events->recorder->family;
  struct perf_event_attr dummy = sprof_ring_attributes(false);
  dummy.type = PERF_TYPE_SOFTWARE;
  dummy.config = PERF_COUNT_SW_DUMMY;
  sprof_foreach (at, &family->threads) {
    struct sprof_thread *thread = *at;
    if (thread->forks < LEAST_FORKS_TO_ANCHOR || thread->anchor_fd >= 0 ||
        family->descriptors >= events->recorder->descriptor_limit / DESCRIPTORS_PER_ANCHOR)
      continue;
    thread->anchor_fd = sprof_ring_attach(&events->samplers.items[0].ring, &dummy, thread->tid);
    if (thread->anchor_fd >= 0)
      family->descriptors++;
    else
      thread->forks = 0;
  }
}

bool sprof_events_attach(struct sprof_events *events, const struct perf_event_attr *attributes,
                         int target) {
  size_t first = events->fds.count, count = events->samplers.count;
  // The rest is for files and engines.
  if (first && first + 2 * count > events->recorder->descriptor_limit / 2) {
    errno = EMFILE;
    return false;
  }
  sprof_foreach (sampler, &events->samplers) {
    int fd = (events->is_wide ? sprof_ring_attach_wide : sprof_ring_attach)(&sampler->ring,
                                                                            attributes, target);
    if (fd < 0) {
      int cause = errno;
      sprof_events_close_from(events, first);
      errno = cause;
      return false;
    }
    sprof_push(&events->fds, fd);
  }
  return true;
}

// False if any failed. A cgroup may be gone for a while.
static bool attach_wide(struct sprof_events *events, const struct perf_event_attr *attributes) {
  const struct sprof_scope *scope = &events->recorder->scope;
  events->scope_version = sprof_scope_version(scope);
  bool all = scope->kind != SPROF_SCOPE_ALL || sprof_events_attach(events, attributes, -1);
  sprof_foreach (folder, &scope->cgroups) {
    int fd = open(*folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    all &= fd >= 0 && sprof_events_attach(events, attributes, fd);
    if (fd >= 0)
      close(fd);
  }
  return all;
}

struct candidate {
  pid_t tid;
  uint64_t recent_time;
};

static int compare_candidates(const void *a, const void *b) {
  const struct candidate *x = a, *y = b;
  return SPROF_ORDER(y->recent_time, x->recent_time);
}

static void note_refuser(struct sprof_events *events, struct sprof_process *process) {
  if (process->refused_time)
    return;
  process->refused_time = MAX(sprof_cpu_time(process->pid, SPROF_RUN_TIME), 1);
  sprof_push(&events->refusers, process->pid);
}

// Returns whether it opened events. The samplers can have the lock meanwhile.
static bool attach_candidate(struct sprof_events *events, struct candidate candidate) {
  struct sprof_recorder *recorder = events->recorder;
  // It may have inherited them by now.
  sprof_events_drain(events);
  struct sprof_thread *thread = sprof_family_thread(&recorder->family, candidate.tid);
  if (!thread || thread->has_events)
    return false;
  const struct perf_event_attr attributes = sprof_events_attributes(events, events->period);
  pthread_mutex_unlock(&recorder->lock);
  int cause = sprof_events_attach(events, &attributes, candidate.tid) ? 0 : errno;
  pthread_mutex_lock(&recorder->lock);
  events->lacks_descriptors |= cause == EMFILE;
  thread = sprof_family_thread(&recorder->family, candidate.tid);
  if (thread && (cause == EACCES || cause == EPERM))
    note_refuser(events, thread->process);
  if (thread && !cause) {
    thread->has_events = true;
    sprof_maps_doubt(&thread->process->maps);
  }
  return !cause;
}

// Attaches to the threads that have no events; to the busiest first, should descriptors run out.
static bool sweep_once(struct sprof_events *events) {
  struct sprof_family *family = &events->recorder->family;
  sprof_events_drain(events);
  sprof_family_scan(family, SPROF_SCAN_ALL);
  SPROF_AUTO SPROF_VECTOR(struct candidate) candidates = {0};
  sprof_foreach (at, &family->threads) {
    const struct sprof_thread *thread = *at;
    if (!thread->has_events && thread->stat.state != 'Z')
      sprof_push(&candidates, (struct candidate){thread->tid, thread->recent_time});
  }
  sprof_sort(&candidates, compare_candidates);
  bool any = false;
  sprof_foreach (candidate, &candidates)
    any |= !events->lacks_descriptors && attach_candidate(events, *candidate);
  return any;
}

// The family has only the threads that the events have told of.
static void sweep_wide(struct sprof_events *events) {
  struct sprof_recorder *recorder = events->recorder;
  sprof_family_prune(&recorder->family);
  sprof_foreach (thread, &recorder->family.threads)
    sprof_maps_doubt(&(*thread)->process->maps);
  const struct perf_event_attr attributes = sprof_events_attributes(events, events->period);
  pthread_mutex_unlock(&recorder->lock);
  attach_wide(events, &attributes);
  pthread_mutex_lock(&recorder->lock);
}

void sprof_events_sweep(struct sprof_events *events) {
  size_t before = events->fds.count;
  if (events->is_wide)
    sweep_wide(events);
  else // a thread may start another between the scan and its own turn
    for (int i = 0; i < MOST_SWEEPS && sweep_once(events) && !events->lacks_descriptors;)
      i++;
  // To open an event, and to close it, the kernel interrupts the thread's processor.
  sprof_pace_spend(&events->recorder->pace,
                   (events->fds.count - before) * sprof_duty_interrupt_cost(&events->duty) / 2);
}

void sprof_events_detach(struct sprof_events *events) {
  struct sprof_recorder *recorder = events->recorder;
  pthread_mutex_unlock(&recorder->lock);
  sprof_events_close_from(events, 0);
  pthread_mutex_lock(&recorder->lock);
  sprof_events_drain(events);
  sprof_events_expire_breakpoints(events, UINT64_MAX);
  sprof_foreach (thread, &recorder->family.threads) {
    (*thread)->has_events = false;
    sprof_family_close(&recorder->family, &(*thread)->anchor_fd);
  }
  // Nothing would tell any more whether their threads run.
  sprof_foreach (sampler, &events->samplers) {
    sampler->running_since = 0;
    sampler->sample.state = SPROF_SAMPLE_NONE;
  }
  events->has_lost_records = events->lacks_descriptors = recorder->family.has_leavers = false;
}

void sprof_events_try_wide(struct sprof_events *events) {
  const struct sprof_scope *scope = &events->recorder->scope;
  events->is_wide = scope->kind == SPROF_SCOPE_CGROUPS || sprof_scope_is_machine(scope);
  struct perf_event_attr attributes = sprof_events_attributes(events, SECOND);
  attributes.disabled = 1;
  events->is_wide = events->is_wide && attach_wide(events, &attributes);
  sprof_events_close_from(events, 0);
}
