// What the files that read DWARF share.
#ifndef SPROF_SYMBOLIZE_DWARF_PARTS_H
#define SPROF_SYMBOLIZE_DWARF_PARTS_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "dwarf_info.h"
#include "producer.h"
#include "sprof/table.h"

// A unit in which code ran.
struct dwarf_unit {
  Dwarf_Die die;      // the one with the entries
  Dwarf_Die skeleton; // the one with the line table; the same unless DWARF is split
  struct sprof_producer producer;
  Dwarf_Lines *rows;
  size_t row_count;
  bool has_markers; // rows for statements stand apart from those for instructions
};

// A function, or a copy or a part of one, that ran.
struct dwarf_function {
  uint64_t entry;
  Dwarf_Die die;
  struct dwarf_unit *unit;
};

// A source function.
struct dwarf_source {
  const struct sprof_symbol *symbol; // NULL if it has no name or no line
  const char *file;                  // the last component of its path
  uint32_t column;                   // of its name
  uint64_t entry;                    // of a copy of it that is not inlined; 0 if none is known
  bool is_split;                     // part of it became a function of its own
};

struct sprof_dwarf {
  struct sprof_dwarf_input input;
  Dwarf *main, *shared;
  struct sprof_elf *shared_file;
  struct sprof_error *problem;
  SPROF_VECTOR(struct sprof_unit) linked;
  SPROF_VECTOR(struct dwarf_unit *) units;
  SPROF_VECTOR(struct dwarf_function) functions; // by entry
  struct sprof_spans explained;
  struct sprof_table *sources; // by the place in memory of their original entries
  struct sprof_table *owners;  // by unit
  struct sprof_table *public_names;
};

// 0 if absent. Not inherited.
static inline uint64_t die_number(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value;
  return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? 0 : value;
}

// NULL if absent.
static inline const char *die_text(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

#define for_each_child(child, parent)                                                              \
  for (bool more_ = !dwarf_child((parent), (child)); more_;                                        \
       more_ = !dwarf_siblingof((child), (child)))

// Appends the entry's ranges, empty ones too. Returns the first one's start, or 0.
uint64_t sprof_dwarf_spans(Dwarf_Die *die, struct sprof_spans *ret);

// The source function of which `die` is a copy or an inline instance. It may lack its symbol still.
struct dwarf_source *sprof_dwarf_source_slot(struct sprof_dwarf *dwarf,
                                             const struct dwarf_unit *unit, Dwarf_Die *die);

// The same, filled in. `entry` is where this instance begins.
const struct dwarf_source *sprof_dwarf_source(struct sprof_dwarf *dwarf, struct dwarf_unit *unit,
                                              Dwarf_Die *die, uint64_t entry);

// In the profile's pool. `unit` is the entry of the unit that names the file.
const char *sprof_dwarf_path(struct sprof_dwarf *dwarf, const char *path, Dwarf_Die *unit);

// Whether GCC split the function off another, so that entering it is not a call in the source.
bool sprof_dwarf_is_part(const struct sprof_dwarf *dwarf, uint64_t entry);

struct dwarf_row {
  uint64_t address;
  const char *path;
  uint32_t line, column, discriminator;
  bool is_statement, ends_sequence;
};

// The index of the unit's first row at or above `address`.
size_t sprof_dwarf_first_row(const struct dwarf_unit *unit, uint64_t address);
struct dwarf_row sprof_dwarf_row(const struct dwarf_unit *unit, size_t index);

// Sets the unit's rows. False if it has none.
bool sprof_dwarf_read_rows(struct dwarf_unit *unit);

#endif
