#include "hammock.h"

namespace {

struct measurement {
  double weight, misses, cycles; // sums over the copies of a statement
};

using measurements = hash_map<int_hash<location_t, UNKNOWN_LOCATION>, measurement>;

} // namespace

// By what the recorded binary had there. Statements are known by their location, which outlasts
// optimization.
static measurements *branches, *selects;
static unsigned noted; // the DECL_UID of the function that they are of

gcond *test_of(basic_block block) {
  auto *test = safe_dyn_cast<gcond *>(last_statement(block));
  return test && gimple_has_location(test) ? test : nullptr;
}

hammock::hammock(gcond *test) : test(test) {
  extract_true_false_edges_from_block(gimple_bb(test), &sides[true].way, &sides[false].way);
  for (side &side : sides) {
    basic_block next = side.way->dest;
    side.arm = single_pred_p(next) && single_succ_p(next) && !phi_nodes(next) ? next : nullptr;
    side.arrival = side.arm ? single_succ_edge(next) : side.way;
  }
}

static double share_of(statement_notes &notes, gimple *statement) {
  note_shares list = notes.of(statement);
  return list.count ? list.items[0].share : 0;
}

static void add(measurements *into, gimple *statement, double misses, double cycles) {
  if (!gimple_has_location(statement))
    return;
  measurement &sum = into->get_or_insert(LOCATION_LOCUS(gimple_location(statement)));
  profile_count runs = gimple_bb(statement)->count;
  double weight = 1 + (runs.initialized_p() ? (double)runs.to_gcov_type() : 0);
  sum = {sum.weight + weight, sum.misses + weight * misses, sum.cycles + weight * cycles};
}

bool may_note_choices(function *fn) {
  return noted != DECL_UID(fn->decl) && is_hot_and_may_grow(fn) && flag_if_conversion &&
         !fn->can_throw_non_call_exceptions;
}

unsigned note_choices(function *fn) {
  noted = DECL_UID(fn->decl);
  delete std::exchange(branches, new measurements);
  delete std::exchange(selects, new measurements);
  statement_notes mispredictions(fn, SPROF_NOTE_MISPREDICTION);
  for (gimple *branch : mispredictions.statements)
    add(branches, branch, share_of(mispredictions, branch), 0);
  statement_notes misses(fn, SPROF_NOTE_SELECT_MISS), waits(fn, SPROF_NOTE_SELECT_WAIT);
  for (gimple *statement : waits.statements)
    add(selects, statement, share_of(misses, statement), share_of(waits, statement));
  return 0;
}

bool has_noted_choices(function *fn) {
  return noted == DECL_UID(fn->decl);
}

static const measurement *find(measurements *among, location_t location) {
  return LOCATION_LOCUS(location) ? among->get(LOCATION_LOCUS(location)) : nullptr;
}

// A conditional move takes the location of the test, or of what gives either value.
static const measurement *find_select(const hammock &fork) {
  const measurement *found = find(selects, gimple_location(fork.test));
  for (const hammock::side &side : fork.sides) {
    if (side.arm)
      for (auto at = gsi_start_nondebug_bb(side.arm); !gsi_end_p(at); gsi_next_nondebug(&at))
        found = found ? found : find(selects, gimple_location(gsi_stmt(at)));
    fork.each_choice([&](gphi *join, tree, tree) {
      found = found ? found : find(selects, gimple_phi_arg_location_from_edge(join, side.arrival));
    });
  }
  return found;
}

static double latency_of(gimple *statement) {
  if (is_gimple_call(statement))
    return call_latency;
  if (gimple_assign_load_p(statement))
    return load_latency;
  return is_gimple_assign(statement) ? estimate_num_insns(statement, &eni_time_weights) : 0;
}

namespace {

// Follows what a value is computed from, back to the results of a hammock in an earlier round.
struct chain_search {
  const hammock &fork;
  hash_map<tree, double> known;
  bool meets_memory = false;

  explicit chain_search(const hammock &fork) : fork(fork) {}

  // In cycles; negative if the value does not depend on them.
  double length_to(tree value) {
    if (TREE_CODE(value) != SSA_NAME || known.elements() > longest_chain)
      return -1;
    if (const double *length = known.get(value))
      return *length;
    known.put(value, -1);
    gimple *definition = SSA_NAME_DEF_STMT(value);
    bool is_result = false;
    fork.each_choice([&](gphi *join, tree, tree) { is_result |= join == definition; });
    double length = is_result ? 0 : length_through(definition);
    known.put(value, length);
    return length;
  }

  double length_through(gimple *statement) {
    // Only the innermost loop's rounds follow each other closely.
    if (!gimple_bb(statement) ||
        !flow_bb_inside_loop_p(gimple_bb(fork.test)->loop_father, gimple_bb(statement)))
      return -1;
    double longest = -1;
    ssa_op_iter operands;
    use_operand_p use;
    FOR_EACH_PHI_OR_STMT_USE(use, statement, operands, SSA_OP_USE)
    longest = fmax(longest, length_to(USE_FROM_PTR(use)));
    meets_memory |= longest >= 0 && gimple_vuse(statement);
    return longest < 0 ? -1 : longest + latency_of(statement);
  }
};

} // namespace

bool hammock::measure(sprof_choice *ret) const {
  const measurement *branch = find(branches, gimple_location(test));
  const measurement *seen = branch ? branch : find_select(*this);
  if (!seen)
    return false;
  *ret = {seen->misses / seen->weight, 0};
  // This copy of a branch may be more one-sided than the one that was measured. Of a move, the
  // probability is a guess.
  double taken = probability_of(sides[true].way);
  if (branch)
    ret->miss_rate = fmin(ret->miss_rate, fmin(taken, 1 - taken));
  chain_search search(*this);
  double length = search.length_through(test), waited = seen->cycles / seen->weight;
  // What a load or a call takes, only the recording knows.
  if (length >= 0)
    ret->chain = branch ? length : search.meets_memory ? waited : fmin(length + 1, waited);
  return true;
}
