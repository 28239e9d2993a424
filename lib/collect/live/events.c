// Starts and ends the samplers, and has the events attached and closed as the duty cycle says.
#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "attach.h"
#include "support/parameter.h"

static SPROF_PARAMETER(server_factor, "record.server-factor", 3, 0.1, 100,
                       "how many times more a burst costs a server than another program");

enum {
  MOST_RING_PAGES = 32,
  LEAST_RING_PAGES = 2,
  DESCRIPTORS_PER_ENGINE = 256, // of the limit; an engine keeps some open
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
  sprof_events_detach(events);
  sprof_duty_set_period(&events->duty, &events->recorder->pace, period);
  publish_period(events);
  events->parts = wanted_parts(events);
  if (period) {
    sprof_events_sweep(events);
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
    sprof_events_sweep(events);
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
  sprof_events_expire_breakpoints(events, now - MIN(now, LONGEST_BREAKPOINT));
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
    sprof_events_sweep(events);
  publish_period(events);
  if (period && !events->is_wide)
    sprof_events_anchor_parents(events);
  count_refusals(events);
  if (events->lacks_engines && events->engine_count < events->most_engines)
    add_engine(events);
  uint64_t wait = sprof_duty_wait(&events->duty, &recorder->pace);
  pthread_mutex_unlock(&recorder->lock);
  return sprof_now() + wait;
}

static void disown(void *state) {
  sprof_events_close_from(state, 0);
  sprof_events_expire_breakpoints(state, UINT64_MAX);
}

static void close_rings(struct sprof_events *events) {
  sprof_foreach (sampler, &events->samplers)
    sprof_ring_deinit(&sampler->ring);
  events->samplers.count = 0;
}

static void destroy(void *state) {
  struct sprof_events *events = state;
  sprof_events_close_from(events, 0);
  eventfd_write(events->end_fd, 1);
  sprof_foreach (sampler, &events->samplers)
    if (sampler->has_thread)
      sprof_join_thread(sampler->thread);
  sprof_events_drain(events);
  sprof_events_expire_breakpoints(events, UINT64_MAX);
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

// A command keeps its events, from its exec on. With a process it is only a trial, for which its
// first thread may be too late.
static bool attach_first(struct sprof_events *events) {
  struct sprof_recorder *recorder = events->recorder;
  uint64_t period = sprof_duty_best_period(&events->duty, &recorder->pace);
  events->sample_time = events->first_sample_time = period;
  struct perf_event_attr attributes = sprof_events_attributes(events, period);
  attributes.disabled = 1;
  attributes.enable_on_exec = recorder->is_command;
  uint64_t start = sprof_clock(CLOCK_THREAD_CPUTIME_ID);
  if (!sprof_events_attach(events, &attributes, recorder->pid) && errno != ESRCH)
    return false;
  if (!recorder->is_command) {
    sprof_events_close_from(events, 0);
    sprof_events_try_wide(events);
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
