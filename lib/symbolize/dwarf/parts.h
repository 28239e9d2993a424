// What the files that read DWARF share.
#ifndef SPROF_SYMBOLIZE_DWARF_PARTS_H
#define SPROF_SYMBOLIZE_DWARF_PARTS_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "binary/line_table.h"
#include "dwarf.h"
#include "producer.h"
#include "support/table.h"

// A unit in which code ran.
struct dwarf_unit {
  Dwarf_Die die;      // the one with the entries
  Dwarf_Die skeleton; // the one with the line table; the same unless DWARF is split
  struct sprof_producer producer;
  Dwarf_Files *files;
  struct sprof_line_table lines; // only the live sequences, by address
  uint64_t discarded_end;        // entries of discarded code may state addresses below this
  bool has_markers;              // rows for statements stand apart from those for instructions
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
  struct sprof_cursor line_section;
  bool is_from_bolt;
  const char *misfit;
  struct sprof_error *problem;
  SPROF_VECTOR(struct sprof_unit) linked;
  SPROF_VECTOR(struct dwarf_unit) linked_entries; // in the same order, without rows
  SPROF_VECTOR(struct dwarf_unit *) units;
  SPROF_VECTOR(struct dwarf_function) functions; // by entry
  struct sprof_spans explained;
  struct sprof_table *sources;                 // by the place in memory of their original entries
  struct sprof_table *owners;                  // by unit
  struct sprof_table *public_names, *definers; // NULL until an owner needs them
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

// NULL if absent.
static inline const char *die_linkage_name(Dwarf_Die *die) {
  const char *name = die_text(die, DW_AT_linkage_name);
  return name ? name : die_text(die, DW_AT_MIPS_linkage_name);
}

static inline bool die_is_external(Dwarf_Die *die) {
  return dwarf_hasattr_integrate(die, DW_AT_external);
}

#define for_each_child(child, parent)                                                              \
  for (bool more_ = !dwarf_child((parent), (child)); more_;                                        \
       more_ = !dwarf_siblingof((child), (child)))

// Appends the entry's ranges, empty ones too. Returns the first one's start, or 0.
uint64_t sprof_dwarf_spans(Dwarf_Die *die, struct sprof_spans *ret);

// Whether the function with these spans is in the binary, and not discarded by the linker.
bool sprof_dwarf_is_live(const struct sprof_dwarf *dwarf, const struct dwarf_unit *unit,
                         const struct sprof_spans *spans);

// The entry of which `die` is a copy or an inline instance; perhaps itself.
Dwarf_Die sprof_dwarf_original(Dwarf_Die die);

// The source function of which `die` is a copy or an inline instance. It may lack its symbol still.
struct dwarf_source *sprof_dwarf_source_slot(struct sprof_dwarf *dwarf,
                                             const struct dwarf_unit *unit, Dwarf_Die *die);

// The same, filled in. `entry` is where this instance begins.
const struct dwarf_source *sprof_dwarf_source(struct sprof_dwarf *dwarf, struct dwarf_unit *unit,
                                              Dwarf_Die *die, uint64_t entry);

// In the profile's pool. `unit` is the entry of the unit that names the file.
const char *sprof_dwarf_path(struct sprof_dwarf *dwarf, const char *path, Dwarf_Die *unit);

// That of the file that declares `die`, in the profile's pool, or NULL.
const char *sprof_dwarf_declared_path(struct sprof_dwarf *dwarf, struct dwarf_unit *unit,
                                      Dwarf_Die *die);

// As in struct sprof_symbol. `holder` is the entry of the unit whose source defined the function.
const char *sprof_dwarf_owner(struct sprof_dwarf *dwarf, struct dwarf_unit *unit,
                              Dwarf_Die *holder);

// Whether GCC split the function off another, so that entering it is not a call in the source.
bool sprof_dwarf_is_part(const struct sprof_dwarf *dwarf, uint64_t entry);

// The rest of a sequence.
struct dwarf_rows {
  const struct sprof_line_row *items;
  size_t count;
  uint64_t end; // of its code; 0 if there is no such sequence
};

// The rows at and above `address`, in the sequence that covers it. Where a linker folded functions,
// several do: this is the one that begins closest below `line`.
struct dwarf_rows sprof_dwarf_rows(const struct dwarf_unit *unit, uint64_t address, uint32_t line);

// NULL if the row names no file.
const char *sprof_dwarf_row_path(const struct dwarf_unit *unit, const struct sprof_line_row *row);

// False if a row falls inside an instruction, as it will where the code was rearranged.
bool sprof_dwarf_rows_fit(const struct sprof_binary *binary, const struct dwarf_unit *unit,
                          struct sprof_span span);

// Sets the unit's rows. False if it has none.
bool sprof_dwarf_read_rows(const struct sprof_dwarf *dwarf, struct dwarf_unit *unit);

#endif
