// One object's part of a recording, indexed by ELF address.
#ifndef SPROF_SYMBOLIZE_COVERAGE_H
#define SPROF_SYMBOLIZE_COVERAGE_H

#include "collect/recording.h"

struct sprof_coverage;

// `ranges` are of kind SPROF_RANGE, but hold ELF addresses. They may overlap, and are not kept.
struct sprof_coverage *sprof_coverage_create(const struct sprof_tally *ranges, size_t count);

// Accepts NULL.
void sprof_coverage_destroy(struct sprof_coverage *coverage);

// How often the instruction that starts at `address` ran.
uint64_t sprof_coverage_count(const struct sprof_coverage *coverage, uint64_t address);

// Branches must be added in order of address.
void sprof_coverage_add_taken(struct sprof_coverage *coverage, uint64_t address, uint64_t count);

// How often the instruction at `address` branched. False if the recording cannot tell.
bool sprof_coverage_taken(const struct sprof_coverage *coverage, uint64_t address, uint64_t *ret);

// Takes over the notes, which hold ELF addresses and may be in any order. Call it at most once.
void sprof_coverage_set_notes(struct sprof_coverage *coverage, struct sprof_address_notes notes);

// Those of the instructions that start in [begin, end), by address, as a view.
struct sprof_address_notes sprof_coverage_notes(const struct sprof_coverage *coverage,
                                                uint64_t begin, uint64_t end);

// Whether any instruction in [begin, end) ran. If so, *first_seen is the least clock value there.
// `first_seen` may be NULL.
bool sprof_coverage_touches(const struct sprof_coverage *coverage, uint64_t begin, uint64_t end,
                            uint64_t *first_seen);

// A call or a jump to the first instruction of a function, in this object or another.
struct sprof_coverage_call {
  uint64_t from;
  const struct sprof_symbol *callee; // as sprof_pool_target gives it
  uint64_t count;
};

// Copies the calls, which may be in any order.
void sprof_coverage_set_calls(struct sprof_coverage *coverage,
                              const struct sprof_coverage_call *calls, size_t count);

// Those made by instructions that start in [begin, end). Returns how many.
size_t sprof_coverage_calls(const struct sprof_coverage *coverage, uint64_t begin, uint64_t end,
                            const struct sprof_coverage_call **ret);

#endif
