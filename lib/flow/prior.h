// The learned prior (docs/guessing.md): how a branch goes, by what can be seen of it in the source.
#ifndef SPROF_FLOW_PRIOR_H
#define SPROF_FLOW_PRIOR_H

#include <stdbool.h>
#include <stdint.h>

// What a feature means is up to the compiler's side, and fixed by the examples that it gave.
enum { SPROF_WAY_FEATURES = 76 };

// One of a branch's two ways.
struct sprof_way {
  uint8_t features[SPROF_WAY_FEATURES];
  bool ends_loop; // it leaves a loop that the other stays in
};

// Of the first way. Never 0 or 1.
double sprof_prior_probability(const struct sprof_way ways[2]);

#endif
