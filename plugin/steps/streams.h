// Tells, before the loop optimizers have run, which loops the vectorizer is likely to take.
#ifndef SPROF_PLUGIN_STEPS_STREAMS_H
#define SPROF_PLUGIN_STEPS_STREAMS_H

#include "steps.h"

// Whether it counts its rounds, walks arrays in order, and carries nothing from one round to the
// next but sums and the like.
bool streams_through_arrays(class loop *loop);

#endif
