// One object's part of a recording, indexed by ELF address.
#ifndef SPROF_SYMBOLIZE_ADDRESS_COUNTS_H
#define SPROF_SYMBOLIZE_ADDRESS_COUNTS_H

#include "collect/recording.h"

struct sprof_address_counts;

// `ranges` are of kind SPROF_RANGE, but hold ELF addresses. They may overlap, and are not kept.
struct sprof_address_counts *sprof_address_counts_create(const struct sprof_tally *ranges,
                                                         size_t count);

// Accepts NULL.
void sprof_address_counts_destroy(struct sprof_address_counts *counted);

// How often the instruction that starts at `address` ran.
uint64_t sprof_address_count(const struct sprof_address_counts *counted, uint64_t address);

// Branches must be added in order of address.
void sprof_address_counts_add_taken(struct sprof_address_counts *counted, uint64_t address,
                                    uint64_t count);

// How often the instruction at `address` branched. False if the recording cannot tell.
bool sprof_address_counts_taken(const struct sprof_address_counts *counted, uint64_t address,
                                uint64_t *ret);

// Takes over the notes, which hold ELF addresses and may be in any order. Call it at most once.
void sprof_address_counts_set_notes(struct sprof_address_counts *counted,
                                    struct sprof_address_notes notes);

// Those of the instructions that start in [begin, end), by address, as a view.
struct sprof_address_notes sprof_address_counts_notes(const struct sprof_address_counts *counted,
                                                      uint64_t begin, uint64_t end);

// Whether any instruction in [begin, end) ran. If so, *first_seen is the least clock value there.
// `first_seen` may be NULL.
bool sprof_address_counts_touches(const struct sprof_address_counts *counted, uint64_t begin,
                                  uint64_t end, uint64_t *first_seen);

// A call or a jump to the first instruction of a function, in this object or another.
struct sprof_address_call {
  uint64_t from;
  const struct sprof_symbol *callee; // as sprof_pool_target gives it
  uint64_t count;
};

// Copies the calls, which may be in any order.
void sprof_address_counts_set_calls(struct sprof_address_counts *counted,
                                    const struct sprof_address_call *calls, size_t count);

// Those made by instructions that start in [begin, end). Returns how many.
size_t sprof_address_counts_calls(const struct sprof_address_counts *counted, uint64_t begin,
                                  uint64_t end, const struct sprof_address_call **ret);

#endif
