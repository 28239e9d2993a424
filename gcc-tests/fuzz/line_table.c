// DWARF line tables, in both byte orders.
#include <stdlib.h>

#include "binary/line_table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  for (int is_big_endian = 0; is_big_endian < 2; is_big_endian++) {
    SPROF_CLEANUP(sprof_line_table_deinit) struct sprof_line_table table;
    sprof_line_table_read(sprof_cursor_over(data, size), is_big_endian, &table);
    sprof_foreach (sequence, &table.sequences)
      for (size_t i = sequence->first_row; i < sequence->end_row; i++)
        if (table.rows.items[i].address < sequence->address ||
            table.rows.items[i].address > sequence->end)
          abort();
  }
  return 0;
}
