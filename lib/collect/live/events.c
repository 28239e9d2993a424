// Attaches events to the family's threads, and closes them again as the duty cycle says.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "sampler.h"
#include "support/parameter.h"

static SPROF_PARAMETER(server_factor, "record.server-factor", 2.1, 0.1, 100,
                       "how many times more a burst costs a server than another program");

enum {
  MOST_RING_PAGES = 32,
  LEAST_RING_PAGES = 2,
  DESCRIPTORS_PER_ENGINE = 256, // of the limit; an engine keeps some open
  DESCRIPTORS_PER_ANCHOR = 16,
  LEAST_FORKS_TO_ANCHOR = 4,
  MOST_SWEEPS = 4,
  MOST_POLLED = 16,
  ADVANCES_PER_MEASURE = 8,
  CREDIT_PER_REVIEW = 10, // times its cost
  // In nanoseconds.
  GUESSED_DELAY = 25000,
  GUESSED_BURST_COST = 500000,
  WAKING_COST = 50, // for each event on a ring, whenever its reader is woken
};

// Where descriptors are short, the busiest threads are chosen anew, but no sooner than this.
#define LEAST_TIME_TO_REATTACH (100 * MILLISECOND)
// A thread that is not back from its call by now waits for work, or has moved to another processor.
#define LONGEST_BREAKPOINT (250 * MILLISECOND)
#define SHORTEST_REVIEW_PERIOD (250 * MILLISECOND)

static struct sprof_error *explain_refusal(void) {
  const char *remedy =
      errno == ENOMEM
          ? "raise the limit on locked memory (ulimit -l), or kernel.perf_event_mlock_kb"
      : errno == EMFILE ? "raise the limit on open files (ulimit -n)"
                        : "be the program's user and set kernel.perf_event_paranoid to 2 or less, "
                          "or have CAP_PERFMON (above 2, CAP_SYS_ADMIN), and let a container's "
                          "seccomp profile allow perf_event_open";
  return sprof_error_create("cannot use perf events (%s); %s", strerror(errno), remedy);
}

