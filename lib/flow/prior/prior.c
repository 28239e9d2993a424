// Evaluates the boosted trees that tools/train/train.py writes.
#include "flow/prior.h"

#include <math.h>
#include <stddef.h>

#include "support/parameter.h"

static SPROF_PARAMETER(least_probability, "prior.least-probability", 0.002, 1e-4, 0.5,
                       "That of a way which is expected never to be taken");
static SPROF_PARAMETER(least_sureness, "prior.cold-sureness", 0.93, 0.5, 1,
                       "How sure the model must be that a way is never taken");

// Trees lie in preorder, one after the other. Each begins with its number of nodes.
struct node {
  uint8_t feature, threshold;
  int16_t value; // a leaf's, or the distance to the child for features above the threshold
};

enum { LEAF = 255, STEPS_PER_UNIT = 4096 };

#define T(size) {0, 0, size},
#define B(feature, threshold, distance) {feature, threshold, distance},
#define L(value) {LEAF, 0, value},
#define MODEL(name, features, ...)                                                                 \
  _Static_assert((features) == SPROF_WAY_FEATURES, "the model must be trained again");             \
  static const struct node name[] = {__VA_ARGS__ T(0)};
#include "model.def"

static double evaluate(const struct node *tree, const struct sprof_way *way) {
  int sum = 0;
  for (; tree->value; tree += 1 + tree->value) {
    const struct node *node = tree + 1;
    while (node->feature != LEAF)
      node += way->features[node->feature] <= node->threshold ? 1 : node->value;
    sum += node->value;
  }
  return (double)sum / STEPS_PER_UNIT;
}

static double chance(double log_odds) {
  return 1 / (1 + exp(-log_odds));
}

double sprof_prior_probability(const struct sprof_way ways[2]) {
  size_t way = ways[1].ends_loop;
  double probability = ways[way].ends_loop ? exp(-evaluate(log_rounds, &ways[way]))
                                           : chance(evaluate(log_odds_taken, &ways[way]));
  if (probability > 0.5) {
    way = !way;
    probability = 1 - probability;
  }
  if (probability < least_probability ||
      (probability < 1 - least_sureness &&
       chance(evaluate(log_odds_cold, &ways[way])) > least_sureness))
    probability = least_probability;
  return way ? 1 - probability : probability;
}
