// Stops threads for bursts. The tracer attaches for one sample and lets go again. A thread that
// stays attached would see ignored signals break its system calls, could not be debugged or gain
// privileges, and would wait for the recorder at every fork and signal.
#ifndef SPROF_COLLECT_LIVE_TRACER_H
#define SPROF_COLLECT_LIVE_TRACER_H

#include "family.h"
#include "record.h"

struct sprof_tracer {
  struct sprof_family *family;
  struct sprof_record_progress *progress;
  struct sprof_sampler *sampler;
  size_t held;       // threads attached
  uint64_t stops;    // so far
  uint64_t refusals; // threads that could not be sampled, each time
  // On a busy machine the recorder must wait for a processor, and a stopped thread waits with it.
  uint64_t delay, own_waiting; // the part that has held threads up; and all, when last read
  int own_schedstat;
  // How long threads were held for bursts, or waited for a processor between those. The recorder's
  // work cannot have cost them more.
  uint64_t hindrance;
  uint64_t usual_time; // as for sprof_thread_take_time
};

// NULL if bursts can be taken from the process; otherwise why not, and *forbidden is set
// if a setting could change that.
struct sprof_error *sprof_tracer_probe(pid_t pid, bool *forbidden);

// The caller must keep SIGCHLD blocked, and must not end while any thread is held.
struct sprof_error *sprof_tracer_init(struct sprof_tracer *tracer, struct sprof_family *family,
                                      struct sprof_record_progress *progress);

// Accepts a tracer of all zeros.
void sprof_tracer_deinit(struct sprof_tracer *tracer);

// Asks a free thread to stop, and holds it, if it can. False if a SIGCHLD came first: the caller
// must then serve its children, as it must if the thread is held, and may try again.
bool sprof_tracer_stop(struct sprof_tracer *tracer, struct sprof_thread *thread);

// Deals with a stop, as waitid tells of it, and resumes the thread.
void sprof_tracer_stopped(struct sprof_tracer *tracer, pid_t tid, int code);

// For a thread that was reaped. It need not have been held.
void sprof_tracer_ended(struct sprof_tracer *tracer, pid_t tid);

// Finds the held threads that vanished unannounced, as when a sibling calls exec.
void sprof_tracer_audit(struct sprof_tracer *tracer);

#endif
