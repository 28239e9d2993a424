// Takes a burst from a stopped thread, and adds it to the recording once the thread runs again.
#ifndef SPROF_RECORD_SAMPLER_H
#define SPROF_RECORD_SAMPLER_H

#include <sys/user.h>

#include "maps.h"
#include "sprof/record.h"

struct sprof_sampler;

// Counts what it adds in `progress`.
struct sprof_error *sprof_sampler_create(struct sprof_record_progress *progress,
                                         struct sprof_sampler **ret);

// Accepts NULL.
void sprof_sampler_destroy(struct sprof_sampler *sampler);

// Does all that needs the thread to stand still. False if it has died.
bool sprof_sampler_take(struct sprof_sampler *sampler, pid_t tid, uint64_t nanoseconds,
                        struct sprof_maps *maps);

// Adds the burst just taken.
void sprof_sampler_add(struct sprof_sampler *sampler, const struct sprof_maps *maps);

#endif
