// One object of a recording, on its way from address counts to a profile.
#ifndef SPROF_SYMBOLIZE_MODULE_H
#define SPROF_SYMBOLIZE_MODULE_H

#include "binary_parts.h"
#include "elf_symbols.h"
#include "sprof/blockmap.h"
#include "sprof/symbolize.h"

struct sprof_tallies {
  struct sprof_tally *items;
  size_t count, capacity;
};

struct sprof_module {
  const struct sprof_object *object;
  // Those that start here, by `from`. Once the binary is open, `from` is an ELF address, and so is
  // `to`, but for a branch, where it stays as recorded.
  struct sprof_tallies tallies[SPROF_TALLY_KINDS];
  double share; // of the recording's samples; 0 if the user's choice of binaries leaves it out
  bool named;   // by the user

  struct sprof_binary *binary; // NULL if it is not needed, or has a problem
  struct sprof_error *problem; // why its samples find no place, if that is not just missing DWARF
  uint64_t base;               // what its offsets count from, unless they are file offsets
  struct sprof_elf_functions functions;

  struct sprof_profile *profile; // its own part, whose pool holds its symbols
  struct sprof_blockmap *map;    // may be NULL
  double placed;                 // the part of `share` that went into the profile
};

// Indexed by object number.
struct sprof_modules {
  struct sprof_module *items;
  size_t count, capacity;
};

// Whether it is part of the operating system, and has too few samples to be worth much time or a
// message.
bool sprof_module_is_minor(const struct sprof_module *module);

// Whether it is a library that compilers link into every program.
bool sprof_module_is_runtime(const struct sprof_module *module);

// Gives each module that has a share its binary or its problem. It is an error if a file that the
// user named cannot be read, or is not what ran.
struct sprof_error *sprof_modules_locate(struct sprof_modules *modules,
                                         const struct sprof_symbolize_options *options);

// Reads what tells the binary's functions apart, and turns its tallies into ELF addresses.
struct sprof_error *sprof_module_load(struct sprof_module *module);

// False if the recorded offset is not in the binary's code.
bool sprof_module_address(const struct sprof_module *module, uint64_t offset, uint64_t *ret);

// The function that a call to `address` enters, or NULL.
const struct sprof_symbol *sprof_module_callee(struct sprof_module *module, uint64_t address);

// Fills module->profile, and sets `placed`.
void sprof_module_count(struct sprof_module *module, struct sprof_modules *modules,
                        const struct sprof_recording *recording);

// Gives `coverage` the calls that the module made, to itself and to the others.
void sprof_module_calls(struct sprof_module *module, struct sprof_modules *modules,
                        struct sprof_coverage *coverage);

void sprof_module_deinit(struct sprof_module *module);

// An error if too little was placed to make a profile of; otherwise notices of what was not.
struct sprof_error *sprof_modules_judge(const struct sprof_modules *modules,
                                        const struct sprof_symbolize_options *options);

// A tally's part in the samples: for a range, about the time that it took.
static inline double sprof_tally_weight(const struct sprof_tally *tally) {
  return (double)tally->count * ((double)(tally->to - tally->from) + 1);
}

#endif
