// One function's graph and counts, as JSON that page.js draws.
#ifndef SPROF_INSPECT_REPORT_DESCRIBE_H
#define SPROF_INSPECT_REPORT_DESCRIBE_H

#include "inspect/printable.h"
#include "profile/profile.h"

// An object with the name, file and line.
json_t *sprof_describe_symbol(const struct sprof_symbol *symbol);

// The blocks, edges and lines of the graph, without counts. `lines` replace its own.
json_t *sprof_describe_shape(const struct sprof_shape *shape, const struct sprof_shape_line *lines);

// The counts of one instance: of its blocks and edges, or else of its lines; and its calls.
json_t *sprof_describe_counts(const struct sprof_instance *instance);

#endif
