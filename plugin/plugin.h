// What the parts of the plugin share. docs/architecture.md gives the order in which they run.
#ifndef SPROF_PLUGIN_H
#define SPROF_PLUGIN_H

#include "gcc.h"

#pragma GCC visibility push(hidden)

struct plugin_settings {
  const char *name; // the plugin's, as GCC knows it
  const char *file; // what GCC gave to dlopen
  const char *profile, *remap;
  const char *disabled; // names of steps, separated by commas
  bool dump, small_code, quiet_hints, list_warnings;
};

extern plugin_settings settings;

// build.cc

void fit_into_build();

// compiler.cc

// Says why not.
bool fits_compiler(const plugin_gcc_version *running);

// plugin.cc

// Into `settings`. False after an error.
bool read_argument(const plugin_argument &argument);

// link.cc

void carry_arguments(const plugin_name_args *plugin);

// At link time, makes `settings` the link's own with the arguments that `fn` was compiled with, or
// for NULL with those of all functions.
void adopt_arguments(function *fn);

// passes.cc

struct pass_plan {
  opt_pass_type type;
  const char *name; // with "*" before it if the pass has nothing for the `dump` argument
  pass_positioning_ops position;
  const char *reference;
  unsigned (*run)(function *); // NULL for a step that is part of another pass
  bool optional;               // `disable=` can turn it off by what follows "sprof-" in its name
};

// Returns false, after an error, if `disable=` names a step that is not among them.
bool add_passes(const pass_plan *plans, size_t count);
bool step_is_enabled(const char *step);

// shape.cc

// The linkage name, without the mark that GCC puts on a literal one.
const char *linkage_name(tree decl);
sprof_unit describe_unit(sprof_pool *pool);

// Block 0 of the shape is ENTRY, and the others follow in the order of FOR_EACH_BB_FN.
const sprof_symbol *describe_function(function *fn, sprof_pool *pool, const char *owner);

// markers.cc

struct marker {
  uint64_t body;
  uint32_t block;
  bool early;
};

// Not before parsing is over, or the front ends would add markers of their own.
void enable_markers();
void insert_marker(basic_block block, tree scope, location_t location);
void place_markers(function *fn, uint64_t body);
bool read_marker(const gimple *statement, marker *ret);
void flag_as_early(gimple *statement);
void remove_marker(gimple *statement);

// After inlining, one marker stands for each basic block.
location_t node_location(unsigned node); // UNKNOWN_LOCATION if there are too many
bool read_node_location(location_t location, unsigned *node);

// view.cc

// Nodes are numbered as basic blocks are, and edges come in the order of FOR_ALL_BB_FN.
struct function_view {
  explicit function_view(function *fn);
  ~function_view();
  void add_calls(function *fn);
  bool add_call(location_t location, const char *callee, uint32_t place);

  sprof_view view{};
  auto_vec<gimple *> markers;
  auto_vec<gcall *> calls; // by place

private:
  struct scope {
    marker seen;
    uint32_t context;
  };
  uint32_t context_of(tree block);
  hash_map<tree, scope> scopes;
};

// A block's count for each entry to its function; 1 if GCC has no estimate.
double frequency_of(function *fn, basic_block block);
double probability_of(edge link);
bool is_exceptional(edge link);
bool is_inlined(const gimple *statement);

// unit.cc

// The unit as the block map will describe it, and the profile that it is compiled with.
struct compilation {
  sprof_store *store;
  sprof_remap *remap;
  sprof_pool *pool;
  sprof_blockmap_unit map;
  SPROF_VECTOR(const sprof_symbol *) locals;
  sprof_table *locals_by_id;
  sprof_table *unoptimized; // the ids of the locals that are compiled at -O0 or -Og
  sprof_catalog *catalog;
  sprof_matcher *matcher; // NULL at link time
  sprof_annotator *annotator;
  bool marking;
};

extern compilation unit;

