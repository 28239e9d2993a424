#include "tracer.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/ptrace.h>

#include "preemption.h"
#include "stop.h"
#include "support/parameter.h"

static SPROF_PARAMETER(
    moving_cost, "record.moving-cost", 1e5, 0, 1e7,
    "nanoseconds that a thread loses by going on from a stop on another processor");

#define LONGEST_WAIT (100 * MILLISECOND)
#define AMPLE_OVERHEAD 0.15
#define TALLY_PERIOD (25 * MILLISECOND)

enum { MOST_WAITERS = 4 };

// A thread that waits for ticks, on one processor at a time. It holds the recorder's lock whenever
// it is awake.
struct waiter {
  struct sprof_tracer *tracer;
  struct sprof_preemption preemption;
  pthread_t thread;
  bool has_thread;
  int cpu; // or -1
};

struct sprof_tracer {
  struct sprof_recorder *recorder;
  struct sprof_engine *engine;
  uint64_t tick_period;
  struct waiter waiters[MOST_WAITERS];
  size_t waiter_count;
  sem_t end;
  struct sprof_thread *thread; // that is being sampled
  uint64_t scanned_at;
  uint64_t cpu_time;      // that the family has had since the last sample
  uint64_t unearned_time; // that it has run or waited, and that has earned no credit yet
  double load;            // how much of the time it ran, at the last scan
  unsigned short seed[3];
};

// The user time that the thread has had since its last sample. Only the ticks of its whole process
// tell how much of its CPU time that is.
static uint64_t unsampled_time(const struct sprof_thread *thread) {
  const struct sprof_process *process = thread->process;
  double user = (double)(process->user_ticks - process->sampled_user_ticks);
  double system = (double)(process->system_ticks - process->sampled_system_ticks);
  uint64_t time =
      thread->schedstat.cpu_time - MIN(thread->sampled_time, thread->schedstat.cpu_time);
  return (uint64_t)((double)time * user / fmax(user + system, 1));
}

static void take_burst(void *context, const struct sprof_registers *registers) {
  struct sprof_tracer *tracer = context;
  const struct sprof_thread *thread = tracer->thread;
  struct sprof_maps *maps = &thread->process->maps;
  sprof_maps_prepare(maps, thread->tid);
  // A thread that lives for less than the time between samples also stands for those that none met.
  uint64_t time = MAX(thread->is_young ? tracer->cpu_time : 0, unsampled_time(thread));
  struct sprof_sample sample = {
      thread->process->pid, thread->tid, 0, registers, time ? time : tracer->tick_period, false};
  const struct sprof_burst *burst;
  int tries = 2;
  do {
    sample.code_version = maps->code_version;
    burst = sprof_engine_run(tracer->engine, &sample);
    sprof_maps_doubt(maps);
    sprof_maps_check(maps, thread->tid, registers->instruction_pointer, burst);
  } while (sample.code_version != maps->code_version && --tries);
  if (tries)
    sprof_backlog_add(&tracer->recorder->backlog, burst, maps, thread->tid);
}

// Since the scan before the last.
static bool is_newborn(const struct sprof_thread *thread) {
  return thread->is_young && thread->recent_time == thread->schedstat.cpu_time;
}

static void scan(struct sprof_tracer *tracer) {
  struct sprof_family *family = &tracer->recorder->family;
  uint64_t now = sprof_now(), interval = now - tracer->scanned_at, cpu_time = 0, waiting = 0;
  sprof_family_scan(family, SPROF_SCAN_QUICK);
  tracer->scanned_at = now;
  sprof_foreach (at, &family->active) {
    const struct sprof_thread *thread = *at;
    // Threads that were born and ended since the last scan have left no figures.
    cpu_time += is_newborn(thread) && thread->stat.state == 'R' ? interval : thread->recent_time;
    waiting += thread->recent_wait;
  }
  tracer->cpu_time += cpu_time;
  tracer->load = fmin((double)cpu_time / (double)interval, 1);
  // On a busy machine, the wait for a processor is part of the program's time, and holds most of
  // the ticks that the tracer wakes for in vain. The kernel reports a wait only once it is over.
  tracer->unearned_time = MIN(tracer->unearned_time + cpu_time + waiting, interval + LONGEST_WAIT);
  uint64_t earned = MIN(tracer->unearned_time, interval);
  tracer->unearned_time -= earned;
  sprof_pace_earn(&tracer->recorder->pace, interval, earned);
}

