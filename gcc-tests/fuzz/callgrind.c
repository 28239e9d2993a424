// Callgrind's output.
#include "collect/callgrind/callgrind.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // Without a header, the parser stops at the first line of costs.
  static const char header[] = "positions: instr line\nevents: Ir\nob=(1) a\n";
  SPROF_AUTO struct sprof_buffer text = {0};
  sprof_write_bytes(&text, header, sizeof header - 1);
  sprof_write_bytes(&text, data, size);
  struct sprof_recording *recording = sprof_recording_create(SPROF_SOURCE_EXACT);
  sprof_callgrind_recognize(data, size);
  sprof_error_destroy(sprof_callgrind_parse(text.items, text.count, recording));
  sprof_recording_destroy(recording);
  return 0;
}
