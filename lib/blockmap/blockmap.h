// The block map (docs/block-map.md): a debug section in which the plugin says where each source
// block ended up, and what became of the profile.
#ifndef SPROF_BLOCKMAP_BLOCKMAP_H
#define SPROF_BLOCKMAP_BLOCKMAP_H

#include "flow/ledger.h"
#include "flow/view.h"
#include "outcome.h"
#include "support/table.h"

// strip removes this name, and dwz, which rejects unknown ".debug_" sections, lets it pass.
#define SPROF_BLOCKMAP_SECTION ".debug.sprof"

// Writing. Each function appends assembler directives, without a section or a final NUL.

struct sprof_blockmap_body {
  const struct sprof_symbol *symbol;
  bool split; // part of it was moved into a function of its own
  // The profile that it is compiled with has a body with its id and other conditions.
  bool has_new_conditions;
};

// The id by which markers and the map know it. A link does not find that other body by it.
static inline uint64_t sprof_blockmap_body_id(const struct sprof_blockmap_body *body) {
  return body->symbol->id ^ (body->has_new_conditions ? body->symbol->conditions_hash : 0);
}

// What a compile knows once early optimization is done.
struct sprof_blockmap_unit {
  struct sprof_unit unit;
  uint64_t profile; // the checksum of the one it was compiled with, or 0
  SPROF_VECTOR(struct sprof_outcome) outcomes;
  SPROF_VECTOR(struct sprof_blockmap_body) bodies;
};

void sprof_blockmap_write_unit(const struct sprof_blockmap_unit *unit, struct sprof_buffer *out);

// As struct sprof_ledger_copy, at a label.
struct sprof_blockmap_copy {
  uint32_t node, label;
  enum sprof_copy_kind kind;
  double weight;
};

// An instruction of a statement that has a key of its own (sprof_statement_key).
struct sprof_blockmap_statement {
  uint32_t label, context;
  uint32_t line, column; // for a parameter, the former is the slot of its register
  enum sprof_statement_class on;
};

// One function's machine code. Its labels are numbered from 0 in order of address, and a call's
// `place` is its label. Each fragment, such as a hot or a cold part, has a label at either end.
struct sprof_blockmap_code {
  struct sprof_view view; // a node's confidence is that in the sum of its copies
  SPROF_VECTOR(struct sprof_blockmap_copy) copies;
  SPROF_VECTOR(uint32_t) fragments; // how many labels each has
  SPROF_VECTOR(struct sprof_blockmap_statement) statements;
  SPROF_VECTOR(uint64_t) addresses; // by label; only in what was read
};

void sprof_blockmap_code_deinit(struct sprof_blockmap_code *code);

// Records of code that will share a chunk, and so compress well. Label N is spelt `label_prefix`,
// then N. The caller sets the first three members, and zeroes the rest.
struct sprof_blockmap_batch {
  const char *label_prefix;
  unsigned address_size;
  bool has_leb128; // the assembler can take a difference of labels as one
  uint32_t first_label;
  struct sprof_buffer payload, label_directives;
};

// The code's own label 0 is `first_label` to the assembler.
void sprof_blockmap_add_code(struct sprof_blockmap_batch *batch,
                             const struct sprof_blockmap_code *code, uint32_t first_label);

// Leaves the batch empty, with nothing to free.
void sprof_blockmap_write_batch(struct sprof_blockmap_batch *batch, struct sprof_buffer *out);

// What an optimization step did at a line, or why it did not.
struct sprof_blockmap_remark {
  uint64_t body;
  uint32_t line;
  bool is_missed;
  const char *text;
};

struct sprof_blockmap_remarks {
  struct sprof_blockmap_remark *items;
  size_t count, capacity;
};

// Sorts them, and drops repeats.
void sprof_blockmap_write_remarks(struct sprof_blockmap_remarks *remarks, struct sprof_buffer *out);

// Reading.

struct sprof_blockmap;

// Symbols go into `pool`. The section's data must outlive the map.
struct sprof_error *sprof_blockmap_read(struct sprof_cursor section, struct sprof_pool *pool,
                                        struct sprof_blockmap **ret);

// Accepts NULL.
void sprof_blockmap_destroy(struct sprof_blockmap *map);

// The units that were linked. Returns how many.
size_t sprof_blockmap_units(const struct sprof_blockmap *map, const struct sprof_unit **ret);

// What the unit with this index did with which profile. Its list of bodies is empty.
const struct sprof_blockmap_unit *sprof_blockmap_unit_at(const struct sprof_blockmap *map,
                                                         size_t index);

const struct sprof_blockmap_remarks *sprof_blockmap_all_remarks(const struct sprof_blockmap *map);

// A body as the units describe it. The catalog decodes `data` when the symbol is first needed.
struct sprof_stored_body {
  uint64_t id;
  const char *name;
  bool split; // in any unit
  struct sprof_cursor data;
};

// By id.
const struct sprof_table *sprof_blockmap_bodies(const struct sprof_blockmap *map);
struct sprof_catalog *sprof_blockmap_catalog(const struct sprof_blockmap *map);

// Each record describes one function's code. They are numbered from 0.
size_t sprof_blockmap_record_count(const struct sprof_blockmap *map);

// Leaves the records that `keep` does not accept without fragments.
void sprof_blockmap_filter(struct sprof_blockmap *map, bool (*keep)(void *context, size_t record),
                           void *context);

// Whether an earlier record has its address, as where a linker folded identical functions.
bool sprof_blockmap_is_hidden(const struct sprof_blockmap *map, size_t record);

// False if the record contradicts itself; only its fragments and addresses are then of use. *ret
// starts as zeros, and the caller deinitializes it either way.
bool sprof_blockmap_decode(const struct sprof_blockmap *map, size_t record,
                           struct sprof_blockmap_code *ret);

// False if the record has no fragment with that index.
bool sprof_blockmap_fragment(const struct sprof_blockmap *map, size_t record, size_t index,
                             uint64_t *begin, uint64_t *end);

// The source function that it was compiled from, or NULL.
const struct sprof_symbol *sprof_blockmap_root(const struct sprof_blockmap *map, size_t record);

enum sprof_label_kind {
  SPROF_LABEL_BLOCK,
  SPROF_LABEL_CALL,
  SPROF_LABEL_BRANCH,
  SPROF_LABEL_STATEMENT,
  SPROF_LABEL_END
};

struct sprof_blockmap_label {
  uint64_t address;
  enum sprof_label_kind kind;
};

struct sprof_blockmap_labels {
  struct sprof_blockmap_label *items;
  size_t count, capacity;
};

// Replaces the contents of *ret. Each fragment's labels are in order, and only its last is an end.
void sprof_blockmap_labels(const struct sprof_blockmap *map, size_t record,
                           struct sprof_blockmap_labels *ret);

// The source function whose code, or a copy of it, covers `address`, or NULL. *is_entry tells
// whether a call to that function lands there.
const struct sprof_symbol *sprof_blockmap_function_at(const struct sprof_blockmap *map,
                                                      uint64_t address, bool *is_entry);

#endif
