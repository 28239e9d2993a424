#include "ledger.h"

#include <stdlib.h>

#include "support/parameter.h"

static SPROF_PARAMETER(tolerance, "ledger.tolerance", 0.03, 0, 1,
                       "The share by which two estimates may differ and still agree");
static SPROF_PARAMETER(least_correction, "ledger.least-correction", 1.9, 1, 1000,
                       "The factor by which an estimate must move for a count to be corrected. "
                       "GCC's own bookkeeping is often off by less, and seldom by more");
static SPROF_PARAMETER(most_correction, "ledger.most-correction", 20, 1, 1000,
                       "The largest factor by which a count is raised. Vectorizing explains one "
                       "up to about this; a larger one rests on a wrong estimate");
static SPROF_PARAMETER(branch_reach, "ledger.branch-reach", 8, 1, 1000,
                       "Through how many blocks merged code is followed to its next branch");

// In place of a node, or of one of a branch's two edges.
#define NONE UINT32_MAX

struct account {
  double by_markers, by_branches; // the node's frequency at the end
  uint32_t predecessors, predecessor, successors;
  const struct sprof_flow_edge *edges;
  bool has_copy, walked, takes_branches;
};

struct marked_nodes {
  uint32_t first, last;
};

// A node, and the machine block that does its work.
struct position {
  uint32_t node, block;
  uint32_t marked; // the node whose marker came last on the way there
};

struct balancing {
  struct sprof_ledger *ledger;
  struct sprof_flow *flow;
  struct account *accounts;    // by node
  struct marked_nodes *marked; // by block
  SPROF_VECTOR(struct position) pending;
};

void sprof_ledger_deinit(struct sprof_ledger *ledger) {
  free(ledger->nodes.items);
  free(ledger->blocks.items);
  free(ledger->markers.items);
  free(ledger->copies.items);
}

static bool agree(double before, double after) {
  return fabs(after - before) <= tolerance * before;
}

static void open_accounts(struct balancing *work) {
  const struct sprof_ledger *ledger = work->ledger;
  sprof_foreach (edge, &work->flow->edges) {
    work->accounts[edge->to].predecessors++;
    work->accounts[edge->to].predecessor = edge->from;
    if (!work->accounts[edge->from].successors++)
      work->accounts[edge->from].edges = edge;
  }
  for (size_t block = 0; block < ledger->blocks.count; block++)
    work->marked[block] = (struct marked_nodes){NONE, NONE};
  sprof_foreach (marker, &ledger->markers) {
    struct marked_nodes *marked = &work->marked[marker->block];
    marked->first = marked->first == NONE ? marker->node : marked->first;
    marked->last = marker->node;
    if (marker->has_code) {
      work->accounts[marker->node].has_copy = true;
      work->accounts[marker->node].by_markers += ledger->blocks.items[marker->block].frequency;
    }
  }
}

// The edge of a machine branch that stands for the first of a node's two edges: by where it leads,
// or failing that by its probability.
static uint32_t first_edge(const struct balancing *work, const struct sprof_ledger_block *branch,
                           const struct sprof_flow_edge *edges) {
  for (uint32_t i = 0; i < 2; i++) {
    uint32_t here = work->marked[branch->edges[i].to].first;
    uint32_t there = work->marked[branch->edges[!i].to].first;
    if (here != there && (here == edges[0].to || there == edges[1].to))
      return i;
  }
  bool first = agree(edges[0].prior, branch->edges[0].probability);
  bool second = agree(edges[0].prior, branch->edges[1].probability);
  return first == second ? NONE : second;
}

// A node that was emptied or merged away still ran as often as the branch to it was taken.
static void add_branches(struct balancing *work, uint32_t block) {
  const struct sprof_ledger_block *branch = &work->ledger->blocks.items[block];
  uint32_t node = work->marked[block].last;
  if (node == NONE || work->accounts[node].successors != 2 || branch->edge_count != 2)
    return;
  const struct sprof_flow_edge *edges = work->accounts[node].edges;
  uint32_t first = first_edge(work, branch, edges);
  for (uint32_t i = 0; first != NONE && i < 2; i++) {
    struct account *arm = &work->accounts[edges[i].to];
    if (arm->predecessors != 1)
      continue;
    enum sprof_copy_kind kind =
        branch->edges[first ^ i].falls_through ? SPROF_COPY_NOT_TAKEN : SPROF_COPY_TAKEN;
    sprof_push(&work->ledger->copies, {edges[i].to, block, 0, kind, 1});
    arm->by_branches += branch->frequency * branch->edges[first ^ i].probability;
  }
}

// Moves on to the next machine branch, if there is one.
static const struct sprof_ledger_block *go_to_branch(const struct balancing *work,
                                                     struct position *at) {
  for (unsigned i = 0; i < branch_reach; i++) {
    const struct sprof_ledger_block *block = &work->ledger->blocks.items[at->block];
    if (work->marked[at->block].last != NONE)
      at->marked = work->marked[at->block].last;
    if (block->edge_count != 1)
      return block->edge_count ? block : NULL;
    at->block = block->edges[0].to;
  }
  return NULL;
}

// The branch may lead into a third like stretch, whose markers tell which edge comes first there.
static uint32_t first_edge_elsewhere(const struct balancing *work,
                                     const struct sprof_ledger_block *branch, double prior) {
  for (uint32_t i = 0; i < 2; i++) {
    uint32_t node = work->marked[branch->edges[i].to].first;
    if (node == NONE || work->accounts[node].predecessors != 1)
      continue;
    const struct account *test = &work->accounts[work->accounts[node].predecessor];
    if (test->successors == 2 && agree(prior, test->edges[0].prior))
      return test->edges[0].to == node ? i : !i;
  }
  return NONE;
}

