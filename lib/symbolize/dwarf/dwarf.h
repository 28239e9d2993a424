// Counts by source position, from the DWARF of code that has no block map.
#ifndef SPROF_SYMBOLIZE_DWARF_DWARF_H
#define SPROF_SYMBOLIZE_DWARF_DWARF_H

#include "binary/cfg.h"
#include "binary/elf_symbols.h"
#include "blockmap/blockmap.h"
#include "symbolize/coverage.h"

// All of it must outlive the reader.
struct sprof_dwarf_input {
  struct sprof_binary *binary;
  const struct sprof_elf_functions *functions;
  const struct sprof_coverage *coverage;
  const struct sprof_branches *branches;
  const struct sprof_blockmap *map; // its functions are left alone; may be NULL
  struct sprof_profile *profile;    // gets the symbols and the counts
};

struct sprof_dwarf;

// Looks only into the units that ran. The binary must have DWARF.
struct sprof_error *sprof_dwarf_open(const struct sprof_dwarf_input *input,
                                     struct sprof_dwarf **ret);

// Accepts NULL.
void sprof_dwarf_destroy(struct sprof_dwarf *dwarf);

// Why some of the units that ran could not be read, or NULL. The caller takes it over.
struct sprof_error *sprof_dwarf_take_problem(struct sprof_dwarf *dwarf);

// The name of a function that ran, but is left out since its rows do not fit its code; or NULL.
const char *sprof_dwarf_misfit(const struct sprof_dwarf *dwarf);

// The units that were linked. Only those that share a path have owners. Returns how many.
size_t sprof_dwarf_units(const struct sprof_dwarf *dwarf, const struct sprof_unit **ret);

// Whether `address` is in a function that ran and is described, or in assembly source.
bool sprof_dwarf_explains(const struct sprof_dwarf *dwarf, uint64_t address);

// The source function that a call to `address` enters, if it ran; else NULL.
const struct sprof_symbol *sprof_dwarf_callee(struct sprof_dwarf *dwarf, uint64_t address);

// Adds every function that ran to the profile, with totals and `first_run`.
void sprof_dwarf_count(struct sprof_dwarf *dwarf);

#endif
