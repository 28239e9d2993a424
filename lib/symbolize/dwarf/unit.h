// A unit's entries, and its line table without the rows of code that the linker discarded.
#ifndef SPROF_SYMBOLIZE_DWARF_UNIT_H
#define SPROF_SYMBOLIZE_DWARF_UNIT_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "binary/cfg.h"
#include "binary/elf_symbols.h"
#include "binary/line_table.h"
#include "producer.h"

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

// Sets the unit's rows, from `section`. False if it has none.
bool sprof_dwarf_read_rows(struct dwarf_unit *unit, const struct sprof_binary *binary,
                           bool is_from_bolt, struct sprof_cursor section);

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
bool sprof_dwarf_is_live(const struct dwarf_unit *unit, const struct sprof_elf_functions *functions,
                         const struct sprof_spans *spans);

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

#endif
