#include "preemption.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

// In nanoseconds.
enum {
  EARLINESS = 15000,     // by how much a measured phase may be wrong
  TIME_TO_SLEEP = 50000, // a tick that is nearer than this is let pass
  LATEST_WAKING = 100000,
  SLACK = 2 * LATEST_WAKING,
  SAME_MOMENT = 300,
  END_OF_INTERRUPT = 3000, // beside the setting of timers
};

enum { SCHED_SIZE = 4096 };

// The coarse clock moves at each tick, or later if the processor that keeps it is held up. The last
// moment before it does is the tick's, unless the processor was taken meanwhile. Returns `period`
// on failure.
static uint64_t measure_phase(uint64_t period) {
  enum { WANTED = 4, MOST_TRIES = 100, PROMPT = 60000 };
  uint64_t phase = period;
  for (int tries = 0, found = 0, round = 0; tries < MOST_TRIES && found < WANTED; tries++) {
    uint64_t coarse = sprof_clock(CLOCK_MONOTONIC_COARSE), now = sprof_now(), last = now;
    for (; sprof_clock(CLOCK_MONOTONIC_COARSE) == coarse; now = sprof_now())
      last = now;
    bool is_prompt = sprof_now() - last < PROMPT;
    // Most kernels tick at round times. On a busy machine, the tick itself takes the processor.
    if ((last + EARLINESS) % period < 2 * (uint64_t)EARLINESS && (is_prompt || ++round == 2))
      return 0;
    if (is_prompt && (!found++ || (last - phase) % period > period / 2))
      phase = last % period;
  }
  return phase;
}

struct sprof_error *sprof_preemption_init(struct sprof_preemption *preemption) {
  SPROF_AUTO char *own = sprof_proc_read("/proc/self/schedstat");
  if (!own || !strcmp(own, "0 0 0\n"))
    return sprof_error_create("this kernel keeps no /proc/PID/schedstat; use one with "
                              "CONFIG_SCHED_INFO, or allow perf events");
  struct timespec resolution;
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  uint64_t period = (uint64_t)resolution.tv_nsec;
  uint64_t phase = period > SLACK ? measure_phase(period) : period;
  if (phase == period)
    return sprof_error_create("the kernel's timer ticks could not be timed; try again when the "
                              "machine is less busy, or allow perf events");
  *preemption = (struct sprof_preemption){
      .tick_period = period, .tick_phase = phase, .timer_cost = sprof_measure_timer_cost()};
  return NULL;
}

void sprof_preemption_enter(struct sprof_preemption *preemption) {
  // With slack, a timer that is due a little before the tick is served by the tick. A real-time
  // thread has none, and so must know the very time.
  if (!preemption->tick_phase)
    sprof_ask_to_preempt();
  prctl(PR_SET_TIMERSLACK, SLACK);
  preemption->schedstat_fd = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
  preemption->sched_fd = open("/proc/thread-self/sched", O_RDONLY | O_CLOEXEC);
}

void sprof_preemption_leave(struct sprof_preemption *preemption) {
  if (preemption->schedstat_fd >= 0)
    close(preemption->schedstat_fd);
  if (preemption->sched_fd >= 0)
    close(preemption->sched_fd);
}

// From a thread's "sched", which has lines of "NAME : NUMBER". Zeros if there is none.
struct sched {
  double updated_at; // when its CPU time was last brought up to date, as it is at each switch
  uint64_t sleeps;
};

static double sched_field(const char *text, const char *name) {
  const char *line = strstr(text, name), *colon = line ? strchr(line, ':') : NULL;
  return colon ? strtod(colon + 1, NULL) : 0;
}

static struct sched read_sched(int fd) {
  char text[SCHED_SIZE];
  ssize_t size = pread(fd, text, sizeof text - 1, 0);
  text[MAX(size, 0)] = '\0';
  // The first line has the thread's name, which may be anything.
  const char *body = strstr(text, "-----------------\n");
  return body ? (struct sched){sched_field(body, "\nse.exec_start ") * MILLISECOND,
                               (uint64_t)sched_field(body, "\nnr_voluntary_switches ")}
              : (struct sched){0};
}

