// Minimum-cost flow: the cheapest counts under which every node gives what it gets.
#ifndef SPROF_FLOW_INFER_BALANCE_H
#define SPROF_FLOW_INFER_BALANCE_H

#include "flow/graph.h"

// Wide enough for any sum of counts.
typedef __int128 amount;

// What an arc's count costs: nothing at `center`, and more with each unit away from it.
struct price {
  amount center;
  uint64_t near_below, near_above; // how many units on either side cost `down` and `up`
  int64_t down, up;                // positive
  int64_t far;                     // per unit beyond; no less than those
  bool needed;                     // the count is at least 1, and not just 0; so is `center`
  bool fixed;                      // the count is `center`
};

static inline struct price plain_price(amount center, int64_t per_unit) {
  return (struct price){.center = center, .down = per_unit, .up = per_unit, .far = per_unit};
}

enum balance { UNBALANCED, CHEAP, CHEAPEST };

// Sets `counts`, by arc. Work is limited in proportion to the graph, and the result tells how far
// it got.
enum balance sprof_balance(const struct graph *graph, const struct price *prices, amount *counts);

// The same, but `counts` stay as they were unless the new ones balance.
void sprof_rebalance(const struct graph *graph, const struct price *prices, amount *counts);

// Balances `counts` in linear time, by raising some. Every arc must lie on a cycle through node 0.
void sprof_balance_by_force(const struct graph *graph, amount *counts);

// By node: what comes in less what goes out. The caller frees it.
amount *sprof_surplus(const struct graph *graph, const amount *counts);

#endif