// Returns what it has cost beyond the tracer's CPU time.
static uint64_t try_to_sample(const struct waiter *waiter, enum sprof_stop_outcome *outcome) {
  struct sprof_tracer *tracer = waiter->tracer;
  struct sprof_recorder *recorder = tracer->recorder;
  struct sprof_thread *thread = NULL;
  enum sprof_preempted where =
      sprof_preemption_find(&waiter->preemption, &recorder->family, &thread);
  if (where == SPROF_PREEMPTED_UNKNOWN || recorder->pace.credit < 0 ||
      thread->process->spared_until > tracer->scanned_at)
    return 0;
  uint64_t cost = 0;
  if (where == SPROF_PREEMPTED_IN_USER_MODE) {
    uint64_t waiting = sprof_preemption_waiting(&waiter->preemption);
    tracer->thread = thread;
    *outcome = sprof_stop(thread, take_burst, tracer);
    recorder->progress->refused += *outcome == SPROF_STOP_REFUSED;
    if (*outcome != SPROF_STOP_TAKEN)
      return 0;
    thread->sampled_time = thread->schedstat.cpu_time;
    thread->process->sampled_user_ticks = thread->process->user_ticks;
    thread->process->sampled_system_ticks = thread->process->system_ticks;
    // On a busy machine the tracer must wait for a processor, and the thread waits with it.
    cost = (uint64_t)moving_cost +
           (recorder->pace.is_eager ? 0 : sprof_preemption_waiting(&waiter->preemption) - waiting);
  }
  // A tick in the kernel stands for the kernel's time, which is not counted.
  thread->is_young = false;
  tracer->cpu_time = 0;
  return cost;
}

static bool has_other_waiter(const struct waiter *waiter, int cpu) {
  const struct sprof_tracer *tracer = waiter->tracer;
  for (size_t i = 0; i < tracer->waiter_count; i++)
    if (&tracer->waiters[i] != waiter && tracer->waiters[i].cpu == cpu)
      return true;
  return false;
}

// At random, that of a thread that was running or has run much.
static void choose_cpu(struct waiter *waiter) {
  struct sprof_tracer *tracer = waiter->tracer;
  const struct sprof_thread *chosen = NULL;
  double sum = 0;
  sprof_foreach (at, &tracer->recorder->family.active) {
    const struct sprof_thread *thread = *at;
    if (has_other_waiter(waiter, thread->stat.cpu))
      continue;
    bool will_run = thread->stat.state == 'R' && !is_newborn(thread);
    double chance = (double)(MIN(thread->recent_time, tracer->tick_period) +
                             (will_run ? tracer->tick_period : 1));
    sum += chance;
    if (erand48(tracer->seed) * sum < chance)
      chosen = thread;
  }
  // One that has just been stopped tends to go on elsewhere.
  struct sprof_stat now =
      chosen ? sprof_read_stat(chosen->process->pid, chosen->tid) : (struct sprof_stat){0};
  if (now.state && !has_other_waiter(waiter, now.cpu))
    waiter->cpu = now.cpu;
}

// The time before which no tick is wanted.
static uint64_t choose_time(const struct waiter *waiter, uint64_t cost) {
  struct sprof_tracer *tracer = waiter->tracer;
  // It would only get in the way of the waiter that has the program's one processor.
  if (waiter->cpu < 0 && waiter != tracer->waiters)
    return sprof_now() + TALLY_PERIOD;
  const struct sprof_pace *pace = &tracer->recorder->pace;
  // Ticks are regular enough; the choice among them should not keep step with the program too.
  double debt = fmax(-pace->credit, 0) * (1 + 0.3 * erand48(tracer->seed));
  if (!tracer->recorder->family.active.count)
    debt = fmax(debt, (double)cost);
  return sprof_now() + MIN((uint64_t)(debt / sprof_pace_share(pace)), LONGEST_WAIT);
}

