// The calls that a profile saw, between functions of any unit, read only as far as is asked for.
// Functions are known by the stems of their names, so namesakes count as one.
#ifndef SPROF_APPLY_CALL_GRAPH_H
#define SPROF_APPLY_CALL_GRAPH_H

#include "format/store.h"

struct sprof_call_graph;

// The store must outlive it.
struct sprof_call_graph *sprof_call_graph_create(struct sprof_store *store);
void sprof_call_graph_destroy(struct sprof_call_graph *graph);

// Whether calls lead from the function back to it. Also true if too many lead on to tell.
bool sprof_call_graph_has_cycle(struct sprof_call_graph *graph, const char *name);

#endif
