// The functions in a binary's symbol tables.
#ifndef SPROF_BINARY_ELF_SYMBOLS_H
#define SPROF_BINARY_ELF_SYMBOLS_H

#include "elf_file.h"
#include "support/table.h"

struct sprof_elf_function {
  uint64_t address, size;
  const char *name; // may end in a version, from an @ on
  uint8_t binding;
};

// By address; of several names for one address, the best comes first.
struct sprof_elf_functions {
  struct sprof_elf_function *items;
  size_t count, capacity;
};

// From the fullest table that either file has. `debug` may be NULL. Free the items.
struct sprof_elf_functions sprof_elf_functions_read(const struct sprof_elf *file,
                                                    const struct sprof_elf *debug);

// The best-named function that covers `address`, or NULL.
const struct sprof_elf_function *sprof_elf_function_at(const struct sprof_elf_functions *functions,
                                                       uint64_t address);

// The same, but only if it begins there.
const struct sprof_elf_function *
sprof_elf_function_entered(const struct sprof_elf_functions *functions, uint64_t address);

// A slot of the global offset table, and the function that the loader puts there.
struct sprof_elf_slot {
  uint64_t address;
  const char *name;
  uint64_t own; // the file's own definition, or 0
};

// What the dynamic linker sees. Free the items of both.
struct sprof_elf_dynamic {
  SPROF_VECTOR(struct sprof_elf_function) exports; // as stored
  SPROF_VECTOR(struct sprof_elf_slot) slots;       // by address
};

struct sprof_elf_dynamic sprof_elf_dynamic_read(const struct sprof_elf *file);

// The set of defined names that were neither weak nor inline, as far as linking leaves that to see.
// Static ones are among them. Destroy it.
struct sprof_table *sprof_elf_strong_names(const struct sprof_elf *file,
                                           const struct sprof_elf *debug);

// The value of a symbol of any type. False if neither file has it.
bool sprof_elf_symbol_value(const struct sprof_elf *file, const struct sprof_elf *debug,
                            const char *name, uint64_t *ret);

#endif
