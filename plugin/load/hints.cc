// Warns where the samples clearly contradict what the source says of its own hotness.
#include "load.h"

#include "compat/diagnostics.h"

static SPROF_PARAMETER(least_observations, "hints.least-observations", 1000, 1, 1e9,
                       "How often a hint must be seen wrong. Executions within one burst are not "
                       "independent, so this is far more than a textbook asks");
static SPROF_PARAMETER(
    rare_ratio, "hints.rare-ratio", 100, 1, 1e9,
    "A function declared hot is overruled if it is this many times below the hot threshold");
static SPROF_PARAMETER(
    wrong_share, "hints.wrong-share", 0.5, 0, 1,
    "A hint is wrong if it holds less than this share of the times that it claims");

// What the labels and attributes claim, as __builtin_expect does by default.
static double default_claim() {
  return param_builtin_expect_probability / 100.0;
}

namespace {

struct hint {
  edge favoured;
  double claim;
  const char *spelling;
};

} // namespace

// Looks through conversions and negations from a condition to the call that it tests.
static gcall *expectation_behind(tree *value, bool *negated) {
  while (TREE_CODE(*value) == SSA_NAME) {
    gimple *definition = SSA_NAME_DEF_STMT(*value);
    if (gimple_call_builtin_p(definition, BUILT_IN_EXPECT) ||
        gimple_call_builtin_p(definition, BUILT_IN_EXPECT_WITH_PROBABILITY))
      return as_a<gcall *>(definition);
    if (!is_gimple_assign(definition))
      break;
    tree_code code = gimple_assign_rhs_code(definition);
    bool tests_zero =
        (code == EQ_EXPR || code == NE_EXPR) && integer_zerop(gimple_assign_rhs2(definition));
    if (!tests_zero && !CONVERT_EXPR_CODE_P(code))
      break;
    *negated ^= code == EQ_EXPR;
    *value = gimple_assign_rhs1(definition);
  }
  return nullptr;
}

static bool find_expectation(basic_block block, gcond *test, hint *ret) {
  tree_code code = gimple_cond_code(test);
  tree value = gimple_cond_lhs(test), other = gimple_cond_rhs(test);
  if ((code != EQ_EXPR && code != NE_EXPR) || TREE_CODE(other) != INTEGER_CST)
    return false;
  bool negated = false;
  gcall *call = expectation_behind(&value, &negated);
  if (!call || TREE_CODE(gimple_call_arg(call, 1)) != INTEGER_CST ||
      (value != gimple_cond_lhs(test) && !integer_zerop(other)))
    return false;
  bool equal = (wi::to_widest(gimple_call_arg(call, 1)) == wi::to_widest(other)) != negated;
  edge yes, no;
  extract_true_false_edges_from_block(block, &yes, &no);
  *ret = {equal == (code == EQ_EXPR) ? yes : no, default_claim(), "__builtin_expect"};
  if (gimple_call_num_args(call) == 3)
    ret->claim = probability_of(ret->favoured);
  return true;
}

static bool find_label(basic_block block, hint *ret) {
  for (edge link : block->succs) {
    if (!single_pred_p(link->dest))
      continue;
    for (auto at = gsi_start_bb(link->dest); !gsi_end_p(at); gsi_next(&at)) {
      if (gimple_code(gsi_stmt(at)) != GIMPLE_PREDICT)
        continue;
      br_predictor predictor = gimple_predict_predictor(gsi_stmt(at));
      if (predictor == PRED_HOT_LABEL)
        *ret = {link, default_claim(), "[[likely]]"};
      else if (predictor == PRED_COLD_LABEL)
        *ret = {EDGE_SUCC(block, link == EDGE_SUCC(block, 0)), default_claim(), "[[unlikely]]"};
      else
        continue;
      return true;
    }
  }
  return false;
}

// GCC also follows a hint through variables, and then its usual claim tells of it.
bool has_hint(basic_block block) {
  const double rounding = 2e-4;
  double probability = probability_of(EDGE_SUCC(block, 0));
  hint found;
  return fabs(fmax(probability, 1 - probability) - default_claim()) < rounding ||
         find_expectation(block, as_a<gcond *>(last_statement(block)), &found) ||
         find_label(block, &found);
}

// A stale or changed profile must never fail a build, so -Werror does not apply.
static void warn(location_t location, const char *message) {
  static hash_set<int_hash<location_t, UNKNOWN_LOCATION>> warned;
  location = LOCATION_LOCUS(location);
  if (settings.quiet_hints || location == UNKNOWN_LOCATION || in_system_header_at(location) ||
      warned.add(location))
    return;
  warn_but_never_fail(location, message);
}

static void check_branch(basic_block block, const sprof_flow &flow, const sprof_flow_edge *edges,
                         double enough) {
  auto *test = safe_dyn_cast<gcond *>(last_statement(block));
  double tested = test ? (double)edges[0].count + (double)edges[1].count : 0;
  hint found;
  if (!test || tested < enough ||
      !(find_expectation(block, test, &found) || find_label(block, &found)))
    return;
  if (!flow.blocks.items[edges[0].to].measured || !flow.blocks.items[edges[1].to].measured)
    return;
  double share = (double)edges[found.favoured != EDGE_SUCC(block, 0)].count / tested;
  // A hint that is right more often than not still lays the code out the right way.
  if (share < 0.5 && share < found.claim * wrong_share) {
    SPROF_AUTO char *message =
        sprof_asprintf("%s is right in only %.0f%% of the profile's executions; the profile wins",
                       found.spelling, 100 * share);
    warn(gimple_location(test), message);
  }
}

static void overrule(tree decl, const char *attribute, const char *message) {
  warn(DECL_SOURCE_LOCATION(decl), message);
  DECL_ATTRIBUTES(decl) = remove_attribute(attribute, copy_list(DECL_ATTRIBUTES(decl)));
}

static void check_attributes(function *fn, const sprof_flow &flow, const sprof_match &match,
                             double enough) {
  double peak = 0;
  sprof_foreach (node, &flow.blocks)
    peak = fmax(peak, (double)node->count);
  const sprof_summary *summary = sprof_store_summary(unit.store);
  double share = 100 * (double)match.facts.samples / (double)summary->total;
  bool is_hot = peak >= fmax(enough, (double)hot_threshold());
  // Only exact counts show that a function is rare: samples can miss one that is merely warm.
  bool is_rare = match.facts.sources == SPROF_SOURCE_EXACT &&
                 peak <= fmax(1, (double)hot_threshold() / rare_ratio);
  const char *wrong = is_hot ? "cold" : is_rare ? "hot" : nullptr;
  if (!wrong || !lookup_attribute(wrong, DECL_ATTRIBUTES(fn->decl)))
    return;
  SPROF_AUTO char *message = sprof_asprintf(
      "'%s' is declared %s, but has %.2g%% of the profile's samples; the profile wins",
      function_name(fn), wrong, share);
  overrule(fn->decl, wrong, message);
}

void check_hints(function *fn, const sprof_flow &flow, const sprof_match &match) {
  if (!match.is_equivalent)
    return;
  double enough = least_observations * (double)MAX(match.facts.grain, 1) * count_scale();
  check_attributes(fn, flow, match, enough);
  const sprof_flow_edge *edges = flow.edges.items;
  basic_block block;
  FOR_ALL_BB_FN (block, fn) {
    if (EDGE_COUNT(block->succs) == 2)
      check_branch(block, flow, edges, enough);
    edges += EDGE_COUNT(block->succs);
  }
}
