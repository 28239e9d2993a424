// Call-chain clustering, after Ottoni and Maher (2017): from the hottest down, each function's
// cluster goes after that of its commonest caller. The densest clusters then come first.
#include "order.h"

#include <ctype.h>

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

static bool is_name_byte(uint8_t byte) {
  return isalnum(byte) || byte == '_' || byte == '.' || byte == '$' || byte >= 0x80;
}

bool sprof_is_order(const void *data, size_t size) {
  const uint8_t *text = data;
  for (size_t i = 0; i < size; i++)
    if (!is_name_byte(text[i]) && text[i] != '\n')
      return false;
  return true;
}

static void add_function(struct sprof_table *nodes, const struct sprof_instance *root) {
  const char *name = root->symbol->name;
  if (!root->total || root->symbol->name_is_md5 || !*name || strchr(name, '\n') ||
      !sprof_is_order(name, strlen(name)))
    return;
  struct node *node = sprof_table_get(nodes, name, strlen(name), NULL);
  node->name = name;
  node->leader = node->last = node;
  node->cluster_count += (double)root->total;
  node->cluster_size += size_of(root);
}

struct sprof_error *sprof_order_write(const struct sprof_profile *profile,
                                      struct sprof_buffer *out) {
  struct sprof_table *nodes = sprof_table_create(sizeof(struct node));
  struct sprof_table *arcs = sprof_table_create(sizeof(uint64_t));
  sprof_foreach (function, &profile->functions)
    add_function(nodes, (*function)->root);
  sprof_foreach (function, &profile->functions) {
    struct node *caller = node_named(nodes, (*function)->root->symbol->name);
    if (caller)
      add_calls(nodes, arcs, caller, (*function)->root);
  }
  SPROF_AUTO SPROF_VECTOR(struct node *) sorted = {0};
  for (size_t i = 0; i < sprof_table_count(nodes); i++)
    sprof_push(&sorted, sprof_table_value(nodes, i));
  sprof_sort(&sorted, by_density);
  sprof_foreach (node, &sorted)
    join_caller(*node);
  sprof_sort(&sorted, by_density);
  sprof_foreach (first, &sorted) {
    for (const struct node *node = (*first)->leader == *first ? *first : NULL; node;
         node = node->next) {
      sprof_write_bytes(out, node->name, strlen(node->name));
      sprof_push(out, '\n');
    }
  }
  sprof_table_destroy(arcs);
  sprof_table_destroy(nodes);
  return out->count ? NULL
                    : sprof_error_create("the profile has no names that a linker would know, "
                                         "only hashes or the like");
}
