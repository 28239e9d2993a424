// Gives functions their counts, and the options that go with counts.
#ifndef SPROF_PLUGIN_LOAD_LOAD_H
#define SPROF_PLUGIN_LOAD_LOAD_H

#include "map/map.h"

// load.cc

// Calls `run_steps` on each function that gets counts.
void load_profile(void (*run_steps)(function *));
unsigned set_link_threshold(function *);
bool has_body(cgraph_node *node);

// Gives the current function and its graph the learned prior.
void use_prior(sprof_flow *flow);

// unseen.cc

// Functions must come callers first.
struct carried_calls {
  // For the current function, which has no samples. False if hot code hardly calls it.
  bool carry_into(cgraph_node *node, sprof_flow *flow);

private:
  double calls_to(cgraph_node *node);
  hash_map<cgraph_node *, double> expected; // the calls of those that got no counts
};

// Whether that was true of it.
bool is_expected(tree decl);

// counts.cc

// From the profile's units to GCC's.
double count_scale();

// The count of what ran once, or was never seen.
double once();
gcov_type hot_threshold();

// The grain in GCC's units, if all counts are from bursts; otherwise 0.
double burst_grain();

// `confidence` mixes in the static estimate. `exact` makes a measured 0 mean "never".
void set_counts(function *fn, const sprof_flow &flow, double confidence, bool exact);
bool is_hot_function(function *fn);
void record_trip_counts(function *fn);

// bound_view.cc

// A function as it is now, with the profile's instance for each of its contexts.
struct bound_view : function_view {
  explicit bound_view(function *fn, bool with_calls = false);
  ~bound_view();
  sprof_binding *bindings;
};

// notes.cc

struct note_share {
  sprof_note note;
  double share; // its count for each execution of the statement
};

struct note_shares {
  note_share *items;
  size_t count, capacity;
};

// The notes of one kind, or with 0 of all, on a function's statements. It must still have its
// markers, which it loses at "adjust_alignment".
struct statement_notes {
  statement_notes(function *fn, uint32_t kind);
  ~statement_notes();
  note_shares of(gimple *statement); // commonest first, as a view

  auto_vec<gimple *> statements; // those that have any

private:
  void add(gimple *statement, const sprof_record *record, uint64_t runs, double part);
  void add_calls(const bound_view &copy);
  void add_branches(function *fn, const bound_view &copy);
  void add_keyed(function *fn, bound_view &copy, unsigned classes);
  uint32_t kind;
  hash_map<gimple *, note_shares> lists;
};

// Of one of the function's own parameters. The share is 0 if it has none.
note_share usual_argument(const bound_view &copy, tree parameter);

void dump_notes(function *fn);

// auto_profile.cc
void take_over_auto_profile();

// feedback_options.cc
void use_feedback_options(cgraph_node *node, bool exact);
bool user_forbids_unrolling();

// Whether it has those that grow code. They are shared with all such functions.
bool has_feedback_options(tree decl);

// values.cc

// False under -fno-vpt.
bool may_use_values();
gcov_type *add_histogram(gcall *call, hist_type type, tree operand, gcov_type total, size_t values);
void name_call_targets(const function_view &copy, const sprof_binding *bindings);
void set_profile_id(cgraph_node *node, const sprof_symbol *symbol);

// hints.cc

bool has_hint(basic_block block);
void check_hints(function *fn, const sprof_flow &flow, const sprof_match &match);

// boundary.cc

unsigned save_counts(function *);
unsigned guard_boundaries(function *);

#endif