// Reports and destroys the error. True if there was none.
bool succeeded(sprof_error *failure);
bool open_unit();
void begin_marking();
unsigned mark_function(function *fn);
unsigned end_marking(function *);

// ledger.cc

struct machine_copy {
  basic_block block;
  rtx_insn *after_call;     // in that block, if the call may not return
  sprof_blockmap_copy copy; // as yet without a label
};

unsigned open_ledger(function *fn);

// Removes the markers, and sets each node's trust. NULL if the function has no ledger.
function_view *balance_ledger(function *fn, vec<machine_copy> *copies);
void close_ledger();

// map.cc
void push_map_section(sprof_buffer *text, tree group);
void pop_map_section(sprof_buffer *text);
unsigned label_code(function *fn);
void write_code_map();

// options.cc
void take_over_auto_profile();

// Sets a flag for every function, whatever options of its own it has.
void enable_function_flag(signed char cl_optimization::*flag, int *global);
void use_feedback_options(cgraph_node *node, bool exact);

// Whether the user's options leave room for steps that trade size for speed.
bool may_grow(tree decl);
bool may_inline_boldly(tree caller, tree callee);

// warnings.cc
void keep_only_plain_warnings();

// Turns this compile into one that only writes its warnings' keys to standard output.
void list_warnings();

// speculation.cc

// It raises "invalid" for a value that is out of range, though GCC holds that it cannot trap.
bool converts_from_float(const gimple *statement);
unsigned pin_conversions(function *fn);
unsigned pin_in_loops(function *fn);
unsigned remove_pins(function *fn);
void avoid_half_vectors();

// frames.cc
unsigned note_spilling_functions(function *);

// Whether it, or a function inlined into it, has more live values than registers.
bool spills(cgraph_node *node);
void find_recursive_functions(hash_set<cgraph_node *> *found);

// sections.cc
bool has_named_section(const symtab_node *node);
bool leaves_its_section(const cgraph_node *callee, const cgraph_node *caller);

// All that is called, at any depth, from a named section or with an address in one.
void find_helpers_of_sections(hash_set<cgraph_node *> *found);

// assumptions.cc
int size_inlined_without_profile(tree decl);
bool must_not_be_copied(tree decl);
bool looks_at_its_frame(cgraph_node *node);
unsigned keep_plain_inlining(function *);

// counts.cc

// From the profile's units to GCC's.
double count_scale();

// The count of what ran once, or was never seen.
double once();
gcov_type hot_threshold();

// `confidence` mixes in the static estimate. `exact` makes a measured 0 mean "never".
void set_counts(function *fn, const sprof_flow &flow, double confidence, bool exact);
bool is_hot_function(function *fn);
void record_trip_counts(function *fn);
unsigned doubt_rounded_zeros(function *fn);

// load.cc
unsigned load_profile(function *);
unsigned set_link_threshold(function *);

// context.cc

// A function after inlining, with the profile's instance for each of its contexts.
struct bound_view : function_view {
  explicit bound_view(function *fn);
  ~bound_view();
  sprof_binding *bindings;
};

unsigned refine_counts(function *fn);

// values.cc
void use_values(const function_view &copy, const sprof_binding *bindings);
void set_profile_id(cgraph_node *node, const sprof_symbol *symbol);

// hints.cc
void check_hints(function *fn, const sprof_flow &flow, const sprof_match &match);

// inline.cc
unsigned inline_hot_calls(function *);

// align.cc
unsigned align_hot_code(function *fn);
void align_hot_loops(cl_optimization *options);

// plt.cc
unsigned bypass_plt(function *fn);

// switch.cc
unsigned test_dominant_cases(function *fn);

// cmov.cc
unsigned find_erratic_branches(function *fn);
unsigned remove_erratic_branches(function *fn);

// boundary.cc
unsigned save_counts(function *);
unsigned guard_boundaries(function *);

#pragma GCC visibility pop

#endif
