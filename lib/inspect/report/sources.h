// Finds source files, and quotes functions from them. A profile may come from anywhere, so its
// paths never lead out of the folders that the user chose.
#ifndef SPROF_INSPECT_REPORT_SOURCES_H
#define SPROF_INSPECT_REPORT_SOURCES_H

#include "report.h"

struct sources {
  struct sprof_table *by_path; // as the profile has it
};

void sprof_sources_init(struct sources *sources);
void sprof_sources_deinit(struct sources *sources);

// Comes before sprof_sources_find.
void sprof_sources_want(struct sources *sources, const char *path);

// Looks under the report's folders, then in the current one, and sets the report's counts of files.
struct sprof_error *sprof_sources_find(struct sources *sources, struct sprof_report *report);

// The source of the instance's function: an object with the first line's number and the lines.
// NULL if the file was not found, or is too short to hold the function.
json_t *sprof_sources_quote(struct sources *sources, const struct sprof_instance *instance);

#endif
