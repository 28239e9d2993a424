// A function part-way through optimization, as its markers show it: a graph whose nodes hold
// blocks of source functions, some of them inlined.
#ifndef SPROF_FLOW_VIEW_H
#define SPROF_FLOW_VIEW_H

#include "infer.h"

#define SPROF_NONE UINT32_MAX

// The calls of a shape that have one position and one callee. Locations cannot tell them apart, so
// the first stands for all.
struct sprof_site {
  const struct sprof_shape_call *const *calls;
  size_t count; // 0 if the shape has no such call
};

// The function itself, or one inlined copy of another.
struct sprof_context {
  uint64_t body;         // a symbol's id
  uint32_t parent;       // a smaller index, or SPROF_NONE
  uint32_t line, column; // of the call in the parent
  bool early;            // see SPROF_INLINED_EARLY
  // Set by sprof_view_resolve.
  const struct sprof_symbol *symbol; // NULL if the body is unknown
  struct sprof_site site;
  // The first context of this body at the same chain of sites; perhaps this one.
  uint32_t representative;
};

// Evidence that a node runs whenever a source block does.
struct sprof_probe {
  uint32_t node, context, block;
  // How many places before and after it in its node control may leave the function at. The block
  // map does not keep these, since its nodes are split there.
  uint32_t exits_before, exits_after;
};

struct sprof_view_call {
  uint32_t place; // the producer's own number for it
  uint32_t context, line, column;
  const char *callee;     // "" if it is indirect or not known
  struct sprof_site site; // set by sprof_view_resolve
};

struct sprof_view {
  struct sprof_flow flow;
  SPROF_VECTOR(struct sprof_context) contexts;
  SPROF_VECTOR(struct sprof_probe) probes; // in order of node
  SPROF_VECTOR(struct sprof_view_call) calls;
};

void sprof_view_deinit(struct sprof_view *view);

// The bodies that views refer to, each asked for once.
struct sprof_catalog;

// `find` returns a symbol with a shape, or NULL.
struct sprof_catalog *
sprof_catalog_create(const struct sprof_symbol *(*find)(void *source, uint64_t id), void *source);

// Accepts NULL.
void sprof_catalog_destroy(struct sprof_catalog *catalog);

const struct sprof_symbol *sprof_catalog_find(struct sprof_catalog *catalog, uint64_t id);

// Finds symbols and sites, and drops probes that name no block. Sites last as long as the catalog.
void sprof_view_resolve(struct sprof_view *view, struct sprof_catalog *catalog);

// Begins a new node at each probe that control may not reach from the one before it. New nodes come
// after the others. Sets origins[n], for the nth of them, to the index that its first probe had;
// there must be room for one for each probe.
void sprof_view_split(struct sprof_view *view, uint32_t *origins);

// A node whose only way in is one of a branch's two.
struct sprof_arm {
  const struct sprof_flow_edge *way;
  const struct sprof_probe *probe; // the node's first
};

struct sprof_arms {
  struct sprof_arm *items;
  size_t count, capacity;
};

void sprof_view_arms(const struct sprof_view *view, struct sprof_arms *ret);

// The record of a block of the instance's shape, or NULL.
struct sprof_record *sprof_block_record(const struct sprof_instance *instance, uint32_t block);

// Its count, or 0.
static inline uint64_t sprof_block_count(const struct sprof_instance *instance, uint32_t block) {
  const struct sprof_record *record = sprof_block_record(instance, block);
  return record ? record->count : 0;
}

// How often the site's calls were made in this instance.
uint64_t sprof_site_count(struct sprof_site site, const struct sprof_instance *instance);

#endif
