// Random walks on a graph, solved exactly by elimination.
#ifndef SPROF_FLOW_INFER_MARKOV_CHAIN_H
#define SPROF_FLOW_INFER_MARKOV_CHAIN_H

#include "flow/graph.h"

struct markov_chain;

// A walk takes an arc with probability chances[arc], and ends at a node with probability
// endings[node]. Linear in the graph times its depth of loops if it is reducible. NULL if
// it is so tangled that the work would be out of proportion.
struct markov_chain *sprof_markov_chain_create(const struct graph *graph, const double *chances,
                                               const double *endings);

// Accepts NULL.
void sprof_markov_chain_destroy(struct markov_chain *chain);

// Replaces, by node, the number of walks that start there with the number of visits.
void sprof_markov_chain_visits(const struct markov_chain *chain, double *values);

// Replaces, by node, the reward for a visit with the reward that a walk from there can expect.
void sprof_markov_chain_rewards(const struct markov_chain *chain, double *values);

#endif
