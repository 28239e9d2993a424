#include "recorder.h"

#include <errno.h>

#include "events.h"
#include "tracer.h"

#define LONGEST_SPIN (250 * MICROSECOND)

void sprof_recorder_lock_awake(struct sprof_recorder *recorder) {
  for (uint64_t end = 0; pthread_mutex_trylock(&recorder->lock);) {
    end = end ? end : sprof_now() + LONGEST_SPIN;
    if (sprof_now() > end) {
      pthread_mutex_lock(&recorder->lock);
      return;
    }
  }
}

const char *sprof_method_name(enum sprof_method method) {
  static const char *const names[] = {"auto", "events", "ptrace", "timer"};
  return names[method];
}

// Takes over both, which begin with "cannot".
static struct sprof_error *join(struct sprof_error *first, struct sprof_error *second) {
  struct sprof_error *both = sprof_error_create("%s. It also %s", first->message, second->message);
  sprof_error_destroy(first);
  sprof_error_destroy(second);
  return both;
}

// What both methods of running ahead need.
static struct sprof_error *create_engine(const struct sprof_recorder *recorder,
                                         struct sprof_engine **ret) {
  if (!sprof_engine_can_read(recorder->pid))
    return sprof_error_create(
        "cannot run ahead (reading the program's memory: %s); be the program's user and set "
        "kernel.yama.ptrace_scope to 0 (1 is enough for a command), or have CAP_SYS_PTRACE",
        strerror(errno));
  size_t cache_size = recorder->is_frugal ? SPROF_SMALL_CODE_CACHE : SPROF_USUAL_CODE_CACHE;
  return sprof_error_prefix(sprof_engine_create(cache_size, ret), "cannot run ahead");
}

// Without an engine, for plain samples.
static struct sprof_error *start_events(struct sprof_recorder *recorder,
                                        struct sprof_engine *engine) {
  recorder->progress->method = engine ? SPROF_METHOD_EVENTS : SPROF_METHOD_TIMER;
  return sprof_events_start(recorder, engine);
}

static struct sprof_error *start_tracer(struct sprof_recorder *recorder,
                                        struct sprof_engine *engine) {
  recorder->progress->method = SPROF_METHOD_PTRACE;
  return sprof_tracer_start(recorder, engine);
}

static struct sprof_error *start_bursts(struct sprof_recorder *recorder, enum sprof_method method,
                                        struct sprof_engine *engine) {
  if (method == SPROF_METHOD_PTRACE)
    return start_tracer(recorder, engine);
  struct sprof_error *error = start_events(recorder, engine);
  if (!error || method == SPROF_METHOD_EVENTS)
    return error;
  if (!recorder->is_command) {
    struct sprof_error *advice = sprof_error_create(
        "%s. Or give --method ptrace, which stops the program's threads for moments",
        error->message);
    sprof_error_destroy(error);
    return advice;
  }
  struct sprof_error *second = start_tracer(recorder, engine);
  if (second)
    return join(error, second);
  sprof_error_destroy(error);
  return NULL;
}

struct sprof_error *sprof_recorder_choose_method(struct sprof_recorder *recorder,
                                                 enum sprof_method method,
                                                 void (*notice)(const char *message)) {
  if (method == SPROF_METHOD_TIMER)
    return start_events(recorder, NULL);
  struct sprof_engine *engine = NULL;
  struct sprof_error *error = create_engine(recorder, &engine);
  if (!error) {
    error = start_bursts(recorder, method, engine);
    if (error)
      sprof_engine_destroy(engine);
    return error;
  }
  if (method != SPROF_METHOD_AUTO)
    return error;
  struct sprof_error *second = start_events(recorder, NULL);
  if (second)
    return join(error, second);
  notice(sprof_error_prefix(error, "taking plain samples, which give a rougher profile")->message);
  sprof_error_destroy(error);
  return NULL;
}