static void follow(struct balancing *work, struct position next) {
  struct account *account = &work->accounts[next.node];
  if (!account->has_copy && !account->walked)
    sprof_push(&work->pending, next);
  account->walked = true;
}

static void add_share(struct balancing *work, struct position at) {
  const struct sprof_flow_edge *edges = work->accounts[at.node].edges;
  const struct sprof_ledger_block *branch = go_to_branch(work, &at);
  if (!branch)
    return;
  bool is_marked = at.marked != NONE && work->accounts[at.marked].successors == 2;
  uint32_t first = first_edge(work, branch, is_marked ? work->accounts[at.marked].edges : edges);
  if (first == NONE)
    first = first_edge_elsewhere(work, branch, edges[0].prior);
  if (first == NONE || !agree(edges[0].prior, branch->edges[first].probability))
    return;
  enum sprof_copy_kind kind = branch->edges[first].falls_through ? SPROF_COPY_FIRST_IF_NOT_TAKEN
                                                                 : SPROF_COPY_FIRST_IF_TAKEN;
  const struct sprof_flow_block *nodes = work->flow->blocks.items;
  if (nodes[edges[0].to].confidence < 1 || nodes[edges[1].to].confidence < 1)
    sprof_push(&work->ledger->copies, {at.node, at.block, 0, kind, 1});
  for (uint32_t i = 0; i < 2; i++)
    follow(work, (struct position){edges[i].to, branch->edges[first ^ i].to, NONE});
}

// Where two like stretches of code were merged, only one keeps its markers. The other's graph is
// walked in step with the machine's, and takes the shares of the branches that now serve both.
static void add_shares(struct balancing *work, uint32_t block) {
  if (work->marked[block].last != NONE)
    sprof_push(&work->pending, {work->marked[block].last, block, NONE});
  while (work->pending.count) {
    struct position at = work->pending.items[--work->pending.count];
    const struct account *account = &work->accounts[at.node];
    if (account->successors == 1)
      follow(work, (struct position){account->edges[0].to, at.block, at.marked});
    else if (account->successors == 2)
      add_share(work, at);
  }
}

// A node is counted by its markers if they balance, or else by the branches to it if those do.
// Failing both, its markers give a count without confidence.
static void choose_evidence(struct balancing *work) {
  const struct sprof_ledger *ledger = work->ledger;
  for (size_t node = 0; node < ledger->nodes.count; node++) {
    const struct account *account = &work->accounts[node];
    bool balances =
        ledger->lacks_estimates || agree(ledger->nodes.items[node].frequency, account->by_markers);
    work->flow->blocks.items[node].has_count = account->has_copy;
    work->flow->blocks.items[node].confidence = account->has_copy && balances;
  }
  size_t kept = 0;
  sprof_foreach (copy, &ledger->copies) {
    struct account *account = &work->accounts[copy->node];
    struct sprof_flow_block *node = &work->flow->blocks.items[copy->node];
    if (node->confidence < 1 &&
        agree(ledger->nodes.items[copy->node].frequency, account->by_branches)) {
      account->takes_branches = node->has_count = true;
      node->confidence = 1;
    }
    if (account->takes_branches)
      ledger->copies.items[kept++] = *copy;
  }
  work->ledger->copies.count = kept;
}

// The weight of the markers of a node that does not balance.
static double correction(const struct sprof_ledger_node *node, double by_markers) {
  double change = by_markers > 0 ? node->frequency / by_markers : 1;
  // A loop's first test is often folded away. Uncorrected, the loop would seem never entered.
  bool lost_test = change > 1 && node->is_loop_header;
  bool is_real = lost_test || change > least_correction || change < 1 / least_correction;
  return is_real ? fmin(change, most_correction) : 1;
}

static void add_markers(struct balancing *work) {
  struct sprof_ledger *ledger = work->ledger;
  for (uint32_t i = 0; i < ledger->markers.count; i++) {
    struct sprof_ledger_marker marker = ledger->markers.items[i];
    const struct account *account = &work->accounts[marker.node];
    if (!marker.has_code || account->takes_branches)
      continue;
    double weight = work->flow->blocks.items[marker.node].confidence < 1
                        ? correction(&ledger->nodes.items[marker.node], account->by_markers)
                        : 1;
    sprof_push(&ledger->copies, {marker.node, marker.block, i, SPROF_COPY_BLOCK, weight});
  }
}

void sprof_ledger_balance(struct sprof_ledger *ledger, struct sprof_flow *flow) {
  SPROF_AUTO struct account *accounts = SPROF_NEW(struct account, ledger->nodes.count);
  SPROF_AUTO struct marked_nodes *marked = SPROF_NEW(struct marked_nodes, ledger->blocks.count);
  struct balancing work = {.ledger = ledger, .flow = flow, .accounts = accounts, .marked = marked};
  open_accounts(&work);
  for (uint32_t block = 0; block < ledger->blocks.count; block++)
    add_branches(&work, block);
  choose_evidence(&work);
  add_markers(&work);
  for (uint32_t block = 0; block < ledger->blocks.count; block++)
    add_shares(&work, block);
  free(work.pending.items);
}
