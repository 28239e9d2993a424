// What a function's code looked like before any optimization.
#ifndef SPROF_PROFILE_SHAPE_H
#define SPROF_PROFILE_SHAPE_H

#include "support/bytes.h"

// A place in a function. `line` counts from the line of the function's name, and may be negative.
struct sprof_key {
  int32_t line;
  uint32_t discriminator;
  uint32_t column; // 0 if the source has none
};

// By line, then discriminator, then column.
static inline int sprof_key_compare(struct sprof_key a, struct sprof_key b) {
  if (a.line != b.line)
    return SPROF_ORDER(a.line, b.line);
  if (a.discriminator != b.discriminator)
    return SPROF_ORDER(a.discriminator, b.discriminator);
  return SPROF_ORDER(a.column, b.column);
}

// What a block tests. All is 0 where there is nothing to say, and in a shape from before there were
// conditions, which agrees with any.
struct sprof_condition {
  // Hashes of its branch's condition, or else of the comparisons that it computes. The one knows
  // variables and fields by their places, and the other by their names.
  uint32_t by_role, by_name;
  uint32_t cases; // a hash of the values for which a switch leads here
};

#define SPROF_CONDITION_NEGATED 1U // a bit of both hashes: the test is the opposite of the rest
#define SPROF_CONDITION_CALL 2U    // a bit of both: the test is of what a call has returned
#define SPROF_CASES_DEFAULT 1U     // a bit of `cases`

// The comparisons of a function up to this size are part of the conditions that call it.
#define SPROF_MOST_PREDICATE_BLOCKS 10

static inline bool sprof_condition_is_empty(struct sprof_condition condition) {
  return !(condition.by_role | condition.by_name | condition.cases);
}

static inline bool sprof_conditions_agree(struct sprof_condition a, struct sprof_condition b) {
  return (a.by_role == b.by_role || a.by_name == b.by_name) && a.cases == b.cases;
}

struct sprof_shape_block {
  struct sprof_key key;
  // Neither hash sees lines, names of any kind, or conversions. `exact` covers operations and
  // constants in order, `loose` only the set of operations.
  uint32_t exact_hash, loose_hash;
  struct sprof_condition condition;
};

enum sprof_edge_kind {
  SPROF_EDGE_PLAIN,
  SPROF_EDGE_TRUE,
  SPROF_EDGE_FALSE,
  SPROF_EDGE_EXCEPTIONAL, // taken by a throw or a longjmp
  SPROF_EDGE_KINDS
};

struct sprof_shape_edge {
  uint32_t from, to;
  enum sprof_edge_kind kind;
};

struct sprof_shape_call {
  struct sprof_key key;
  uint32_t block;
  const char *callee; // linkage name; "" for an indirect call
};

// A line on which a block has code, with the column of its first statement there.
struct sprof_shape_line {
  uint32_t block;
  int32_t line;
  uint32_t column;
};

struct sprof_shape_use {
  uint32_t block;
  const char *variable; // a global one
};

// A body's control-flow graph before any optimization. Block 0 is the entry, which holds no code
// and has no predecessor; a block without successors leaves the function. Edges are in order of
// `from`, the other lists in order of `block` and then of execution. Every block and every call
// has a key of its own: those of one line are told apart by discriminator.
struct sprof_shape {
  SPROF_VECTOR(struct sprof_shape_block) blocks;
  SPROF_VECTOR(struct sprof_shape_edge) edges;
  SPROF_VECTOR(struct sprof_shape_call) calls;
  SPROF_VECTOR(struct sprof_shape_line) lines;
  SPROF_VECTOR(struct sprof_shape_use) uses;
};

// Frees the lists, but not the names in them.
void sprof_shape_deinit(struct sprof_shape *shape);

// Gives each block and call its discriminator, once their lines are set.
void sprof_shape_number(struct sprof_shape *shape);

// By line, column and callee. Locations cannot tell calls apart that are equal in these.
int sprof_site_compare(const struct sprof_shape_call *a, const struct sprof_shape_call *b);

struct sprof_shape_calls {
  const struct sprof_shape_call **items;
  size_t count, capacity;
};

// In that order, and then in the shape's. The caller frees the list.
struct sprof_shape_calls sprof_shape_calls_by_site(const struct sprof_shape *shape);

// Covers blocks, edges and callees, but no key or condition: bodies that differ only in layout
// agree, and their blocks and calls then correspond by index.
uint64_t sprof_shape_graph_hash(const struct sprof_shape *shape);

// The encoding that the block map and the native profile share.
void sprof_shape_write(const struct sprof_shape *shape, struct sprof_buffer *out);

// Checks every index and order; failures go to the cursor. Names point into the cursor's data.
void sprof_shape_read(struct sprof_cursor *in, struct sprof_shape *ret);

// Conditions are encoded apart, and take no bytes if there are none. They end their cursor's data.
void sprof_conditions_write(const struct sprof_shape *shape, struct sprof_buffer *out);
void sprof_conditions_read(struct sprof_cursor *in, struct sprof_shape *shape);

#endif
