// sprof's text form.
#include "format/text/text.h"
#include "round_trip.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  return mutate_profile(SPROF_FORMAT_TEXT, data, size, room, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (sprof_is_text(data, size))
    check_round_trips(data, size);
  return 0;
}
