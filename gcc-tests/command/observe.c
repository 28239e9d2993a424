// An observer for notes.sh, which stands in for the recorder. Each line of standard input is
// "ADDRESS KIND VALUE". The instruction there ran 1000 times, and had that note in 750 of them.
//
//   observe PROGRAM PROFILE
#include <stdlib.h>

#include "../unit/check.h"
#include "export/export.h"
#include "symbolize/symbolize.h"

static void observe(struct sprof_recording *recording, const char *program) {
  uint32_t object = sprof_recording_object(
      recording,
      &(struct sprof_object){.path = program, .fd = -1, .addressing = SPROF_ELF_ADDRESSES});
  sprof_address previous = 0;
  for (char line[100], *rest; fgets(line, sizeof line, stdin);) {
    sprof_address address = sprof_address_of(object, strtoull(line, &rest, 0));
    struct sprof_note note = {.kind = (uint32_t)strtoul(rest, &rest, 0), .count = 750};
    note.value = strtoull(rest, NULL, 0);
    if (address != previous)
      sprof_recording_add(recording, SPROF_RANGE, address, address, 1000);
    sprof_recording_add_note(recording, previous = address, note);
  }
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  struct sprof_recording *recording = sprof_recording_create(SPROF_SOURCE_BURSTS);
  observe(recording, argv[1]);
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  bool done =
      CHECK_OK(sprof_symbolize(recording, &(struct sprof_symbolize_options){0}, &profile)) &&
      CHECK_OK(sprof_profile_write(profile, SPROF_FORMAT_NATIVE, argv[2]));
  sprof_recording_destroy(recording);
  return !done;
}