static void *run_waiter(void *argument) {
  struct waiter *waiter = argument;
  struct sprof_tracer *tracer = waiter->tracer;
  struct sprof_recorder *recorder = tracer->recorder;
  sprof_preemption_enter(&waiter->preemption);
  uint64_t next = 0, counted = sprof_clock(CLOCK_THREAD_CPUTIME_ID);
  enum sprof_stop_outcome outcome = SPROF_STOP_MISSED;
  for (int cpu = -1; outcome != SPROF_STOP_ABANDONED;) {
    if (waiter->cpu != cpu)
      sprof_move_to_cpu(cpu = waiter->cpu);
    if (!sprof_preemption_wait(&waiter->preemption, next, &tracer->end))
      break;
    sprof_recorder_lock_awake(recorder);
    if (tracer->scanned_at < waiter->preemption.tick)
      scan(tracer);
    uint64_t cost = try_to_sample(waiter, &outcome);
    choose_cpu(waiter);
    uint64_t pause = sprof_clock(CLOCK_THREAD_CPUTIME_ID) - counted;
    counted += pause;
    recorder->progress->longest_pause = MAX(recorder->progress->longest_pause, pause);
    // Nothing is taken from a program that does not run.
    cost += recorder->family.active.count ? sprof_pause_cost(pause) : 0;
    sprof_pace_spend(&recorder->pace, cost);
    next = choose_time(waiter, pause);
    pthread_mutex_unlock(&recorder->lock);
  }
  sprof_preemption_leave(&waiter->preemption);
  return NULL;
}

// A waiter ends to let go of a thread that it could not stop.
static uint64_t advance(void *state, uint64_t own_cost) {
  struct sprof_tracer *tracer = state;
  pthread_mutex_lock(&tracer->recorder->lock);
  sprof_pace_spend(&tracer->recorder->pace, (uint64_t)((double)own_cost * tracer->load));
  pthread_mutex_unlock(&tracer->recorder->lock);
  for (size_t i = 0; i < tracer->waiter_count; i++) {
    struct waiter *waiter = &tracer->waiters[i];
    if (!waiter->has_thread || !pthread_tryjoin_np(waiter->thread, NULL))
      waiter->has_thread = sprof_start_thread(&waiter->thread, run_waiter, waiter);
  }
  return sprof_now() + TALLY_PERIOD;
}

static void destroy(void *state) {
  struct sprof_tracer *tracer = state;
  for (size_t i = 0; i < tracer->waiter_count; i++)
    sem_post(&tracer->end);
  for (size_t i = 0; i < tracer->waiter_count; i++)
    if (tracer->waiters[i].has_thread)
      sprof_join_thread(tracer->waiters[i].thread);
  sem_destroy(&tracer->end);
  sprof_engine_destroy(tracer->engine);
  free(tracer);
}

struct sprof_error *sprof_tracer_start(struct sprof_recorder *recorder,
                                       struct sprof_engine *engine) {
  // It cannot succeed, but says whether it would be allowed to.
  if (ptrace(PTRACE_INTERRUPT, recorder->pid, 0, 0) && errno != ESRCH)
    return sprof_error_create("cannot use ptrace (%s); set kernel.yama.ptrace_scope to 0 (1 is "
                              "enough for a command), and let a container's seccomp profile allow "
                              "ptrace",
                              strerror(errno));
  struct sprof_preemption preemption;
  SPROF_TRY(sprof_error_prefix(sprof_preemption_init(&preemption),
                               "cannot tell when it is safe to stop a thread"));
  struct sprof_tracer *tracer = SPROF_NEW(struct sprof_tracer, 1);
  *tracer = (struct sprof_tracer){.recorder = recorder,
                                  .engine = engine,
                                  .tick_period = preemption.tick_period,
                                  .scanned_at = sprof_now()};
  // One takes as many samples as a small overhead allows.
  tracer->waiter_count =
      recorder->pace.overhead < AMPLE_OVERHEAD ? 1 : MIN(sprof_count_cpus(), MOST_WAITERS);
  for (size_t i = 0; i < tracer->waiter_count; i++)
    tracer->waiters[i] = (struct waiter){.tracer = tracer, .preemption = preemption, .cpu = -1};
  sem_init(&tracer->end, 0, 0);
  recorder->family.most_descriptors = recorder->descriptor_limit / 4;
  recorder->state = tracer;
  recorder->advance = advance;
  recorder->destroy = destroy;
  return NULL;
}
