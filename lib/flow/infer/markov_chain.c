// Gaussian elimination, row by row. Nodes go in depth-first postorder, so that a finished row leads
// only to the heads of the loops around its node.
#include "markov_chain.h"

#include <stdlib.h>

#include "support/heap.h"
#include "support/parameter.h"

static SPROF_PARAMETER(base_budget, "infer.elimination-budget", 1 << 22, 0, 1e12,
                       "The terms that elimination may add up");
static SPROF_PARAMETER(budget_per_node, "infer.elimination-budget-per-node", 32, 0, 1e6,
                       "What each node adds to that");

struct term {
  uint32_t node;
  double factor;
};

// The terms from `start` to `middle` are the earlier nodes that were substituted into the row.
// Those from there to `end` are the later nodes at which a walk first arrives, with their chances.
struct row {
  uint32_t node;
  size_t start, middle, end;
  double stays;  // visits per arrival; 0 if no walk ever gets away
  double ending; // the chance that a walk ends before it comes to a later node
};

struct markov_chain {
  SPROF_VECTOR(struct row) rows;
  SPROF_VECTOR(struct term) terms;
};

// The row being worked out.
struct workspace {
  uint32_t *rank; // by node
  double *sums;   // by node; positive for those in `earlier` and `later`
  uint32_t node;
  struct sprof_heap earlier;
  SPROF_VECTOR(uint32_t) later;
  int64_t budget;
};

static void list_rows(struct markov_chain *chain, const struct graph *graph, uint32_t *rank) {
  SPROF_AUTO uint32_t *order = sprof_postorder(graph);
  sprof_reserve(&chain->rows, graph->node_count);
  for (uint32_t i = 0; i < graph->node_count; i++) {
    rank[order[i]] = i;
    sprof_push(&chain->rows, {.node = order[i]});
  }
}

static void add_term(struct workspace *work, uint32_t node, double factor) {
  work->budget--;
  if (node == work->node || factor <= 0)
    return;
  if (work->sums[node] == 0) {
    if (work->rank[node] < work->rank[work->node])
      sprof_heap_push(&work->earlier, work->rank[node], node);
    else
      sprof_push(&work->later, node);
  }
  work->sums[node] += factor;
}

static void eliminate(struct markov_chain *chain, struct workspace *work, struct row *row) {
  row->start = chain->terms.count;
  while (work->earlier.count) {
    const struct row *earlier = &chain->rows.items[sprof_heap_pop(&work->earlier).key];
    double factor = work->sums[earlier->node];
    work->sums[earlier->node] = 0;
    sprof_push(&chain->terms, {earlier->node, factor});
    row->ending += factor * earlier->ending;
    for (size_t i = earlier->middle; i < earlier->end; i++)
      add_term(work, chain->terms.items[i].node, factor * chain->terms.items[i].factor);
  }

  // One less the chance of coming back would be the same, but loses all digits in a long loop.
  double away = row->ending;
  sprof_foreach (node, &work->later)
    away += work->sums[*node];
  row->stays = away > 0 ? 1 / away : 0;
  row->ending = away > 0 ? row->ending / away : 1;
  row->middle = chain->terms.count;
  sprof_foreach (node, &work->later) {
    sprof_push(&chain->terms, {*node, work->sums[*node] / away});
    work->sums[*node] = 0;
  }
  row->end = chain->terms.count;
  work->later.count = 0;
}

struct markov_chain *sprof_markov_chain_create(const struct graph *graph, const double *chances,
                                               const double *endings) {
  struct markov_chain *chain = SPROF_NEW(struct markov_chain, 1);
  SPROF_AUTO uint32_t *rank = SPROF_NEW(uint32_t, graph->node_count);
  SPROF_AUTO double *sums = SPROF_NEW(double, graph->node_count);
  struct workspace work = {.rank = rank,
                           .sums = sums,
                           .budget = (int64_t)(base_budget + budget_per_node * graph->node_count)};
  list_rows(chain, graph, rank);
  sprof_foreach (row, &chain->rows) {
    if (work.budget < 0) {
      sprof_markov_chain_destroy(chain);
      chain = NULL;
      break;
    }
    work.node = row->node;
    row->ending = endings[row->node];
    foreach_step (step, graph, row->node)
      if (!is_backward(*step))
        add_term(&work, destination(graph, *step), chances[*step / 2]);
    eliminate(chain, &work, row);
  }
  free(work.earlier.items);
  free(work.later.items);
  return chain;
}

void sprof_markov_chain_destroy(struct markov_chain *chain) {
  if (!chain)
    return;
  free(chain->rows.items);
  free(chain->terms.items);
  free(chain);
}

static void scatter(const struct markov_chain *chain, size_t start, size_t end, double value,
                    double *values) {
  for (size_t i = start; i < end; i++)
    values[chain->terms.items[i].node] += chain->terms.items[i].factor * value;
}

void sprof_markov_chain_visits(const struct markov_chain *chain, double *values) {
  sprof_foreach (row, &chain->rows)
    scatter(chain, row->middle, row->end, values[row->node], values);
  for (size_t i = chain->rows.count; i--;) {
    const struct row *row = &chain->rows.items[i];
    values[row->node] *= row->stays;
    scatter(chain, row->start, row->middle, values[row->node], values);
  }
}

static double gather(const struct markov_chain *chain, size_t start, size_t end,
                     const double *values) {
  double sum = 0;
  for (size_t i = start; i < end; i++)
    sum += chain->terms.items[i].factor * values[chain->terms.items[i].node];
  return sum;
}

void sprof_markov_chain_rewards(const struct markov_chain *chain, double *values) {
  sprof_foreach (row, &chain->rows)
    values[row->node] =
        (values[row->node] + gather(chain, row->start, row->middle, values)) * row->stays;
  for (size_t i = chain->rows.count; i--;) {
    const struct row *row = &chain->rows.items[i];
    values[row->node] += gather(chain, row->middle, row->end, values);
  }
}
