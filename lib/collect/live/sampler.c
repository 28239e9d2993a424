// Runs ahead from the samples of one processor.
#include <poll.h>
#include <sys/param.h>

#include "sampler.h"

// The one that was used last has the warmest caches. NULL if there is none, or `wanted` is busy.
static struct sprof_engine *take_engine(struct sprof_events *events, struct sprof_engine *wanted) {
  if (wanted) {
    sprof_foreach (engine, &events->idle_engines)
      if (*engine == wanted) {
        *engine = events->idle_engines.items[--events->idle_engines.count];
        return wanted;
      }
    return NULL;
  }
  if (events->idle_engines.count)
    return events->idle_engines.items[--events->idle_engines.count];
  events->lacks_engines = true;
  return NULL;
}

// The sample's thread, unless it has run since, here or on another processor.
static struct sprof_thread *waiting_thread(const struct sprof_events *events,
                                           const struct sprof_fresh_sample *sample) {
  struct sprof_thread *thread = sprof_family_thread(&events->recorder->family, sample->tid);
  return sample->state == SPROF_SAMPLE_PREEMPTED && thread && thread->resumed_at < sample->time
             ? thread
             : NULL;
}

// Gives up the lock meanwhile.
static void run_ahead(struct sprof_sampler *sampler, struct sprof_engine *engine,
                      const struct sprof_fresh_sample *fresh, struct sprof_thread *thread) {
  struct sprof_events *events = sampler->events;
  bool is_tick = !fresh->continued;
  struct sprof_recorder *recorder = events->recorder;
  struct sprof_registers registers;
  if (!sprof_registers_from_sample(fresh->words, &registers)) {
    recorder->progress->refused++;
    events->kept++;
    return;
  }
  sprof_maps_prepare(&thread->process->maps, thread->tid);
  // The samples that are kept also stand for those that were late.
  double share = MIN((events->kept + 1) / events->taken, 1);
  const struct sprof_sample sample = {fresh->pid,
                                      fresh->tid,
                                      thread->process->maps.code_version,
                                      &registers,
                                      is_tick ? (uint64_t)((double)events->sample_time / share) : 0,
                                      !sampler->breakpoints.is_refused};
  pthread_mutex_unlock(&recorder->lock);
  const struct sprof_burst *burst = sprof_engine_run(engine, &sample);
  bool is_refused = is_tick && !burst->runs.count && !sprof_engine_can_read(fresh->tid);
  sprof_recorder_lock_awake(recorder);
  sprof_events_drain(events);
  thread = waiting_thread(events, fresh);
  if (thread)
    sprof_maps_check(&thread->process->maps, thread->tid, registers.instruction_pointer, burst);
  if (!thread || thread->process->maps.code_version != sample.code_version) {
    sprof_sampler_miss(sampler, fresh);
    return;
  }
  events->kept += is_tick;
  sampler->misses = is_tick ? 0 : sampler->misses;
  recorder->progress->refused += is_refused;
  if (burst->resume_address && events->period)
    sprof_breakpoints_set(&sampler->breakpoints, &sampler->ring, thread->tid, burst->resume_address,
                          engine);
  sprof_backlog_add(&recorder->backlog, burst, &thread->process->maps, thread->tid);
}

static void use_sample(struct sprof_sampler *sampler) {
  struct sprof_events *events = sampler->events;
  const struct sprof_fresh_sample fresh = sampler->sample;
  sampler->sample.state = SPROF_SAMPLE_NONE;
  struct sprof_thread *thread = waiting_thread(events, &fresh);
  struct sprof_engine *engine = thread ? take_engine(events, fresh.continued) : NULL;
  if (!engine) {
    sprof_sampler_miss(sampler, &fresh);
    return;
  }
  run_ahead(sampler, engine, &fresh, thread);
  sprof_push(&events->idle_engines, engine);
}

void *sprof_sampler_run(void *argument) {
  struct sprof_sampler *sampler = argument;
  struct sprof_events *events = sampler->events;
  struct sprof_recorder *recorder = events->recorder;
  // From another processor, it can only keep the ring from filling up.
  if (events->takes_bursts) {
    sprof_ask_to_preempt();
    if (!sprof_move_to_cpu(sampler->ring.cpu))
      sprof_ask_for_short_slices();
  }
  uint64_t counted = sprof_clock(CLOCK_THREAD_CPUTIME_ID);
  for (;;) {
    struct pollfd awaited[] = {{sampler->ring.fd, POLLIN, 0}, {events->end_fd, POLLIN, 0}};
    if (poll(awaited, 2, -1) > 0 && awaited[1].revents)
      return NULL;
    sprof_recorder_lock_awake(recorder);
    sprof_events_drain(events);
    if (sampler->sample.state != SPROF_SAMPLE_NONE)
      use_sample(sampler);
    uint64_t pause = sprof_clock(CLOCK_THREAD_CPUTIME_ID) - counted;
    counted += pause;
    events->activity.sample_cost += (double)sprof_pause_cost(pause);
    recorder->progress->longest_pause = MAX(recorder->progress->longest_pause, pause);
    pthread_mutex_unlock(&recorder->lock);
  }
}
