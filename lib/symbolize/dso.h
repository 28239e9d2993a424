// One object of a recording, on its way from address counts to a profile.
#ifndef SPROF_SYMBOLIZE_DSO_H
#define SPROF_SYMBOLIZE_DSO_H

#include "symbolize.h"
#include "symbolize/dwarf/dwarf.h"

struct sprof_tallies {
  struct sprof_tally *items;
  size_t count, capacity;
};

struct sprof_dso {
  const struct sprof_object *object;
  uint32_t number; // of the object
  // Those that start here. Loading gives ranges and ticks ELF addresses, and sorts them.
  struct sprof_tallies tallies[SPROF_TALLY_KINDS];
  struct sprof_address_notes notes;
  double share; // of the recording's samples; 0 if the user's choice of binaries leaves it out
  bool named;   // by the user
  // It is part of the operating system, and has too few samples to be worth much time or a message.
  bool is_minor;

  struct sprof_binary *binary; // NULL if it is not needed, or was not found
  struct sprof_error *problem; // why samples find no place, if that is not just missing DWARF
  char *change;                // how it was changed after linking, if that spoilt its map or DWARF
  bool loaded;
  bool by_dwarf;    // its DWARF is needed
  bool is_mappable; // it has a share, and a block map or DWARF to map that by
  uint64_t base;    // what its offsets count from, unless they are file offsets
  size_t outside;   // ranges and ticks that are not in its code
  struct sprof_elf_functions functions;
  bool has_functions;

  struct sprof_tallies ranges; // for `counted`: those that ticks suggest, then those recorded
  struct sprof_branches branches;
  struct sprof_address_counts *counted; // NULL if there is nothing to map it by
  struct sprof_blockmap *map;           // may be NULL
  struct sprof_dwarf *dwarf;            // may be NULL
  struct sprof_profile *profile;        // its own part, whose pool holds its symbols
  double placed;                        // the part of `share` that went into the profile
};

// Indexed by object number.
struct sprof_dsos {
  struct sprof_dso *items;
  size_t count, capacity;
};

// Whether it is a library that compilers link into every program.
bool sprof_dso_is_runtime(const struct sprof_dso *dso);

// Gives each DSO that has a share its binary or its problem. It is an error if a file that the
// user named cannot be read, or is not what ran.
struct sprof_error *sprof_dsos_locate(struct sprof_dsos *dsos,
                                      const struct sprof_symbolize_options *options);

// All DSOs are loaded before any is prepared, and so on for covering and counting.

// Reads the block map, and turns ranges and ticks into ELF addresses.
struct sprof_error *sprof_dso_load(struct sprof_dso *dso);

// The ELF address of a recorded offset. False if that is not in the binary's code.
bool sprof_dso_address(const struct sprof_dso *dso, uint64_t offset, uint64_t *ret);

// Builds the branches, and decides what to map the samples by.
struct sprof_error *sprof_dso_prepare(struct sprof_dso *dso, const struct sprof_dsos *dsos);

// Removes from the block map what does not describe the code, which may be all of it, and sets
// `change` if that has samples.
void sprof_dso_check_map(struct sprof_dso *dso);

// Fills `counted`, and reads the DWARF of what the block map leaves out.
struct sprof_error *sprof_dso_index(struct sprof_dso *dso);

// An error if the samples show that the binary is another build than the one that ran.
struct sprof_error *sprof_dso_verify(struct sprof_dso *dso);

// Those in its symbol table, which is read when first needed.
const struct sprof_elf_functions *sprof_dso_functions(struct sprof_dso *dso);

// Gives the DSO's counts the calls that it made, to itself and to the others.
void sprof_dso_find_calls(struct sprof_dso *dso, struct sprof_dsos *dsos);

// Fills dso->profile, and sets `placed`.
void sprof_dso_count(struct sprof_dso *dso, enum sprof_source source, uint64_t grain);

// That of the file that the user named, or else as it was recorded.
const char *sprof_dso_path(const struct sprof_dso *dso);

void sprof_dso_deinit(struct sprof_dso *dso);

// Tells the profile where the samples' time went, once all DSOs are counted.
void sprof_dsos_add_costs(struct sprof_dsos *dsos, struct sprof_profile *profile);

// An error if too little was placed to make a profile of; otherwise notices of what was not.
struct sprof_error *sprof_dsos_report_losses(const struct sprof_dsos *dsos,
                                             const struct sprof_symbolize_options *options);

// Whether tallies of this kind cover code from `from` to `to`, as opposed to naming a pair.
static inline bool sprof_is_span(enum sprof_tally_kind kind) {
  return kind == SPROF_RANGE || kind == SPROF_TICK;
}

// Of the ranges in files whose counts were placed; negative if there are none.
double sprof_dsos_lone_share(const struct sprof_dsos *dsos);

// A tally's part in the samples: for a range, about the time that it took.
static inline double sprof_tally_weight(const struct sprof_tally *tally) {
  return (double)tally->count * ((double)(tally->to - tally->from) + 1);
}

#endif
