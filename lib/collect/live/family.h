// The threads of a process and of its descendants, found by looking in /proc. Nothing is attached
// to them, so their forks, signals and execs go on as if nobody watched.
#ifndef SPROF_COLLECT_LIVE_FAMILY_H
#define SPROF_COLLECT_LIVE_FAMILY_H

#include "maps.h"
#include "system.h"

struct sprof_process {
  size_t threads;
  uint64_t listed;           // the survey that last listed its threads
  uint64_t may_attach_until; // to its parent; or 0
  struct sprof_maps maps;
};

struct sprof_thread {
  pid_t tid;
  int folder, schedstat; // in /proc; unlike the number, they never come to mean another thread
  struct sprof_process *process;
  unsigned idle_surveys;
  bool gone;
  bool young;                     // born during the recording, and not yet sampled
  struct sprof_schedule schedule; // when last looked at
  uint64_t sampled_time;          // the CPU time that samples stand for already
  uint64_t sampled_waiting;       // its wait for processors, at the last sample

  bool held;                       // the tracer is attached, and so the thread is not forgotten
  struct sprof_transfer *transfer; // the tracer's
  struct sprof_ticker *ticker;     // or NULL
};

struct sprof_family {
  struct sprof_files *files;
  pid_t root;
  bool root_ended;
  bool has_schedules; // some kernels keep no such figures
  pid_t outsiders[2]; // the recorder's own processes, which are left alone with their children
  uint64_t surveys;
  SPROF_VECTOR(struct sprof_thread *) threads;
  SPROF_VECTOR(struct sprof_thread *) running; // or just preempted, in the last survey
  struct htab *by_tid;
};

// The root itself is left alone if it is the caller.
void sprof_family_init(struct sprof_family *family, struct sprof_files *files, pid_t root);
void sprof_family_deinit(struct sprof_family *family);

// Finds new threads, forgets ended ones, and lists those that run.
void sprof_family_survey(struct sprof_family *family);

// NULL if unknown.
struct sprof_thread *sprof_family_find(const struct sprof_family *family, pid_t tid);

// A thread has room for one tracer. LeakSanitizer stops its program from a child that was cloned
// without an exit signal, and fails if it cannot; so the parent of such a child is spared a while.
bool sprof_family_should_spare(struct sprof_family *family, const struct sprof_thread *thread);

// The CPU time that a sample of the stopped thread stands for: all since its last one. `usual` is
// the CPU time that a running thread gets between surveys.
uint64_t sprof_thread_take_time(struct sprof_thread *thread, uint64_t usual);

// After that: how long it has waited for a processor since its last sample; long if that is
// unknown.
uint64_t sprof_thread_take_waiting(struct sprof_thread *thread);

#endif
