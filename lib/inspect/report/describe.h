// The data of a report, as JSON that page.js draws.
#ifndef SPROF_INSPECT_REPORT_DESCRIBE_H
#define SPROF_INSPECT_REPORT_DESCRIBE_H

#include <jansson.h>

#include "report.h"

// What `convert`, a function of printable.h, makes of the text.
json_t *sprof_json_text(char *(*convert)(const char *), const char *text);

// Scripts compute in doubles anyway.
static inline json_t *json_number(uint64_t count) {
  return count > INT64_MAX ? json_real((double)count) : json_integer((json_int_t)count);
}

// An object with the name, file and line.
json_t *sprof_describe_symbol(const struct sprof_symbol *symbol);

// The blocks, edges and lines of the graph, without counts.
json_t *sprof_describe_shape(const struct sprof_shape *shape);

// The counts of one instance: of its blocks and edges, or else of its lines; and its calls.
json_t *sprof_describe_counts(const struct sprof_instance *instance);

// All that the page shows.
struct sprof_error *sprof_describe_report(struct sprof_report *report, json_t **ret);

// Source files, by the paths that a profile has for them.
struct sources;

struct sources *sprof_sources_create(void);
void sprof_sources_destroy(struct sources *sources);

// Comes before sprof_sources_find.
void sprof_sources_want(struct sources *sources, const char *path);

// Looks under the report's folders, then in the current one, and sets the report's tally of files.
struct sprof_error *sprof_sources_find(struct sources *sources, struct sprof_report *report);

// The source of the instance's function: an object with the first line's number and the lines.
// NULL if the file was not found, or is too short to hold the function.
json_t *sprof_sources_quote(struct sources *sources, const struct sprof_instance *instance);

#endif
