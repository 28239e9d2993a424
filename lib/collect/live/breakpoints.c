#include "breakpoints.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "system.h"

void sprof_breakpoint_close(struct sprof_breakpoint *breakpoint) {
  if (breakpoint && breakpoint->address) {
    close(breakpoint->fd);
    *breakpoint = (struct sprof_breakpoint){0};
  }
}

static struct sprof_breakpoint *place_for(struct sprof_breakpoints *breakpoints, pid_t tid) {
  struct sprof_breakpoint *oldest = breakpoints->items;
  for (size_t i = 0; i < MOST_BREAKPOINTS; i++) {
    if (breakpoints->items[i].tid == tid)
      return &breakpoints->items[i];
    if (breakpoints->items[i].set_at < oldest->set_at)
      oldest = &breakpoints->items[i];
  }
  return oldest;
}

void sprof_breakpoints_set(struct sprof_breakpoints *breakpoints, const struct sprof_ring *ring,
                           pid_t tid, uint64_t address, struct sprof_engine *engine) {
  struct sprof_breakpoint *breakpoint = place_for(breakpoints, tid);
  sprof_breakpoint_close(breakpoint);
  struct perf_event_attr attributes = sprof_ring_attributes(true);
  attributes.type = PERF_TYPE_BREAKPOINT;
  attributes.bp_type = HW_BREAKPOINT_X;
  attributes.bp_addr = address;
  attributes.bp_len = sprof_breakpoint_length();
  attributes.sample_period = attributes.disabled = 1;
  int fd = sprof_ring_attach(ring, &attributes, tid);
  breakpoints->is_refused = fd < 0 && errno != ESRCH;
  if (fd < 0)
    return;
  *breakpoint = (struct sprof_breakpoint){address, sprof_now(), engine, tid, fd};
  ioctl(fd, PERF_EVENT_IOC_REFRESH, 1); // enables it for one sample
}

struct sprof_breakpoint *sprof_breakpoints_find(struct sprof_breakpoints *breakpoints, pid_t tid,
                                                uint64_t address) {
  for (size_t i = 0; i < MOST_BREAKPOINTS; i++)
    if (breakpoints->items[i].tid == tid && breakpoints->items[i].address == address)
      return &breakpoints->items[i];
  return NULL;
}

void sprof_breakpoints_expire(struct sprof_breakpoints *breakpoints, uint64_t time) {
  for (size_t i = 0; i < MOST_BREAKPOINTS; i++)
    if (breakpoints->items[i].set_at < time)
      sprof_breakpoint_close(&breakpoints->items[i]);
}
