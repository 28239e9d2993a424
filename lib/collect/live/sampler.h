// Takes a burst from a stopped thread, and adds it to the recording once the thread runs again.
#ifndef SPROF_COLLECT_LIVE_SAMPLER_H
#define SPROF_COLLECT_LIVE_SAMPLER_H

#include <sys/user.h>

#include "maps.h"
#include "record.h"

struct sprof_sampler;

// Counts what it adds in `progress`.
struct sprof_error *sprof_sampler_create(struct sprof_record_progress *progress,
                                         struct sprof_sampler **ret);

// Accepts NULL.
void sprof_sampler_destroy(struct sprof_sampler *sampler);

// Does all that needs the thread to stand still. False if it has died.
bool sprof_sampler_take(struct sprof_sampler *sampler, pid_t tid,
                        const struct user_regs_struct *registers, struct sprof_maps *maps);

// Adds the burst just taken, which stands for `nanoseconds` of the thread's CPU time.
void sprof_sampler_add(struct sprof_sampler *sampler, const struct sprof_maps *maps,
                       uint64_t nanoseconds);

#endif
