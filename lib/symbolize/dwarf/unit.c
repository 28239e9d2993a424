#include "unit.h"

#include "binary/addresses.h"

static int by_address_and_place(const void *left, const void *right) {
  const struct sprof_line_sequence *a = left, *b = right;
  return a->address != b->address ? by_address(a, b) : SPROF_ORDER(a->first_row, b->first_row);
}

// Linkers move what they discard to address 0, 1 or -1, and gold adds its offset in its section.
// Either way its sequence, which spans that section, begins where there is no code.
static void keep_live(const struct sprof_binary *binary, struct dwarf_unit *unit) {
  size_t kept = 0;
  sprof_foreach (sequence, &unit->lines.sequences) {
    if (sequence->address > 1 && sprof_binary_has_code(binary, sequence->address, 1))
      unit->lines.sequences.items[kept++] = *sequence;
    else if (sequence->address <= 1 && sequence->end > unit->discarded_end)
      unit->discarded_end = sequence->end;
  }
  unit->lines.sequences.count = kept;
  sprof_sort(&unit->lines.sequences, by_address_and_place);
}

// With markers, a statement's row is often followed at once by that of an instruction.
static bool has_markers(const struct sprof_line_table *lines) {
  const struct sprof_line_row *rows = lines->rows.items;
  sprof_foreach (sequence, &lines->sequences)
    for (size_t i = sequence->first_row + 1; i < sequence->end_row; i++)
      if (rows[i - 1].is_statement && !rows[i].is_statement &&
          rows[i - 1].address == rows[i].address)
        return true;
  return false;
}

bool sprof_dwarf_read_rows(struct dwarf_unit *unit, const struct sprof_binary *binary,
                           bool is_from_bolt, struct sprof_cursor section) {
  sprof_read_bytes(&section, die_number(&unit->skeleton, DW_AT_stmt_list));
  if (dwarf_getsrcfiles(&unit->skeleton, &unit->files, NULL) ||
      !sprof_line_table_read(section, binary->file->header.e_ident[EI_DATA] == ELFDATA2MSB,
                             &unit->lines))
    return false;
  keep_live(binary, unit);
  // BOLT keeps one row for each instruction.
  unit->has_markers =
      !is_from_bolt && unit->producer.keys == SPROF_KEYS_GCC && has_markers(&unit->lines);
  return unit->lines.sequences.count;
}

static struct dwarf_rows rows_in(const struct dwarf_unit *unit,
                                 const struct sprof_line_sequence *sequence, uint64_t address) {
  const struct sprof_line_row *rows = unit->lines.rows.items + sequence->first_row;
  size_t count = sequence->end_row - sequence->first_row;
  size_t below = sprof_search(i, count, rows[i].address < address);
  return (struct dwarf_rows){rows + below, count - below, sequence->end};
}

struct dwarf_rows sprof_dwarf_rows(const struct dwarf_unit *unit, uint64_t address, uint32_t line) {
  const struct sprof_line_sequence *last = last_up_to(&unit->lines.sequences, address);
  struct dwarf_rows best = {0};
  if (!last)
    return best;
  const struct sprof_line_sequence *sequence =
      unit->lines.sequences.items + count_below(&unit->lines.sequences, last->address);
  for (; sequence <= last; sequence++) {
    struct dwarf_rows rows = rows_in(unit, sequence, address);
    // The differences wrap, so that lines above `line` are the furthest.
    if (address < sequence->end &&
        (!best.count || (rows.count && rows.items->line - line < best.items->line - line)))
      best = rows;
  }
  return best;
}

uint64_t sprof_dwarf_spans(Dwarf_Die *die, struct sprof_spans *ret) {
  size_t first = ret->count;
  Dwarf_Addr base, begin, end;
  // Linkers move what they discard to address 0, or to 1 where 0 would end the list.
  for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &begin, &end)) > 0;)
    if (begin > 1 && begin <= end)
      sprof_push(ret, (struct sprof_span){begin, end});
  return ret->count > first ? ret->items[first].address : 0;
}

// gold leaves a discarded function's offset in its section for an address, and so do the range
// lists of any linker, if they count from a discarded base.
bool sprof_dwarf_is_live(const struct dwarf_unit *unit, const struct sprof_elf_functions *functions,
                         const struct sprof_spans *spans) {
  if (!spans->count)
    return false;
  const struct sprof_span *first = spans->items;
  struct dwarf_rows rows = sprof_dwarf_rows(unit, first->address, 0);
  if (!rows.end || first->address >= unit->discarded_end)
    return rows.end;
  const struct sprof_elf_function *symbol = sprof_elf_function_at(functions, first->address);
  return rows.count && rows.items->address == first->address &&
         (symbol ? symbol->address + symbol->size == first->end : first->end <= rows.end);
}

bool sprof_dwarf_rows_fit(const struct sprof_binary *binary, const struct dwarf_unit *unit,
                          struct sprof_span span) {
  struct dwarf_rows rows = sprof_dwarf_rows(unit, span.address, 0);
  // These are decoded once for all steps, but may have lost their way in data.
  struct sprof_instructions code = sprof_binary_instructions(binary, span.address, span.end);
  for (size_t i = 1; i < rows.count && rows.items[i].address < span.end; i++) {
    const struct sprof_instruction *at = last_up_to(&code, rows.items[i].address);
    if (at && at->address != rows.items[i].address &&
        !sprof_binary_leads_to(binary, rows.items[i - 1].address, rows.items[i].address))
      return false;
  }
  return true;
}

const char *sprof_dwarf_row_path(const struct dwarf_unit *unit, const struct sprof_line_row *row) {
  return dwarf_filesrc(unit->files, row->file, NULL, NULL);
}
