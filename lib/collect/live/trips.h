// Finds in a burst how many rounds its loops run at a go.
#ifndef SPROF_COLLECT_LIVE_TRIPS_H
#define SPROF_COLLECT_LIVE_TRIPS_H

#include "collect/emulate/burst.h"

typedef void sprof_observer(void *context, const struct sprof_observation *seen);

// Reports notes of the kind SPROF_NOTE_TRIPS. One may come in several parts.
void sprof_observe_trips(const struct sprof_run *runs, size_t run_count, sprof_observer *observer,
                         void *context);

#endif
