// AutoFDO's text of samples, as its sample_merger writes it: three lists, of ranges, addresses and
// branches, each after its length. Addresses are in one file, which the text does not name.
#ifndef SPROF_COLLECT_RANGES_H
#define SPROF_COLLECT_RANGES_H

#include "recording.h"

bool sprof_ranges_recognize(const void *data, size_t size);

// Fills an empty recording, and sets its source. `binary` is the path of that file.
struct sprof_error *sprof_ranges_parse(const void *data, size_t size, const char *binary,
                                       bool ignore_ranges, struct sprof_recording *recording);

#endif
