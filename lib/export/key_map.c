#include "key_map.h"

#include "flow/view.h"
#include "format/common/import.h"
#include "format/common/llvm_flags.h"
#include "support/search.h"

bool sprof_keys_are_own(const struct sprof_symbol *symbol, enum consumer consumer) {
  return symbol->keys == (consumer >= CONSUMER_LLVM ? SPROF_KEYS_LLVM : SPROF_KEYS_GCC);
}

static struct key_map_entry entry_of(struct sprof_key source, uint64_t order) {
  return (struct key_map_entry){
      .source = source, .key.line = (uint16_t)source.line, .order = order, .has_source = true};
}

static void add_counted(struct key_map *map, struct key_map_entry entry, uint64_t count) {
  entry.count = count;
  entry.has_count = true;
  sprof_push(map, entry);
}

static void add_lines(struct key_map *map, const struct sprof_instance *instance, uint32_t mask) {
  sprof_foreach (record, &instance->records)
    add_counted(map, entry_of(record->key, record->key.discriminator & mask), record->count);
  sprof_foreach (child, &instance->children)
    sprof_push(map, entry_of((*child)->site, (*child)->site.discriminator & mask));
}

static uint64_t block_order(uint32_t block) {
  return (uint64_t)block << 31;
}

// GCC starts a new piece after each call. LLVM numbers all of a line's blocks first, and then the
// calls that are not the first of their block.
static uint64_t call_order(uint32_t block, uint32_t calls_before, enum consumer consumer) {
  bool comes_last = consumer >= CONSUMER_LLVM && calls_before;
  return (uint64_t)comes_last << 63 | block_order(block) | calls_before;
}

static void add_block_line(struct key_map *map, const struct sprof_instance *instance,
                           uint32_t block, int32_t line) {
  add_counted(map, (struct key_map_entry){.key.line = (uint16_t)line, .order = block_order(block)},
              sprof_block_count(instance, block));
}

// GCC puts a loop's test after its body, and enters the loop by a jump that a shape does not list.
// Compilers give that jump the first piece of the test's line.
static void add_loop_entries(struct key_map *map, const struct sprof_instance *instance) {
  const struct sprof_shape *shape = instance->symbol->shape;
  SPROF_AUTO bool *is_reached_from_above = SPROF_NEW(bool, shape->blocks.count);
  sprof_foreach (edge, &shape->edges)
    is_reached_from_above[edge->to] |= edge->from < edge->to;
  sprof_foreach (edge, &shape->edges)
    if (edge->kind == SPROF_EDGE_PLAIN && edge->to > edge->from + 1 &&
        !is_reached_from_above[edge->from + 1])
      add_block_line(map, instance, edge->from, shape->blocks.items[edge->to].key.line);
}

static void add_blocks(struct key_map *map, const struct sprof_instance *instance,
                       enum consumer consumer) {
  // Stock compilers take a missing count for zero, so the gaps are filled in first.
  struct sprof_instance *complete = sprof_instance_create(instance->symbol);
  complete->head = instance->head;
  sprof_foreach (record, &instance->records)
    sprof_push(&complete->records,
               {.key = record->key, .count = record->count, .doubt = record->doubt});
  sprof_instance_complete(complete);
  map->head = complete->head;

  const struct sprof_shape *shape = instance->symbol->shape;
  sprof_foreach (line, &shape->lines)
    add_block_line(map, complete, line->block, line->line);
  add_loop_entries(map, complete);
  uint32_t before = 0;
  sprof_foreach (call, &shape->calls) {
    bool follows = call > shape->calls.items && call[-1].block == call->block &&
                   call[-1].key.line == call->key.line;
    before = follows ? before + 1 : 0;
    add_counted(map, entry_of(call->key, call_order(call->block, before, consumer)),
                sprof_block_count(complete, call->block));
  }
  sprof_instance_destroy(complete);
}

static int by_piece(const void *left, const void *right) {
  const struct key_map_entry *a = left, *b = right;
  return a->key.line != b->key.line ? SPROF_ORDER(a->key.line, b->key.line)
                                    : SPROF_ORDER(a->order, b->order);
}

static int by_source(const void *left, const void *right) {
  const struct key_map_entry *a = left, *b = right;
  return a->has_source != b->has_source ? SPROF_ORDER(a->has_source, b->has_source)
                                        : sprof_key_compare(a->source, b->source);
}

// Copies of a piece run in turn, and add up. Its columns run together, and the largest counts.
static void add_piece(struct key_map *map, struct key_map_entry *first,
                      const struct key_map_entry *end, bool are_copies,
                      struct sprof_instance *into) {
  uint64_t count = 0;
  bool has_count = false;
  for (struct key_map_entry *entry = first; entry < end; entry++) {
    if (are_copies)
      count = sprof_add(count, entry->count);
    else if (entry->count > count)
      count = entry->count;
    has_count |= entry->has_count;
    entry->key = first->key;
    entry->record = into->records.count;
  }
  if (has_count)
    sprof_import_record(into, first->key, count);
  map->total = sprof_add(map->total, count);
}

static void add_pieces(struct key_map *map, bool by_rank, bool are_copies,
                       struct sprof_instance *into) {
  sprof_sort(map, by_piece);
  for (size_t first = 0, end = 0; first < map->count; first = end) {
    struct key_map_entry *piece = &map->items[first];
    while (end < map->count && !by_piece(piece, &map->items[end]))
      end++;
    bool follows = first && piece[-1].key.line == piece->key.line;
    uint32_t rank = follows ? piece[-1].key.discriminator + 1 : 0;
    piece->key.discriminator = by_rank ? rank : (uint32_t)piece->order;
    add_piece(map, piece, map->items + end, are_copies, into);
  }
  sprof_sort(map, by_source);
}

void sprof_key_map_fill(struct key_map *map, const struct sprof_instance *instance,
                        enum consumer consumer, uint64_t llvm_flags, struct sprof_instance *into) {
  const struct sprof_symbol *symbol = instance->symbol;
  bool own = sprof_keys_are_own(symbol, consumer);
  // Above their lowest byte, flow-sensitive discriminators tell copies apart.
  bool has_copies = !own && symbol->keys == SPROF_KEYS_LLVM && llvm_flags & LLVM_FLOW_SENSITIVE;
  sprof_reserve(map, instance->records.count + instance->children.count);
  sprof_reserve(&into->records, into->records.count + instance->records.count);
  map->head = instance->head;
  if (symbol->shape)
    add_blocks(map, instance, consumer);
  else
    add_lines(map, instance, has_copies ? 0xff : UINT32_MAX);
  add_pieces(map, !own, has_copies, into);
}

struct key_map_entry sprof_key_map_get(const struct key_map *map, struct sprof_key source) {
  struct key_map_entry sought = entry_of(source, 0);
  size_t at = sprof_lower_bound(entry, map, by_source(entry, &sought) < 0);
  return at < map->count && !by_source(&map->items[at], &sought) ? map->items[at] : sought;
}
