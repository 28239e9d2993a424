// What a line of /proc/PID/maps says about how its pages may be read.
#ifndef SPROF_COLLECT_EMULATE_REGION_H
#define SPROF_COLLECT_EMULATE_REGION_H

#include <stdint.h>

struct region {
  uint64_t start, end, inode;
  enum region_kind {
    REGION_OTHER,
    REGION_ANONYMOUS,
    REGION_READ_ONLY, // a private mapping of a file that has no code
    REGION_CONSTANT,  // and of one that has
    REGION_CODE,
    REGION_CLOCK, // the kernel's data for the vDSO
  } kind;
};

// Changes `line`. One that is malformed gives REGION_OTHER.
struct region sprof_region_parse(char *line);

#endif
