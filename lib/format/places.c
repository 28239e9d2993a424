#include "places.h"

#include <stdlib.h>

#include "flow/view.h"
#include "format/llvm/llvm.h"

bool sprof_keys_are_own(const struct sprof_symbol *symbol, enum consumer consumer) {
  return symbol->keys == (consumer >= CONSUMER_LLVM ? SPROF_KEYS_LLVM : SPROF_KEYS_GCC);
}

static struct place place_of(struct sprof_key source, uint64_t order) {
  return (struct place){
      .source = source, .key.line = (uint16_t)source.line, .order = order, .has_source = true};
}

static void add_counted(struct places *places, struct place place, uint64_t count) {
  place.count = count;
  place.has_count = true;
  sprof_push(places, place);
}

static void add_lines(struct places *places, const struct sprof_instance *instance, uint32_t mask) {
  sprof_foreach (record, &instance->records)
    add_counted(places, place_of(record->key, record->key.discriminator & mask), record->count);
  sprof_foreach (child, &instance->children)
    sprof_push(places, place_of((*child)->site, (*child)->site.discriminator & mask));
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

static uint64_t block_count(const struct sprof_instance *instance, uint32_t block) {
  const struct sprof_record *record = sprof_block_record(instance, block);
  return record ? record->count : 0;
}

static void add_block_line(struct places *places, const struct sprof_instance *instance,
                           uint32_t block, int32_t line) {
  add_counted(places, (struct place){.key.line = (uint16_t)line, .order = block_order(block)},
              block_count(instance, block));
}

// GCC puts a loop's test after its body, and enters the loop by a jump that a shape does not list.
// Compilers give that jump the first piece of the test's line.
static void add_loop_entries(struct places *places, const struct sprof_instance *instance) {
  const struct sprof_shape *shape = instance->symbol->shape;
  SPROF_AUTO bool *is_reached_from_above = SPROF_NEW(bool, shape->blocks.count);
  sprof_foreach (edge, &shape->edges)
    is_reached_from_above[edge->to] |= edge->from < edge->to;
  sprof_foreach (edge, &shape->edges)
    if (edge->kind == SPROF_EDGE_PLAIN && edge->to > edge->from + 1 &&
        !is_reached_from_above[edge->from + 1])
      add_block_line(places, instance, edge->from, shape->blocks.items[edge->to].key.line);
}

static void add_blocks(struct places *places, const struct sprof_instance *instance,
                       enum consumer consumer) {
  // Stock compilers take a missing count for zero, so the gaps are filled in first.
  struct sprof_instance *complete = sprof_instance_create(instance->symbol);
  complete->head = instance->head;
  sprof_foreach (record, &instance->records)
    sprof_push(&complete->records,
               {.key = record->key, .count = record->count, .doubt = record->doubt});
  sprof_instance_complete(complete);
  places->head = complete->head;

  const struct sprof_shape *shape = instance->symbol->shape;
  sprof_foreach (line, &shape->lines)
    add_block_line(places, complete, line->block, line->line);
  add_loop_entries(places, complete);
  uint32_t before = 0;
  sprof_foreach (call, &shape->calls) {
    bool follows = call > shape->calls.items && call[-1].block == call->block &&
                   call[-1].key.line == call->key.line;
    before = follows ? before + 1 : 0;
    add_counted(places, place_of(call->key, call_order(call->block, before, consumer)),
                block_count(complete, call->block));
  }
  sprof_instance_destroy(complete);
}

static int by_piece(const void *left, const void *right) {
  const struct place *a = left, *b = right;
  return a->key.line != b->key.line ? SPROF_ORDER(a->key.line, b->key.line)
                                    : SPROF_ORDER(a->order, b->order);
}

static int by_source(const void *left, const void *right) {
  const struct place *a = left, *b = right;
  return a->has_source != b->has_source ? SPROF_ORDER(a->has_source, b->has_source)
                                        : sprof_key_compare(a->source, b->source);
}

// Copies of a piece run in turn, and add up. Its columns run together, and the largest counts.
static void add_piece(struct places *places, struct place *first, const struct place *end,
                      bool are_copies, struct sprof_instance *into) {
  uint64_t count = 0;
  bool has_count = false;
  for (struct place *place = first; place < end; place++) {
    if (are_copies)
      count = sprof_add(count, place->count);
    else if (place->count > count)
      count = place->count;
    has_count |= place->has_count;
    place->key = first->key;
    place->record = into->records.count;
  }
  if (has_count)
    sprof_import_record(into, first->key, count);
  places->total = sprof_add(places->total, count);
}

static void add_pieces(struct places *places, bool by_rank, bool are_copies,
                       struct sprof_instance *into) {
  sprof_sort(places, by_piece);
  for (size_t first = 0, end = 0; first < places->count; first = end) {
    struct place *piece = &places->items[first];
    while (end < places->count && !by_piece(piece, &places->items[end]))
      end++;
    bool follows = first && piece[-1].key.line == piece->key.line;
    uint32_t rank = follows ? piece[-1].key.discriminator + 1 : 0;
    piece->key.discriminator = by_rank ? rank : (uint32_t)piece->order;
    add_piece(places, piece, places->items + end, are_copies, into);
  }
  sprof_sort(places, by_source);
}

void sprof_places_find(struct places *places, const struct sprof_instance *instance,
                       enum consumer consumer, uint64_t llvm_flags, struct sprof_instance *into) {
  const struct sprof_symbol *symbol = instance->symbol;
  bool own = sprof_keys_are_own(symbol, consumer);
  // Above their lowest byte, flow-sensitive discriminators tell copies apart.
  bool has_copies = !own && symbol->keys == SPROF_KEYS_LLVM && llvm_flags & LLVM_FLOW_SENSITIVE;
  sprof_reserve(places, instance->records.count + instance->children.count);
  sprof_reserve(&into->records, into->records.count + instance->records.count);
  places->head = instance->head;
  if (symbol->shape)
    add_blocks(places, instance, consumer);
  else
    add_lines(places, instance, has_copies ? 0xff : UINT32_MAX);
  add_pieces(places, !own, has_copies, into);
}

struct place sprof_places_get(const struct places *places, struct sprof_key source) {
  struct place sought = place_of(source, 0);
  const struct place *found =
      places->count ? bsearch(&sought, places->items, places->count, sizeof sought, by_source)
                    : NULL;
  return found ? *found : sought;
}
