// Call-chain clustering, after Ottoni and Maher (2017): from the hottest down, each function's
// cluster goes after that of its commonest caller. The densest clusters then come first.
#include "order.h"

#include "support/parameter.h"
#include "support/table.h"

static SPROF_PARAMETER(largest_cluster, "order.largest-cluster", 32768, 1, 1e9,
                       "blocks in a cluster of functions; about a megabyte");
static SPROF_PARAMETER(most_dilution, "order.most-dilution", 8, 1, 1e9,
                       "how many times less dense a caller's cluster may become by a callee's");

// Namesakes and versions of a function are one, as they are to the linker.
struct node {
  const char *name;
  struct node *caller;
  uint64_t calls;                    // from that one
  struct node *leader, *next, *last; // of its cluster; `last` is kept in the leader
  double cluster_count, cluster_size;
  // Of a function that ran only inlined: where it ran most, and the next that did so there.
  struct node *host, *next_guest;
  uint64_t hosted_count;
};

static struct node *node_named(struct sprof_table *nodes, const char *name) {
  return sprof_table_find(nodes, name, strlen(name));
}

// In blocks, which a profile knows, unlike bytes.
static double size_of(const struct sprof_instance *instance) {
  const struct sprof_shape *shape = instance->symbol->shape;
  double size = 1 + (double)(shape ? shape->blocks.count : instance->records.count);
  sprof_foreach (child, &instance->children)
    size += size_of(*child);
  return size;
}

static void add_calls(struct sprof_table *nodes, struct sprof_table *arcs, struct node *caller,
                      const struct sprof_instance *instance) {
  sprof_foreach (record, &instance->records) {
    sprof_foreach (target, &record->targets) {
      struct node *callee = node_named(nodes, target->callee->name);
      if (!callee || callee == caller)
        continue;
      const struct node *arc[] = {caller, callee};
      uint64_t *calls = sprof_table_get(arcs, arc, sizeof arc, NULL);
      *calls = sprof_add(*calls, target->count);
      if (*calls > callee->calls) {
        callee->calls = *calls;
        callee->caller = caller;
      }
    }
  }
  sprof_foreach (child, &instance->children)
    add_calls(nodes, arcs, caller, *child);
}

static bool ran_by_name(const struct sprof_instance *instance) {
  return instance->total && !instance->symbol->name_is_md5 && *instance->symbol->name;
}

static struct node *add_node(struct sprof_table *nodes, const char *name) {
  struct node *node = sprof_table_get(nodes, name, strlen(name), NULL);
  node->name = name;
  return node;
}

// What is inlined early is inlined by every build.
static void add_guests(struct sprof_table *nodes, struct node *host,
                       const struct sprof_instance *instance) {
  sprof_foreach (child, &instance->children) {
    if (!ran_by_name(*child))
      continue;
    struct node *guest =
        (*child)->flags & SPROF_INLINED_EARLY ? NULL : add_node(nodes, (*child)->symbol->name);
    if (guest && !guest->leader && (*child)->total > guest->hosted_count) {
      guest->host = host;
      guest->hosted_count = (*child)->total;
    }
    add_guests(nodes, host, *child);
  }
}

static struct node *leader_of(struct node *node) {
  while (node->leader != node)
    node = node->leader = node->leader->leader;
  return node;
}

static double density(const struct node *leader) {
  return leader->cluster_count / leader->cluster_size;
}

static void join_caller(struct node *node) {
  struct node *own = leader_of(node), *other = node->caller ? leader_of(node->caller) : own;
  double size = own->cluster_size + other->cluster_size;
  double count = own->cluster_count + other->cluster_count;
  if (own == other || size > largest_cluster || count / size * most_dilution < density(other) ||
      count / size * most_dilution < density(own))
    return;
  other->last->next = own;
  other->last = own->last;
  other->cluster_count = count;
  other->cluster_size = size;
  own->leader = other;
}

static int by_density(const void *left, const void *right) {
  const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
  return density(a) != density(b) ? SPROF_ORDER(density(b), density(a)) : strcmp(a->name, b->name);
}

static void add_function(struct sprof_table *nodes, const struct sprof_instance *root) {
  struct node *node = add_node(nodes, root->symbol->name);
  node->leader = node->last = node;
  node->cluster_count += (double)root->total;
  node->cluster_size += size_of(root);
}

// Returns how many nodes ran as functions of their own. Those come first.
static size_t add_nodes(struct sprof_table *nodes, const struct sprof_profile *profile) {
  SPROF_AUTO SPROF_VECTOR(const struct sprof_instance *) roots = {0};
  sprof_foreach (function, &profile->functions)
    if (ran_by_name((*function)->root))
      sprof_push(&roots, (*function)->root);
  sprof_foreach (root, &roots)
    add_function(nodes, *root);
  size_t outline = sprof_table_count(nodes);
  struct sprof_table *arcs = sprof_table_create(sizeof(uint64_t));
  sprof_foreach (root, &roots)
    add_calls(nodes, arcs, node_named(nodes, (*root)->symbol->name), *root);
  sprof_table_destroy(arcs);
  sprof_foreach (root, &roots)
    add_guests(nodes, node_named(nodes, (*root)->symbol->name), *root);
  for (size_t i = outline; i < sprof_table_count(nodes); i++) {
    struct node *guest = sprof_table_value(nodes, i);
    guest->next_guest = guest->host->next_guest;
    guest->host->next_guest = guest;
  }
  return outline;
}

struct sprof_order sprof_order_functions(const struct sprof_profile *profile) {
  struct sprof_table *nodes = sprof_table_create(sizeof(struct node));
  SPROF_AUTO SPROF_VECTOR(struct node *) sorted = {0};
  for (size_t i = 0, outline = add_nodes(nodes, profile); i < outline; i++)
    sprof_push(&sorted, sprof_table_value(nodes, i));
  sprof_sort(&sorted, by_density);
  sprof_foreach (node, &sorted)
    join_caller(*node);
  sprof_sort(&sorted, by_density);
  struct sprof_order order = {0};
  sprof_foreach (first, &sorted)
    for (struct node *node = (*first)->leader == *first ? *first : NULL; node; node = node->next)
      for (const struct node *listed = node; listed; listed = listed->next_guest)
        sprof_push(&order, {listed->name, listed == node});
  sprof_table_destroy(nodes);
  return order;
}
