#include "region.h"

#include <stdlib.h>
#include <string.h>

// "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH"
struct region sprof_region_parse(char *line) {
  struct region region = {.start = strtoull(line, &line, 16)};
  if (*line != '-')
    return region;
  region.end = strtoull(line + 1, &line, 16);
  const char *rights = strsep(&line, " ") ? strsep(&line, " ") : NULL;
  if (!rights || !strsep(&line, " ") || !strsep(&line, " ") || !line)
    return region;
  region.inode = strtoull(line, &line, 10);
  const char *name = line + strspn(line, " ");
  if (!strncmp(name, "[vvar", strlen("[vvar")))
    region.kind = REGION_CLOCK;
  else if (!strcmp(rights, "r-xp") && (region.inode || !strcmp(name, "[vdso]\n")))
    region.kind = REGION_CODE;
  else if (!strcmp(rights, "r--p") && region.inode)
    region.kind = REGION_READ_ONLY;
  else if (!strcmp(rights, "rw-p") && !region.inode)
    region.kind = REGION_ANONYMOUS;
  return region;
}
