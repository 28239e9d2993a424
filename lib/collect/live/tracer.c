#include "tracer.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/ptrace.h>

#include "preemption.h"
#include "stop.h"

// The thread mostly goes on from a stop on another processor, whose caches are cold.
#define MOVING_COST (100 * MICROSECOND)
// Code that is in no file cannot be checked, so no mapping is trusted for longer than this.
#define MOST_MAPS_AGE SECOND
#define LONGEST_WAIT (100 * MILLISECOND)
#define TALLY_PERIOD (25 * MILLISECOND)

// Its thread holds the recorder's lock whenever it is awake.
struct sprof_tracer {
  struct sprof_recorder *recorder;
  struct sprof_engine *engine;
  struct sprof_preemption preemption;
  pthread_t own_thread;
  bool has_thread;
  sem_t end;
  struct sprof_thread *thread; // that is being sampled
  uint64_t scanned_at;
  uint64_t cpu_time; // that the family has had since the last sample
  double load;       // how much of the time it ran, at the last scan
  unsigned short seed[3];
};

// The CPU time that the thread has had since its last sample.
static uint64_t unsampled_time(const struct sprof_thread *thread) {
  return thread->schedstat.cpu_time - MIN(thread->sampled_time, thread->schedstat.cpu_time);
}

static void check_mappings(const struct sprof_burst *burst, struct sprof_maps *maps, pid_t tid) {
  enum { MOST_CHECKED = 8 };
  struct sprof_vma checked[MOST_CHECKED];
  size_t count = 0;
  sprof_foreach (run, &burst->runs) {
    bool is_checked = false;
    for (size_t i = 0; i < count; i++)
      is_checked |= run->begin - checked[i].start < checked[i].end - checked[i].start;
    if (is_checked)
      continue;
    sprof_maps_check(maps, tid, run->begin);
    const struct sprof_vma *vma = sprof_maps_find(maps, tid, run->begin);
    if (!vma || count == MOST_CHECKED)
      return;
    checked[count++] = *vma;
  }
}

static void take_burst(void *context, const struct sprof_registers *registers) {
  struct sprof_tracer *tracer = context;
  const struct sprof_thread *thread = tracer->thread;
  struct sprof_maps *maps = &thread->process->maps;
  maps->is_current &= sprof_now() - maps->read_at < MOST_MAPS_AGE;
  sprof_maps_prepare(maps, thread->tid);
  // A thread that lives for less than the time between samples also stands for those that none met.
  uint64_t time = MAX(thread->is_young ? tracer->cpu_time : 0, unsampled_time(thread));
  struct sprof_sample sample = {thread->process->pid, thread->tid, 0, registers,
                                time ? time : tracer->preemption.tick_period};
  const struct sprof_burst *burst;
  int tries = 2;
  do {
    sample.code_version = maps->code_version;
    burst = sprof_engine_run(tracer->engine, &sample);
    check_mappings(burst, maps, thread->tid);
    if (!burst->runs.count)
      sprof_maps_check(maps, thread->tid, registers->instruction_pointer);
  } while (sample.code_version != maps->code_version && --tries);
  if (tries)
    sprof_backlog_add(&tracer->recorder->backlog, burst, maps, thread->tid);
}

static void scan(struct sprof_tracer *tracer) {
  struct sprof_family *family = &tracer->recorder->family;
  uint64_t now = sprof_now(), interval = now - tracer->scanned_at, cpu_time = 0;
  sprof_family_scan(family, SPROF_SCAN_QUICK);
  tracer->scanned_at = now;
  sprof_foreach (at, &family->active) {
    const struct sprof_thread *thread = *at;
    // Threads that were born and ended since the last scan have left no figures.
    bool is_newborn = thread->is_young && thread->recent_time == thread->schedstat.cpu_time;
    cpu_time += is_newborn && thread->stat.state == 'R' ? interval : thread->recent_time;
  }
  tracer->cpu_time += cpu_time;
  tracer->load = fmin((double)cpu_time / (double)interval, 1);
  sprof_pace_earn(&tracer->recorder->pace, interval, cpu_time);
}

