// A unit's DWARF line table, sequence by sequence. libdw sorts all rows by address, which mixes
// those of discarded or folded code with those of the code that is really there.
#ifndef SPROF_BINARY_LINE_TABLE_H
#define SPROF_BINARY_LINE_TABLE_H

#include "support/bytes.h"

struct sprof_line_row {
  uint64_t address;
  uint32_t file, line, column, discriminator;
  bool is_statement;
};

// The rows of one stretch of code. They are in order of address, and none is above `end`.
struct sprof_line_sequence {
  uint64_t address, end;
  size_t first_row, end_row;
};

struct sprof_line_table {
  SPROF_VECTOR(struct sprof_line_row) rows;
  SPROF_VECTOR(struct sprof_line_sequence) sequences; // as stored; none is empty
};

// Reads the table, of DWARF 2 to 5, at which `in` stands. A sequence that runs backwards is left
// out. False if the table is damaged. The caller deinitializes *ret either way.
bool sprof_line_table_read(struct sprof_cursor in, bool is_big_endian,
                           struct sprof_line_table *ret);

void sprof_line_table_deinit(struct sprof_line_table *table);

#endif
