#include "parallel.h"

#include <pthread.h>
#include <sched.h>

#include "memory.h"

size_t sprof_count_cpus(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) ? CPU_SETSIZE : (size_t)CPU_COUNT(&allowed);
}

struct job {
  size_t count;
  void (*work)(void *context, size_t item, size_t thread);
  void *context;
  _Atomic size_t next_item, next_thread;
};

static void take_items(struct job *job, size_t thread) {
  for (size_t item; (item = job->next_item++) < job->count;)
    job->work(job->context, item, thread);
}

static void *help(void *argument) {
  struct job *job = argument;
  take_items(job, job->next_thread++);
  return NULL;
}

void sprof_parallel_for(size_t count, size_t threads,
                        void (*work)(void *context, size_t item, size_t thread), void *context) {
  struct job job = {count, work, context, 0, 1};
  SPROF_AUTO SPROF_VECTOR(pthread_t) helpers = {0};
  pthread_t helper;
  while (helpers.count + 1 < threads && helpers.count + 1 < count &&
         !pthread_create(&helper, NULL, help, &job))
    sprof_push(&helpers, helper);
  take_items(&job, 0);
  sprof_foreach (started, &helpers)
    pthread_join(*started, NULL);
}
