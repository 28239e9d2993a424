// Adds samples to a recording.
#ifndef SPROF_COLLECT_LIVE_AGGREGATOR_H
#define SPROF_COLLECT_LIVE_AGGREGATOR_H

#include "backlog.h"
#include "record.h"

struct sprof_aggregator;

// Counts the samples and branches that it adds in `progress`.
struct sprof_aggregator *sprof_aggregator_create(struct sprof_record_progress *progress);

void sprof_aggregator_destroy(struct sprof_aggregator *aggregator);

void sprof_aggregator_add(struct sprof_aggregator *aggregator, const struct sprof_backlog *backlog,
                          struct sprof_recording *recording);

// For a new slice, whose kind of samples and grain are its own.
void sprof_aggregator_restart(struct sprof_aggregator *aggregator);

// Whether bursts are so few beside the plain samples that these make the better profile.
bool sprof_aggregator_is_plain(const struct sprof_aggregator *aggregator);

// Leaves only that kind of samples in a recording that is to be saved.
void sprof_aggregator_settle(const struct sprof_aggregator *aggregator,
                             struct sprof_recording *recording);

#endif