// Returns what it has cost beyond the tracer's CPU time.
static uint64_t try_to_sample(struct sprof_tracer *tracer, enum sprof_stop_outcome *outcome) {
  struct sprof_recorder *recorder = tracer->recorder;
  struct sprof_thread *thread = NULL;
  enum sprof_preempted where =
      sprof_preemption_find(&tracer->preemption, &recorder->family, &thread);
  if (where == SPROF_PREEMPTED_UNKNOWN || recorder->pace.credit < 0 ||
      thread->process->spared_until > tracer->scanned_at)
    return 0;
  uint64_t cost = 0;
  if (where == SPROF_PREEMPTED_IN_USER_MODE) {
    uint64_t waiting = sprof_preemption_waiting(&tracer->preemption);
    tracer->thread = thread;
    *outcome = sprof_stop(thread, take_burst, tracer);
    recorder->progress->refused += *outcome == SPROF_STOP_REFUSED;
    recorder->progress->deferred += *outcome == SPROF_STOP_DEFERRED;
    if (*outcome != SPROF_STOP_TAKEN)
      return 0;
    // On a busy machine the tracer must wait for a processor, and the thread waits with it.
    cost = MOVING_COST +
           (recorder->pace.is_eager ? 0 : sprof_preemption_waiting(&tracer->preemption) - waiting);
  }
  // A tick in the kernel stands for the kernel's time, which is not counted.
  thread->sampled_time = thread->schedstat.cpu_time;
  thread->is_young = false;
  tracer->cpu_time = 0;
  return cost;
}

// That of a thread that was running or has run much, at random; or -1.
static int choose_cpu(struct sprof_tracer *tracer) {
  int cpu = -1;
  double sum = 0;
  sprof_foreach (at, &tracer->recorder->family.active) {
    const struct sprof_thread *thread = *at;
    // A thread that has just been sampled tends to go on elsewhere.
    double chance = (double)(MIN(thread->recent_time, tracer->preemption.tick_period) +
                             (thread->stat.state == 'R' ? tracer->preemption.tick_period : 1));
    sum += chance;
    if (erand48(tracer->seed) * sum < chance)
      cpu = sprof_read_stat(thread->process->pid, thread->tid).cpu;
  }
  return cpu;
}

// The time before which no tick is wanted.
static uint64_t choose_time(struct sprof_tracer *tracer, uint64_t cost) {
  const struct sprof_pace *pace = &tracer->recorder->pace;
  // Ticks are regular enough; the choice among them should not keep step with the program too.
  double debt = fmax(-pace->credit, 0) * (1 + 0.3 * erand48(tracer->seed));
  if (!tracer->recorder->family.active.count)
    debt = fmax(debt, (double)cost);
  return sprof_now() + MIN((uint64_t)(debt / sprof_pace_share(pace)), LONGEST_WAIT);
}

static void *run(void *argument) {
  struct sprof_tracer *tracer = argument;
  struct sprof_recorder *recorder = tracer->recorder;
  sprof_preemption_enter(&tracer->preemption, recorder->pid);
  uint64_t next = 0, counted = sprof_clock(CLOCK_THREAD_CPUTIME_ID);
  enum sprof_stop_outcome outcome = SPROF_STOP_MISSED;
  while (outcome != SPROF_STOP_ABANDONED &&
         sprof_preemption_wait(&tracer->preemption, next, &tracer->end)) {
    pthread_mutex_lock(&recorder->lock);
    scan(tracer);
    uint64_t cost = try_to_sample(tracer, &outcome);
    int cpu = choose_cpu(tracer);
    uint64_t pause = sprof_clock(CLOCK_THREAD_CPUTIME_ID) - counted;
    counted += pause;
    recorder->progress->longest_pause = MAX(recorder->progress->longest_pause, pause);
    // Nothing is taken from a program that does not run.
    cost += recorder->family.active.count ? sprof_pause_cost(pause) : 0;
    sprof_pace_spend(&recorder->pace, cost);
    next = choose_time(tracer, pause);
    pthread_mutex_unlock(&recorder->lock);
    if (outcome != SPROF_STOP_ABANDONED && cpu >= 0 && cpu != sched_getcpu())
      sprof_move_to_cpu(cpu);
  }
  sprof_preemption_leave(&tracer->preemption);
  return NULL;
}

static uint64_t advance(void *state, uint64_t own_cost) {
  struct sprof_tracer *tracer = state;
  pthread_mutex_lock(&tracer->recorder->lock);
  sprof_pace_spend(&tracer->recorder->pace, (uint64_t)((double)own_cost * tracer->load));
  pthread_mutex_unlock(&tracer->recorder->lock);
  if (!tracer->has_thread || !pthread_tryjoin_np(tracer->own_thread, NULL))
    tracer->has_thread = sprof_start_thread(&tracer->own_thread, run, tracer);
  return sprof_now() + TALLY_PERIOD;
}

static void destroy(void *state) {
  struct sprof_tracer *tracer = state;
  sem_post(&tracer->end);
  if (tracer->has_thread)
    pthread_join(tracer->own_thread, NULL);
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
  *tracer = (struct sprof_tracer){
      .recorder = recorder, .engine = engine, .preemption = preemption, .scanned_at = sprof_now()};
  sem_init(&tracer->end, 0, 0);
  recorder->family.most_descriptors = recorder->descriptor_limit / 4;
  recorder->state = tracer;
  recorder->advance = advance;
  recorder->destroy = destroy;
  return NULL;
}