static struct perf_event_attr attributes_for(const struct sprof_events *events, uint64_t period) {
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

// Needs the lock.
static void expire_breakpoints(struct sprof_events *events, uint64_t time) {
  sprof_foreach (sampler, &events->samplers)
    sprof_breakpoints_expire(&sampler->breakpoints, time);
}

static void close_from(struct sprof_events *events, size_t first) {
  while (events->fds.count > first)
    close(events->fds.items[--events->fds.count]);
}

// When a task gives way to one that inherited all its events, the kernel swaps their events instead
// of stopping them. A child then ends with what its parent has run of the period, and a parent that
// forks often is never sampled. An event that is not inherited prevents the swap. Needs the lock.
static void anchor_parents(struct sprof_events *events) {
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

// On all processors or on none. False, with errno set, on failure. `target` is a thread, or for
// wide events a cgroup's descriptor or -1.
static bool attach_target(struct sprof_events *events, const struct perf_event_attr *attributes,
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
      close_from(events, first);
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
  bool all = scope->kind != SPROF_SCOPE_ALL || attach_target(events, attributes, -1);
  sprof_foreach (folder, &scope->cgroups) {
    int fd = open(*folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    all &= fd >= 0 && attach_target(events, attributes, fd);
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
  const struct perf_event_attr attributes = attributes_for(events, events->period);
  pthread_mutex_unlock(&recorder->lock);
  int cause = attach_target(events, &attributes, candidate.tid) ? 0 : errno;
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
  const struct perf_event_attr attributes = attributes_for(events, events->period);
  pthread_mutex_unlock(&recorder->lock);
  attach_wide(events, &attributes);
  pthread_mutex_lock(&recorder->lock);
}

static void sweep(struct sprof_events *events) {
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

static void detach(struct sprof_events *events) {
  struct sprof_recorder *recorder = events->recorder;
  pthread_mutex_unlock(&recorder->lock);
  close_from(events, 0);
  pthread_mutex_lock(&recorder->lock);
  sprof_events_drain(events);
  expire_breakpoints(events, UINT64_MAX);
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

static void publish_period(struct sprof_events *events) {
  events->period = events->duty.period;
  if (events->period)
    events->sample_time = (uint64_t)((double)events->period * events->duty.scale);
}

static unsigned wanted_parts(const struct sprof_events *events) {
  return events->takes_bursts ? sprof_duty_parts(&events->duty) : 1;
}

// An inherited event keeps its period, so a new period takes new events.
static void set_period(struct sprof_events *events, uint64_t period) {
  uint64_t start = sprof_clock(CLOCK_THREAD_CPUTIME_ID);
  detach(events);
  sprof_duty_set_period(&events->duty, &events->recorder->pace, period);
  publish_period(events);
  events->parts = wanted_parts(events);
  if (period) {
    sweep(events);
    events->duty.attach_cost = (double)(sprof_clock(CLOCK_THREAD_CPUTIME_ID) - start);
  }
}

// Whether a process has lost its events and lives on, as does one that has gained privileges.
static bool find_survivors(struct sprof_events *events) {
  struct sprof_family *family = &events->recorder->family;
  SPROF_AUTO __typeof__(events->ended) ended = events->ended;
  events->ended = (__typeof__(events->ended)){0};
  pthread_mutex_unlock(&events->recorder->lock);
  sprof_foreach (pid, &ended) {
    struct sprof_stat stat = sprof_read_stat(*pid, *pid);
    *pid = stat.state && !stat.is_exiting ? *pid : 0;
  }
  pthread_mutex_lock(&events->recorder->lock);
  bool any = false;
  sprof_foreach (pid, &ended)
    any |= *pid && !sprof_family_add(family, *pid, *pid)->has_events;
  return any;
}

// Counts the samples that they would have had.
static void count_refusals(struct sprof_events *events) {
  size_t kept = 0;
  sprof_foreach (pid, &events->refusers) {
    struct sprof_process *process = sprof_family_process(&events->recorder->family, *pid);
    uint64_t time = process ? sprof_cpu_time(*pid, SPROF_RUN_TIME) : 0;
    if (!time || !process->refused_time)
      continue;
    uint64_t samples = (time - MIN(time, process->refused_time)) / events->sample_time;
    events->recorder->progress->refused += samples;
    process->refused_time += samples * events->sample_time;
    events->refusers.items[kept++] = *pid;
  }
  events->refusers.count = kept;
}

// That takes too long for a sampler to do.
static void add_engine(struct sprof_events *events) {
  struct sprof_engine *engine = NULL;
  pthread_mutex_unlock(&events->recorder->lock);
  sprof_error_destroy(sprof_engine_create(SPROF_USUAL_CODE_CACHE, &engine));
  pthread_mutex_lock(&events->recorder->lock);
  if (engine)
    sprof_push(&events->idle_engines, engine);
  events->engine_count++;
  events->lacks_engines = false;
}

// While no events tell, what the processes that are known have had since the last call.
static void poll_cpu_time(struct sprof_events *events, struct sprof_activity *activity) {
  const struct sprof_family *family = &events->recorder->family;
  uint64_t sum = 0, before = events->polled_time;
  size_t polled = 0;
  bool has_lost_one = false;
  for (size_t i = 0; i < family->threads.count && polled < MOST_POLLED; i++) {
    const struct sprof_thread *thread = family->threads.items[i];
    if (thread->tid == thread->process->pid) {
      uint64_t time = sprof_cpu_time(thread->tid, SPROF_RUN_TIME);
      has_lost_one |= !time; // another may have taken over its work
      sum += time;
      polled++;
    }
  }
  events->polled_time = sum;
  activity->cpu_time = before && sum > before ? (double)(sum - before) : 0;
  activity->polled_all =
      before && polled < MOST_POLLED && !has_lost_one && !sprof_scope_is_open(family->scope);
}

static bool should_reattach(const struct sprof_events *events) {
  bool misses_threads =
      events->lacks_descriptors && events->duty.attached_time > LEAST_TIME_TO_REATTACH;
  return (misses_threads || events->has_lost_records || events->parts != wanted_parts(events)) &&
         sprof_duty_may_reattach(&events->duty, &events->recorder->pace);
}

// Processes enter and leave an open scope without a record. Returns whether to attach anew.
static bool review_scope(struct sprof_events *events, uint64_t now) {
  struct sprof_recorder *recorder = events->recorder;
  if (!events->period || !sprof_scope_is_open(&recorder->scope) || now < events->next_review)
    return false;
  uint64_t start = sprof_clock(CLOCK_THREAD_CPUTIME_ID);
  size_t before = events->fds.count;
  if (events->is_wide)
    sprof_family_prune(&recorder->family);
  else
    sweep(events);
  double cost = (double)(sprof_clock(CLOCK_THREAD_CPUTIME_ID) - start);
  events->next_review = now + MAX(SHORTEST_REVIEW_PERIOD,
                                  (uint64_t)(CREDIT_PER_REVIEW * cost / recorder->pace.overhead));
  if (events->is_wide)
    return sprof_scope_version(&recorder->scope) != events->scope_version;
  // The events of threads that have ended stay open until all are closed.
  return recorder->family.has_leavers ||
         before > 2 * (recorder->family.threads.count + 1) * events->samplers.count;
}

static uint64_t advance(void *state, uint64_t own_cost) {
  uint64_t own_time = sprof_clock(CLOCK_THREAD_CPUTIME_ID);
  struct sprof_events *events = state;
  struct sprof_recorder *recorder = events->recorder;
  own_time -= events->own_time;
  events->own_time += own_time;
  // In a virtual machine, it changes with the host's load.
  if (events->period && ++events->advances % ADVANCES_PER_MEASURE == 0)
    events->duty.timer_cost = (3 * events->duty.timer_cost + sprof_measure_timer_cost()) / 4;
  pthread_mutex_lock(&recorder->lock);
  events->interrupt_cost =
      sprof_duty_interrupt_cost(&events->duty) + WAKING_COST * recorder->family.threads.count;
  sprof_events_drain(events);
  struct sprof_activity activity = events->activity;
  events->activity = (struct sprof_activity){0};
  uint64_t now = sprof_now();
  activity.wall_time = (double)(now - events->advanced_at);
  events->advanced_at = now;
  expire_breakpoints(events, now - MIN(now, LONGEST_BREAKPOINT));
  if (events->period)
    events->polled_time = 0;
  else
    poll_cpu_time(events, &activity);
  // A server's clients and peers wait for whatever processor the recorder takes, and its large
  // working set takes longer to come back into the caches.
  if (sprof_duty_is_serving(&events->duty)) {
    own_cost = own_time;
    activity.sample_cost *= server_factor;
  }
  // Little is taken from a program that hardly runs.
  sprof_pace_spend(&recorder->pace,
                   (uint64_t)((double)own_cost * MIN(activity.cpu_time / activity.wall_time, 1)));
  uint64_t period = sprof_duty_advance(&events->duty, &recorder->pace, &activity);
  bool has_survivors = find_survivors(events);
  if (period != events->period || (period && should_reattach(events)) || review_scope(events, now))
    set_period(events, period);
  else if (period && has_survivors)
    sweep(events);
  publish_period(events);
  if (period && !events->is_wide)
    anchor_parents(events);
  count_refusals(events);
  if (events->lacks_engines && events->engine_count < events->most_engines)
    add_engine(events);
  uint64_t wait = sprof_duty_wait(&events->duty, &recorder->pace);
  pthread_mutex_unlock(&recorder->lock);
  return sprof_now() + wait;
}

static void disown(void *state) {
  close_from(state, 0);
  expire_breakpoints(state, UINT64_MAX);
}

static void close_rings(struct sprof_events *events) {
  sprof_foreach (sampler, &events->samplers)
    sprof_ring_deinit(&sampler->ring);
  events->samplers.count = 0;
}

static void destroy(void *state) {
  struct sprof_events *events = state;
  close_from(events, 0);
  eventfd_write(events->end_fd, 1);
  sprof_foreach (sampler, &events->samplers)
    if (sampler->has_thread)
      sprof_join_thread(sampler->thread);
  sprof_events_drain(events);
  expire_breakpoints(events, UINT64_MAX);
  close_rings(events);
  if (events->end_fd >= 0)
    close(events->end_fd);
  sprof_foreach (engine, &events->idle_engines)
    sprof_engine_destroy(*engine);
  free(events->idle_engines.items);
  free(events->samplers.items);
  free(events->fds.items);
  free(events->refusers.items);
  free(events->ended.items);
  free(events->bytes.items);
  free(events->records.items);
  free(events);
}

// False, with errno set, on failure. A processor that is offline gets none.
static bool open_rings(struct sprof_events *events, size_t pages) {
  for (long cpu = 0, count = sysconf(_SC_NPROCESSORS_CONF); cpu < count; cpu++) {
    struct sprof_sampler sampler = {.events = events};
    if (sprof_ring_init(&sampler.ring, (int)cpu, pages))
      sprof_push(&events->samplers, sampler);
    else if (errno != ENODEV)
      return false;
  }
  return events->samplers.count;
}

static void try_wide(struct sprof_events *events) {
  const struct sprof_scope *scope = &events->recorder->scope;
  events->is_wide = scope->kind == SPROF_SCOPE_CGROUPS || sprof_scope_is_machine(scope);
  struct perf_event_attr attributes = attributes_for(events, SECOND);
  attributes.disabled = 1;
  events->is_wide = events->is_wide && attach_wide(events, &attributes);
  close_from(events, 0);
}

// A command keeps its events, from its exec on. With a process it is only a trial, for which its
// first thread may be too late.
static bool attach_first(struct sprof_events *events) {
  struct sprof_recorder *recorder = events->recorder;
  uint64_t period = sprof_duty_best_period(&events->duty, &recorder->pace);
  events->sample_time = events->first_sample_time = period;
  struct perf_event_attr attributes = attributes_for(events, period);
  attributes.disabled = 1;
  attributes.enable_on_exec = recorder->is_command;
  uint64_t start = sprof_clock(CLOCK_THREAD_CPUTIME_ID);
  if (!attach_target(events, &attributes, recorder->pid) && errno != ESRCH)
    return false;
  if (!recorder->is_command) {
    close_from(events, 0);
    try_wide(events);
    return true;
  }
  events->duty.attach_cost = (double)(sprof_clock(CLOCK_THREAD_CPUTIME_ID) - start);
  sprof_family_add(&recorder->family, recorder->pid, recorder->pid)->has_events = true;
  sprof_duty_set_period(&events->duty, &events->recorder->pace, period);
  publish_period(events);
  return true;
}

static struct sprof_error *prepare(struct sprof_events *events) {
  for (size_t pages = MOST_RING_PAGES; !open_rings(events, pages); pages /= 2) {
    if (errno != ENOMEM || pages == LEAST_RING_PAGES)
      return explain_refusal();
    close_rings(events);
  }
  sprof_duty_init(&events->duty, sprof_measure_timer_cost(), events->samplers.count,
                  events->takes_bursts ? GUESSED_BURST_COST : 0);
  events->interrupt_cost = sprof_duty_interrupt_cost(&events->duty);
  events->end_fd = eventfd(0, EFD_CLOEXEC);
  if (events->end_fd < 0 || !attach_first(events))
    return explain_refusal();
  sprof_foreach (sampler, &events->samplers) {
    sampler->has_thread = sprof_start_thread(&sampler->thread, sprof_sampler_run, sampler);
    if (!sampler->has_thread)
      return sprof_error_create("cannot start a thread for each processor (%s); raise the limit on "
                                "processes (ulimit -u)",
                                strerror(errno));
  }
  return NULL;
}

struct sprof_error *sprof_events_start(struct sprof_recorder *recorder,
                                       struct sprof_engine *engine) {
  struct sprof_events *events = SPROF_NEW(struct sprof_events, 1);
  *events =
      (struct sprof_events){.recorder = recorder,
                            .takes_bursts = engine,
                            .end_fd = -1,
                            .parts = 1,
                            .usual_delay = GUESSED_DELAY,
                            .engine_count = 1,
                            .most_engines = MIN(recorder->descriptor_limit / DESCRIPTORS_PER_ENGINE,
                                                recorder->is_frugal ? 1 : MOST_ENGINES)};
  struct sprof_error *error = prepare(events);
  if (error) {
    destroy(events);
    return error;
  }
  if (engine)
    sprof_push(&events->idle_engines, engine);
  events->advanced_at = sprof_now();
  events->own_time = sprof_clock(CLOCK_THREAD_CPUTIME_ID);
  recorder->state = events;
  recorder->advance = advance;
  recorder->disown = disown;
  recorder->destroy = destroy;
  return NULL;
}
