// Other tools' samples: pprof's, gperftools', perf script's text and AutoFDO's ranges.
#include "collect/perf/script.h"
#include "collect/pprof/pprof.h"
#include "collect/ranges.h"
#include "export/export.h"
#include "format/pprof/pprof.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct sprof_recording *recording = sprof_recording_create(SPROF_SOURCE_TIME), *ticks = NULL;
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  const char *binary = "../program";
  if (sprof_is_pprof(data, size))
    sprof_error_destroy(sprof_pprof_parse(data, size, NULL, &ticks, &profile));
  else if (sprof_gperftools_recognize(data, size))
    sprof_error_destroy(sprof_gperftools_parse(data, size, recording));
  else if (sprof_ranges_recognize(data, size))
    sprof_error_destroy(sprof_ranges_parse(data, size, binary, false, recording));
  else if (sprof_script_recognize(data, size))
    sprof_error_destroy(
        sprof_script_parse(data, size, &(struct sprof_perf_options){0}, &binary, 1, recording));
  for (enum sprof_format format = 0; profile && format < SPROF_OUTPUT_FORMATS; format++) {
    SPROF_AUTO struct sprof_buffer file = {0};
    sprof_error_destroy(sprof_profile_format(profile, format, &file));
  }
  sprof_recording_destroy(ticks);
  sprof_recording_destroy(recording);
  return 0;
}
