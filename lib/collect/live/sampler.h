// The samplers of the method `events`, and the state that they have in common. events.c drives
// the events, attach.c opens them, drain.c follows their records, and sampler.c runs ahead from
// their samples.
#ifndef SPROF_COLLECT_LIVE_SAMPLER_H
#define SPROF_COLLECT_LIVE_SAMPLER_H

#include "breakpoints.h"
#include "duty.h"
#include "events.h"
#include "ring.h"

enum { MOST_ENGINES = 8, MOST_REGISTER_WORDS = 65 };

// A sample whose thread may still be where it was.
struct sprof_fresh_sample {
  enum { SPROF_SAMPLE_NONE, SPROF_SAMPLE_RUNNING, SPROF_SAMPLE_PREEMPTED } state;
  pid_t pid, tid;
  uint64_t time, address;
  struct sprof_engine *continued; // if it is a breakpoint's, the engine that waits for it
  uint64_t words[MOST_REGISTER_WORDS];
};

// A thread that stays on one processor. A sample wakes it, and it takes the processor from the
// sampled thread, whose memory thus still fits the sample's registers.
struct sprof_sampler {
  struct sprof_events *events;
  struct sprof_ring ring;
  pthread_t thread;
  bool has_thread;
  struct sprof_fresh_sample sample;
  struct sprof_breakpoints breakpoints;
  unsigned misses;        // in a row; only one of a period's parts wakes it
  uint64_t running_since; // of the family's thread that is on the processor; or 0
};

// A record that has been taken from a ring.
struct sprof_drained_record {
  uint64_t time;
  size_t offset;
  struct sprof_sampler *sampler;
};

struct sprof_events {
  struct sprof_recorder *recorder;
  bool takes_bursts;
  bool is_wide; // the events belong to the processors, and not to threads
  SPROF_VECTOR(struct sprof_sampler) samplers;
  int end_fd; // readable once the samplers are to end

  // For the worker's first thread alone.
  struct sprof_duty duty;
  SPROF_VECTOR(int) fds;
  SPROF_VECTOR(pid_t) refusers; // processes that may not be sampled
  uint64_t advances, advanced_at, own_time, polled_time;
  uint64_t next_review, scope_version; // of an open scope
  bool lacks_descriptors;

  // Under the recorder's lock.
  uint64_t period;
  unsigned parts;             // of the period; see sprof_duty_parts
  uint64_t sample_time;       // the CPU time that a sample stands for
  uint64_t first_sample_time; // what a plain sample with a count of 1 stands for
  uint64_t interrupt_cost;
  double usual_delay; // the lower quartile of the time from a sample to its thread's preemption
  double taken, kept; // recent samples
  struct sprof_activity activity;
  SPROF_VECTOR(pid_t) ended; // processes whose first thread has lost its events
  bool has_lost_records;
  SPROF_VECTOR(struct sprof_engine *) idle_engines;
  size_t engine_count, most_engines;
  bool lacks_engines;
  struct sprof_buffer bytes;
  SPROF_VECTOR(struct sprof_drained_record) records;
};

// Follows what all rings hold, in the order of time. Needs the lock.
void sprof_events_drain(struct sprof_events *events);

// Gives up a sample whose thread has run on. Its address is still good for a plain one. Needs the
// lock.
void sprof_sampler_miss(struct sprof_sampler *sampler, const struct sprof_fresh_sample *sample);

// The body of the thread of the sampler `argument`.
void *sprof_sampler_run(void *argument);

#endif
