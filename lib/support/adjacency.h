// Adjacency lists in one array: numbered links, grouped by the node that each belongs to.
#ifndef SPROF_SUPPORT_ADJACENCY_H
#define SPROF_SUPPORT_ADJACENCY_H

#include "memory.h"

// Node n has links[first[n]] up to links[first[n + 1]], in rising order. SPROF_AUTO frees it, as
// does freeing `first`.
struct sprof_adjacency {
  uint32_t *first, *links;
};

// In linear time. `node_of` is an expression of `link`, and is evaluated twice for each. A link
// whose node is not below `node_count` is left out.
#define sprof_adjacency_create(node_count, link, link_count, node_of)                              \
  ({                                                                                               \
    size_t nodes_ = (node_count), links_ = (link_count), node_;                                    \
    uint32_t *starts_ = SPROF_NEW(uint32_t, nodes_ + 2 + links_), *all_ = starts_ + nodes_ + 2;    \
    for (uint32_t link = 0; link < links_; link++)                                                 \
      if (node_ = (node_of), node_ < nodes_)                                                       \
        starts_[node_ + 2]++;                                                                      \
    for (node_ = 0; node_ < nodes_; node_++)                                                       \
      starts_[node_ + 2] += starts_[node_ + 1];                                                    \
    for (uint32_t link = 0; link < links_; link++)                                                 \
      if (node_ = (node_of), node_ < nodes_)                                                       \
        all_[starts_[node_ + 1]++] = link;                                                         \
    (struct sprof_adjacency){starts_, all_};                                                       \
  })

static inline uint32_t sprof_adjacency_degree(const struct sprof_adjacency *lists, size_t node) {
  return lists->first[node + 1] - lists->first[node];
}

// `link` points to each link of `node` in turn.
#define sprof_foreach_link(link, lists, node)                                                      \
  for (const uint32_t *link = (lists)->links + (lists)->first[node],                               \
                      *link##_end_ = (lists)->links + (lists)->first[(node) + 1];                  \
       link < link##_end_; link++)

#endif
