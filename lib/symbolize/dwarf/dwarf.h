// Counts by source position, from the DWARF of code that has no block map.
#ifndef SPROF_SYMBOLIZE_DWARF_DWARF_H
#define SPROF_SYMBOLIZE_DWARF_DWARF_H

#include "blockmap/blockmap.h"
#include "symbolize/address_counts.h"
#include "unit.h"

// All of it must outlive the reader.
struct sprof_dwarf_input {
  struct sprof_binary *binary;
  const struct sprof_elf_functions *functions;
  const struct sprof_address_counts *counted;
  const struct sprof_branches *branches;
  const struct sprof_blockmap *map; // its functions are left alone; may be NULL
  struct sprof_profile *profile;    // gets the symbols and the counts
};

// A function, or a copy or a part of one, that ran.
struct dwarf_function {
  uint64_t entry;
  Dwarf_Die die;
  struct dwarf_unit *unit;
};

struct sprof_dwarf {
  struct sprof_dwarf_input input;
  Dwarf *main, *shared;
  struct sprof_elf *shared_file;
  struct sprof_cursor line_section;
  bool is_from_bolt;
  const char *misfit;          // a function that ran, but whose rows do not fit its code; or NULL
  struct sprof_error *problem; // why some of the units that ran could not be read, or NULL
  SPROF_VECTOR(struct sprof_unit) linked;         // only those that share a path have owners
  SPROF_VECTOR(struct dwarf_unit) linked_entries; // in the same order, without rows
  SPROF_VECTOR(struct dwarf_unit *) units;
  SPROF_VECTOR(struct dwarf_function) functions; // by entry
  struct sprof_spans explained;
  struct sprof_table *sources;                 // by the place in memory of their original entries
  struct sprof_table *owners;                  // by unit
  struct sprof_table *public_names, *definers; // NULL until an owner needs them
};

// Looks only into the units that ran. The binary must have DWARF.
struct sprof_error *sprof_dwarf_open(const struct sprof_dwarf_input *input,
                                     struct sprof_dwarf **ret);

// Accepts NULL.
void sprof_dwarf_destroy(struct sprof_dwarf *dwarf);

// Whether `address` is in a function that ran and is described, or in assembly source.
bool sprof_dwarf_explains(const struct sprof_dwarf *dwarf, uint64_t address);

// The source function that a call to `address` enters, if it ran; else NULL.
const struct sprof_symbol *sprof_dwarf_callee(struct sprof_dwarf *dwarf, uint64_t address);

// Adds every function that ran to the profile, with totals and `first_run`.
void sprof_dwarf_count(struct sprof_dwarf *dwarf);

#endif
