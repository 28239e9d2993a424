// Prints the notes of a raw recording, each as its kind, value and address.
#include <inttypes.h>
#include <stdio.h>

#include "collect/raw/raw.h"
#include "support/file.h"
#include "support/table.h"

int main(int argc, char **argv) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file = {0};
  SPROF_CLEANUP(sprof_sum_deinit) struct sprof_sum sum = {0};
  if (argc != 2 || sprof_file_init(&file, argv[1]) || sprof_raw_read(file.data, file.size, &sum))
    return 1;
  const struct sprof_table *notes = sprof_sum_part(&sum, SPROF_SOURCE_BURSTS)->recording->notes;
  for (size_t i = 0; i < sprof_table_count(notes); i++) {
    const struct sprof_address_note *seen = sprof_table_value(notes, i);
    printf("%s %" PRIu64 " %" PRIx64 "\n", sprof_note_kind(seen->note.kind)->name, seen->note.value,
           seen->address);
  }
}
