// Follows each block of the source to the machine code, and writes the block map.
#ifndef SPROF_PLUGIN_MAP_MAP_H
#define SPROF_PLUGIN_MAP_MAP_H

#include "arguments.h"

// shape.cc

// The linkage name, without the mark that GCC puts on a literal one.
const char *linkage_name(tree decl);
sprof_unit describe_unit(sprof_pool *pool);

// Block 0 of the shape is ENTRY, and the others follow in the order of FOR_EACH_BB_FN.
const sprof_symbol *describe_function(function *fn, sprof_pool *pool, const char *owner);

// condition.cc

// Sets the condition of each block of the function's shape. `numbers` gives a basic block's place
// there.
void describe_conditions(function *fn, const uint32_t *numbers, sprof_shape *shape);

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

// statements.cc

// Sets of the classes in SPROF_ON_KEYED: those that a kind of note or a parameter asks for, and
// those that the statement's instructions may have.
unsigned labelled_classes();
unsigned classes_of(const gimple *statement);

// What stands for a column in the key of an integer parameter; 0 for any other.
uint32_t parameter_column(tree parameter);

unsigned locate_references(function *fn);

// Sets the location of each class of statement that the instruction has a part in.
void locate_statements(rtx_insn *insn, location_t ret[SPROF_STATEMENT_CLASSES]);

// function_view.cc

struct source_position {
  uint32_t context, line, column;
};

// Nodes are numbered as basic blocks are, and edges come in the order of FOR_ALL_BB_FN.
struct function_view {
  explicit function_view(function *fn);
  ~function_view();
  void add_calls(function *fn);
  bool locate(location_t location, source_position *ret); // false if it is in no known body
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

// Without counts.
void copy_graph(function *fn, sprof_flow *flow);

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
function_view *ledger_view_of(function *fn); // NULL if it has no ledger

// Removes the markers, and sets each node's confidence. NULL if the function has no ledger.
function_view *balance_ledger(function *fn, vec<machine_copy> *copies);
void close_ledger();

// remarks.cc

// On a place in the current function, and on a whole function. `kind` is MSG_OPTIMIZED_LOCATIONS or
// MSG_MISSED_OPTIMIZATION.
void remark(dump_flags_t kind, const dump_user_location_t &place, const char *format, ...)
    SPROF_PRINTF(3);
void remark_on(tree decl, dump_flags_t kind, const char *format, ...) SPROF_PRINTF(3);

// Those that have not been written yet.
void write_remarks(sprof_buffer *text);

// labels.cc

void push_map_section(sprof_buffer *text, tree group);
void pop_map_section(sprof_buffer *text);
unsigned label_code(function *fn);
void write_code_map();

#endif
