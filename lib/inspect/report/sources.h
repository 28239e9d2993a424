// Finds source files, and quotes functions from them. A profile may come from anywhere, so its
// paths never lead out of the folders that the user chose.
#ifndef SPROF_INSPECT_REPORT_SOURCES_H
#define SPROF_INSPECT_REPORT_SOURCES_H

#include "report.h"

struct sources {
  struct sprof_table *by_path; // as the profile has it
  size_t changed_functions;    // among those that were quoted
};

void sprof_sources_init(struct sources *sources);
void sprof_sources_deinit(struct sources *sources);

// Comes before sprof_sources_find.
void sprof_sources_want(struct sources *sources, const char *path);

// Looks under the report's folders, then in the current one, and sets the report's counts of files.
struct sprof_error *sprof_sources_find(struct sources *sources, struct sprof_report *report);

// The source of the instance's function, as far as it is unchanged; NULL if the file was not found.
// `positions`, a copy of the lines in the function's shape, is corrected by the text.
json_t *sprof_sources_quote(struct sources *sources, const struct sprof_instance *instance,
                            struct sprof_shape_line *positions);

#endif
