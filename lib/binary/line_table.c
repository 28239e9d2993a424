#include "line_table.h"

#include <dwarf.h>
#include <stdlib.h>

struct reader {
  struct sprof_line_table *table;
  bool is_big_endian;
  // From the header.
  uint64_t instruction_size;
  bool starts_as_statement;
  int line_base;
  unsigned line_range, opcode_base;
  const uint8_t *operand_counts; // by opcode, from 1
  // Of the current sequence.
  struct sprof_line_row row;
  size_t first_row;
};

static uint64_t read_fixed(const struct reader *reader, struct sprof_cursor *in, size_t size) {
  if (!size || size > sizeof(uint64_t)) {
    sprof_cursor_fail(in, "a number of no known size");
    return 0;
  }
  uint64_t value = sprof_read_fixed(in, size);
  return reader->is_big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

// The low 32 bits, in two's complement.
static uint32_t read_sleb(struct sprof_cursor *in) {
  uint64_t value = 0, byte, shift = 0;
  do {
    byte = sprof_read_fixed(in, 1);
    value |= shift < 32 ? (byte & 0x7f) << shift : 0;
    shift += 7;
  } while (byte & 0x80);
  return (uint32_t)(byte & 0x40 && shift < 32 ? value | UINT64_MAX << shift : value);
}

// Returns the program. The names of files, which end the header, are left to libdw.
static struct sprof_cursor read_header(struct reader *reader, struct sprof_cursor *in) {
  uint64_t length = read_fixed(reader, in, 4);
  size_t offset_size = length == DWARF3_LENGTH_64_BIT ? 8 : 4;
  struct sprof_cursor unit =
      sprof_read_part(in, offset_size == 8 ? read_fixed(reader, in, 8) : length);
  uint64_t version = read_fixed(reader, &unit, 2);
  sprof_read_bytes(&unit, version >= 5 ? 2 : 0); // the sizes of an address and of a selector
  struct sprof_cursor header = sprof_read_part(&unit, read_fixed(reader, &unit, offset_size));
  reader->instruction_size = sprof_read_fixed(&header, 1);
  sprof_read_bytes(&header, version >= 4 ? 1 : 0); // operations in an instruction: 1 but on IA-64
  reader->starts_as_statement = sprof_read_fixed(&header, 1);
  reader->line_base = (int)(sprof_read_fixed(&header, 1) ^ 0x80) - 0x80;
  reader->line_range = (unsigned)sprof_read_fixed(&header, 1);
  reader->opcode_base = (unsigned)sprof_read_fixed(&header, 1);
  reader->operand_counts = sprof_read_bytes(&header, (uint64_t)reader->opcode_base - 1);
  if (version < 2 || version > 5 || header.failure || !reader->line_range)
    sprof_cursor_fail(&unit, "a bad header");
  return unit;
}

static void begin_sequence(struct reader *reader) {
  reader->row =
      (struct sprof_line_row){.file = 1, .line = 1, .is_statement = reader->starts_as_statement};
  reader->first_row = reader->table->rows.count;
}

static void add_row(struct reader *reader) {
  sprof_push(&reader->table->rows, reader->row);
  reader->row.discriminator = 0;
}

static void end_sequence(struct reader *reader) {
  struct sprof_line_table *table = reader->table;
  const struct sprof_line_row *rows = table->rows.items;
  size_t first = reader->first_row, end = table->rows.count;
  bool is_sound = first < end && rows[first].address < reader->row.address;
  for (size_t i = first; i < end; i++)
    is_sound &= rows[i].address <= (i + 1 < end ? rows[i + 1].address : reader->row.address);
  if (is_sound)
    sprof_push(&table->sequences, {rows[first].address, reader->row.address, first, end});
  else
    table->rows.count = first;
  begin_sequence(reader);
}

static void run_extended(struct reader *reader, struct sprof_cursor *in) {
  struct sprof_cursor operation = sprof_read_part(in, sprof_read_uleb(in));
  uint64_t opcode = sprof_read_fixed(&operation, 1);
  if (opcode == DW_LNE_end_sequence)
    end_sequence(reader);
  else if (opcode == DW_LNE_set_address)
    reader->row.address = read_fixed(reader, &operation, sprof_cursor_left(&operation));
  else if (opcode == DW_LNE_set_discriminator)
    reader->row.discriminator = (uint32_t)sprof_read_uleb(&operation);
}

static void run_standard(struct reader *reader, unsigned opcode, struct sprof_cursor *in) {
  struct sprof_line_row *row = &reader->row;
  switch (opcode) {
  case DW_LNS_copy:
    add_row(reader);
    break;
  case DW_LNS_advance_pc:
    row->address += reader->instruction_size * sprof_read_uleb(in);
    break;
  case DW_LNS_advance_line:
    row->line += read_sleb(in);
    break;
  case DW_LNS_set_file:
    row->file = (uint32_t)sprof_read_uleb(in);
    break;
  case DW_LNS_set_column:
    row->column = (uint32_t)sprof_read_uleb(in);
    break;
  case DW_LNS_negate_stmt:
    row->is_statement = !row->is_statement;
    break;
  case DW_LNS_const_add_pc:
    row->address +=
        reader->instruction_size * ((UINT8_MAX - reader->opcode_base) / reader->line_range);
    break;
  case DW_LNS_fixed_advance_pc:
    row->address += read_fixed(reader, in, 2);
    break;
  default:
    for (unsigned n = reader->operand_counts[opcode - 1]; n && !in->failure; n--)
      sprof_read_uleb(in);
  }
}

static void run_special(struct reader *reader, unsigned number) {
  reader->row.address += reader->instruction_size * (number / reader->line_range);
  reader->row.line += (uint32_t)reader->line_base + number % reader->line_range;
  add_row(reader);
}

bool sprof_line_table_read(struct sprof_cursor in, bool is_big_endian,
                           struct sprof_line_table *ret) {
  *ret = (struct sprof_line_table){0};
  struct reader reader = {.table = ret, .is_big_endian = is_big_endian};
  struct sprof_cursor program = read_header(&reader, &in);
  begin_sequence(&reader);
  while (sprof_cursor_left(&program)) {
    unsigned opcode = (unsigned)sprof_read_fixed(&program, 1);
    if (!opcode)
      run_extended(&reader, &program);
    else if (opcode < reader.opcode_base)
      run_standard(&reader, opcode, &program);
    else
      run_special(&reader, opcode - reader.opcode_base);
  }
  return !program.failure;
}

void sprof_line_table_deinit(struct sprof_line_table *table) {
  free(table->rows.items);
  free(table->sequences.items);
}
