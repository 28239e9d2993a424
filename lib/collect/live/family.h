// The threads of the processes that are recorded.
#ifndef SPROF_COLLECT_LIVE_FAMILY_H
#define SPROF_COLLECT_LIVE_FAMILY_H

#include "maps.h"
#include "scope.h"
#include "system.h"

struct sprof_process {
  pid_t pid;
  uint64_t found_at; // by CLOCK_BOOTTIME: a process that began later has only taken its number
  size_t thread_count;
  uint64_t listed; // the scan that last listed its threads
  // A thread has room for one tracer. LeakSanitizer stops its program from a child that was cloned
  // without an exit signal, and fails if it cannot; so the parent of such a child is left alone.
  uint64_t spared_until;
  uint64_t refused_time; // its CPU time when it last refused to be sampled; or 0
  struct sprof_maps maps;

  // Its timer ticks as of a scan, and whether it had any since they were read before.
  uint64_t ticks_read, user_ticks, system_ticks;
  bool had_user_tick, had_system_tick;
  uint64_t sampled_user_ticks, sampled_system_ticks; // as of its last sample
};

struct sprof_thread {
  pid_t tid;
  size_t index; // among the family's threads
  struct sprof_process *process;
  bool is_gone;
  bool has_events;     // its own, or inherited ones
  uint64_t resumed_at; // when they last saw it get a processor
  unsigned forks;      // that they saw it make, of threads too
  int anchor_fd;       // of an event that keeps the others with it; or -1

  // As of the last scan.
  int schedstat_fd; // or -1
  struct sprof_schedstat schedstat;
  uint64_t recent_time, recent_wait; // on a processor and for one, since the look before
  unsigned idle_scans;
  struct sprof_stat stat;

  uint64_t sleeps;       // when it was last preempted
  bool is_young;         // born during the recording, and not yet sampled
  uint64_t sampled_time; // the CPU time that samples stand for already
};

struct sprof_family {
  struct sprof_files *files;
  const struct sprof_scope *scope;
  uint64_t listed_at; // of an open scope
  bool has_leavers;   // a process with events has left it since this was cleared
  pid_t recorder;
  pid_t outsiders[2]; // the recorder's own processes, which are left alone with their children
  uint64_t scans;
  size_t descriptors, most_descriptors;
  SPROF_VECTOR(struct sprof_thread *) threads;
  SPROF_VECTOR(struct sprof_thread *) active; // ran before the last scan; until a thread is removed
  struct htab *by_tid, *by_pid;
};

void sprof_family_init(struct sprof_family *family, const struct sprof_scope *scope,
                       struct sprof_files *files);
void sprof_family_deinit(struct sprof_family *family);

// Each gives NULL if it is unknown.
struct sprof_thread *sprof_family_thread(const struct sprof_family *family, pid_t tid);
struct sprof_process *sprof_family_process(const struct sprof_family *family, pid_t pid);

// The thread, which is added if it is new, as is its process.
struct sprof_thread *sprof_family_add(struct sprof_family *family, pid_t pid, pid_t tid);

// Closes one of a thread's descriptors, unless it is -1, and makes it so.
void sprof_family_close(struct sprof_family *family, int *fd);

// A process goes with its last thread.
void sprof_family_remove(struct sprof_family *family, struct sprof_thread *thread);

// Removes all threads of a process, if there is one.
void sprof_family_remove_process(struct sprof_family *family, pid_t pid);

// Whether it is one of the recorder's own processes, or none that /proc shows.
bool sprof_family_excludes(const struct sprof_family *family, pid_t pid);

// Forgets ended threads, and looks for no new ones.
void sprof_family_prune(struct sprof_family *family);

// As sprof_files_restart, and also forgets the paths that no process has mapped any more.
void sprof_family_restart_files(struct sprof_family *family);

// Has all maps read again when they are next needed.
void sprof_family_forget_maps(struct sprof_family *family);

// Looks in /proc for new threads and processes, forgets ended ones, and lists those that have run.
// In a quick scan, threads that have long been idle take turns.
enum sprof_scan { SPROF_SCAN_QUICK, SPROF_SCAN_ALL };
void sprof_family_scan(struct sprof_family *family, enum sprof_scan scan);

// The numbers of the processes that the thread has started, for strtol; the caller frees them.
char *sprof_thread_children(const struct sprof_thread *thread);

#endif