uint64_t sprof_preemption_waiting(const struct sprof_preemption *preemption) {
  struct sprof_schedstat own;
  sprof_read_schedstat(preemption->schedstat_fd, &own);
  return own.waiting;
}

bool sprof_preemption_wait(struct sprof_preemption *preemption, uint64_t time, sem_t *end) {
  uint64_t period = preemption->tick_period, waiting = sprof_preemption_waiting(preemption);
  time = MAX(time, sprof_now() + TIME_TO_SLEEP);
  uint64_t tick = time + period - (time - preemption->tick_phase) % period;
  uint64_t earliest = preemption->tick_phase ? tick - EARLINESS : tick + 1;
  struct timespec deadline = sprof_timespec(earliest);
  if (!sem_clockwait(end, CLOCK_MONOTONIC, &deadline))
    return false;
  uint64_t now = sprof_now();
  double switched_at = read_sched(preemption->sched_fd).updated_at;
  preemption->delay = sprof_preemption_waiting(preemption) - waiting;
  preemption->woken_at = switched_at ? switched_at - (double)preemption->delay : 0;
  preemption->is_at_tick =
      now - preemption->delay - tick < LATEST_WAKING && preemption->schedstat_fd >= 0;
  preemption->follows_last = tick == preemption->tick + period;
  preemption->tick = tick;
  return true;
}

// Whether the thread lost the processor in the tick's interrupt, and has not had one since.
static bool was_preempted(const struct sprof_preemption *preemption, struct sprof_thread *thread) {
  // Where the kernel does not tell, only the tick shows that it ran, if it has no siblings.
  if (!preemption->woken_at)
    return preemption->is_at_tick && !preemption->delay && preemption->follows_last &&
           thread->stat.thread_count == 1;
  int fd = open(PROC_PATH("%d/sched", thread->tid), O_RDONLY | O_CLOEXEC);
  struct sched sched = read_sched(fd);
  if (fd >= 0)
    close(fd);
  bool has_slept = sched.sleeps != thread->sleeps;
  thread->sleeps = sched.sleeps;
  // The scheduler mostly leaves its clock alone between a waking and the switch that follows. If it
  // does not, the thread may have had time to begin a sleep, from which it was woken since.
  double lag = sched.updated_at - preemption->woken_at;
  double most = has_slept ? SAME_MOMENT : END_OF_INTERRUPT + 2 * (double)preemption->timer_cost;
  return preemption->is_at_tick && lag > -SAME_MOMENT && lag < most;
}

// In this order, a tick in between can only seem to be system time.
static uint64_t read_system_ticks(pid_t pid, uint64_t *user) {
  *user = sprof_cpu_time(pid, SPROF_USER_TICKS);
  return sprof_cpu_time(pid, SPROF_ALL_TICKS) - *user;
}

static void read_ticks(struct sprof_process *process, uint64_t scan) {
  if (process->ticks_read == scan)
    return;
  process->ticks_read = scan;
  uint64_t user, system = read_system_ticks(process->pid, &user);
  process->had_user_tick = user != process->user_ticks;
  process->had_system_tick = system != process->system_ticks;
  process->user_ticks = user;
  process->system_ticks = system;
}

enum sprof_preempted sprof_preemption_find(const struct sprof_preemption *preemption,
                                           struct sprof_family *family, struct sprof_thread **ret) {
  enum sprof_preempted found = SPROF_PREEMPTED_UNKNOWN;
  int cpu = sched_getcpu();
  sprof_foreach (at, &family->active) {
    struct sprof_thread *thread = *at;
    const struct sprof_process *process = thread->process;
    read_ticks(thread->process, family->scans);
    if (found || thread->stat.state != 'R' || thread->stat.cpu != cpu ||
        !was_preempted(preemption, thread))
      continue;
    *ret = thread;
    if (process->had_system_tick && thread->recent_time < 3 * preemption->tick_period / 2)
      found = SPROF_PREEMPTED_IN_KERNEL;
    // Another thread may have read them before this processor's tick was accounted.
    else if (process->had_user_tick && !process->had_system_tick &&
             read_system_ticks(process->pid, &(uint64_t){0}) == process->system_ticks)
      found = SPROF_PREEMPTED_IN_USER_MODE;
  }
  return found;
}
