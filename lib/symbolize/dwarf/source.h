// From the entry of a copy or an inline instance to the symbol of its source function.
#ifndef SPROF_SYMBOLIZE_DWARF_SOURCE_H
#define SPROF_SYMBOLIZE_DWARF_SOURCE_H

#include "dwarf.h"

struct dwarf_source {
  const struct sprof_symbol *symbol; // NULL if it has no name or no line
  const char *file;                  // the last component of its path
  uint32_t column;                   // of its name
  uint64_t entry;                    // of a copy of it that is not inlined; 0 if none is known
  bool is_split;                     // part of it became a function of its own
};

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

#endif
