// A unit's line table.
#include "dwarf_parts.h"

static uint64_t address_of(const struct dwarf_unit *unit, size_t index) {
  Dwarf_Addr address = 0;
  dwarf_lineaddr(dwarf_onesrcline(unit->rows, index), &address);
  return address;
}

size_t sprof_dwarf_first_row(const struct dwarf_unit *unit, uint64_t address) {
  size_t low = 0, high = unit->row_count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (address_of(unit, middle) < address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

struct dwarf_row sprof_dwarf_row(const struct dwarf_unit *unit, size_t index) {
  Dwarf_Line *line = dwarf_onesrcline(unit->rows, index);
  struct dwarf_row row = {.address = address_of(unit, index),
                          .path = dwarf_linesrc(line, NULL, NULL)};
  dwarf_lineno(line, (int *)&row.line);
  dwarf_linecol(line, (int *)&row.column);
  dwarf_linediscriminator(line, &row.discriminator);
  dwarf_linebeginstatement(line, &row.is_statement);
  dwarf_lineendsequence(line, &row.ends_sequence);
  return row;
}

// With markers, a statement's row is often followed at once by that of an instruction.
static bool has_markers(const struct dwarf_unit *unit) {
  struct dwarf_row previous = {0};
  for (size_t i = 0; i < unit->row_count; i++) {
    struct dwarf_row row = sprof_dwarf_row(unit, i);
    if (previous.is_statement && !previous.ends_sequence && !row.is_statement &&
        previous.address == row.address)
      return true;
    previous = row;
  }
  return false;
}

bool sprof_dwarf_read_rows(struct dwarf_unit *unit) {
  if (dwarf_getsrclines(&unit->skeleton, &unit->rows, &unit->row_count))
    unit->row_count = 0;
  unit->has_markers = unit->producer.keys == SPROF_KEYS_GCC && has_markers(unit);
  return unit->row_count;
}
