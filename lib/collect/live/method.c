#include "method.h"

#include <errno.h>
#include <libiberty/libiberty.h>

#include "system.h"
#include "ticker.h"
#include "tracer.h"

#define TO_RUN_AHEAD                                                                               \
  "be the program's user, set kernel.yama.ptrace_scope to 0 (1 is enough for a command), and let " \
  "a container's seccomp profile allow ptrace and process_vm_readv"

struct sprof_error *sprof_choose_method(pid_t pid, void (*notice)(const char *message),
                                        enum sprof_source *ret) {
  bool forbidden = false;
  struct sprof_error *obstacle = sprof_tracer_probe(pid, &forbidden), *error = NULL;
  *ret = obstacle ? SPROF_SOURCE_TIME : SPROF_SOURCE_BURSTS;
  if (!obstacle)
    return NULL;
  SPROF_AUTO char *cause = sprof_asprintf("cannot run ahead (%s)", obstacle->message);
  sprof_error_destroy(obstacle);
  const char *remedy = forbidden ? "; to run ahead, " TO_RUN_AHEAD : "";
  struct sprof_ticker *ticker = sprof_ticker_create(pid, SECOND);
  if (ticker) {
    SPROF_AUTO char *message = sprof_asprintf(
        "%s, so taking plain samples, which give a rougher profile%s", cause, remedy);
    notice(message);
  } else {
    error = sprof_error_create("%s, nor take plain samples (perf_event_open: %s)%s; for plain "
                               "samples, set kernel.perf_event_paranoid to 2 or less, and allow "
                               "perf_event_open",
                               cause, strerror(errno), remedy);
  }
  sprof_ticker_destroy(ticker);
  return error;
}
