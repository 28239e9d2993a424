// Turns counts by line and column into evidence for blocks.
#include <stdlib.h>

#include "levels.h"

uint32_t sprof_linewise_call(const struct sprof_pairing *pairing, struct sprof_names *names,
                             struct sprof_key site, const struct sprof_symbol *callee) {
  bool agrees;
  return sprof_callees_find(pairing, names, sprof_pairing_line(pairing, site.line), site.column,
                            callee, &agrees);
}

static SPROF_PARAMETER(moved_confidence, "lines.confidence-moved", 0.125, 0, 1,
                       "The confidence in counts of instructions, which may have moved");
static SPROF_PARAMETER(shared_confidence, "lines.confidence-shared", 0.5, 0, 1,
                       "The confidence in a count that may be another block's or loop's");

// What a count was taken from, from the worst evidence for a block to the best.
enum basis {
  FROM_NOTHING,
  FROM_INSTRUCTIONS,
  FROM_SHARED_POSITION,
  FROM_BUSIEST_LOOP, // among those at one position and depth
  FROM_OWN_POSITION,
};

struct reading {
  uint64_t count;
  enum basis basis;
};

// Optimization drops statements from some copies of a block, so the largest count is the truest.
static void observe(struct reading *reading, uint64_t count, enum basis basis) {
  if (basis > reading->basis || (basis == reading->basis && count > reading->count))
    *reading = (struct reading){count, basis};
}

static size_t first_beyond(struct sprof_places code, uint32_t column) {
  // The places of a line have the discriminator 0.
  return sprof_places_search(
      &code, (struct sprof_key){code.items[0].key.line, column == UINT32_MAX, column + 1});
}

// A position belongs to the blocks of its line that begin last before it; without a column,
// to all.
static struct sprof_places blocks_at(struct sprof_places code, uint32_t column) {
  if (!column)
    return code;
  size_t end = first_beyond(code, column);
  end = end ? end : first_beyond(code, code.items[0].key.column);
  size_t first = sprof_places_search(&code, code.items[end - 1].key);
  return (struct sprof_places){code.items + first, end - first, 0};
}

// Blocks that begin at one position, as those of a macro do, are entered by the first of them.
static void read_column(struct sprof_places code, const struct sprof_record *record, bool is_guess,
                        struct reading *readings) {
  struct sprof_places blocks = blocks_at(code, record->key.column);
  size_t first = (size_t)(blocks.items - code.items), end = first + blocks.count;
  struct reading *reading = &readings[code.items[first].index];
  // A statement begins before its first operation, so a count that falls is the next block's.
  if (end < code.count && !is_guess && reading->basis > FROM_INSTRUCTIONS &&
      record->count < reading->count - reading->count / 8)
    observe(&readings[code.items[end].index], record->count, FROM_SHARED_POSITION);
  observe(reading, record->count,
          is_guess          ? FROM_INSTRUCTIONS
          : end - first > 1 ? FROM_SHARED_POSITION
                            : FROM_OWN_POSITION);
}

struct role {
  bool closes_loop;
  bool counts_all_gotos; // its position has the count of every computed goto
  uint32_t successors;
};

// GCC lets all computed gotos of a function share one jump. That block stands on no line, and in a
// binary it takes the position of the last goto.
static struct role *roles_in(const struct sprof_shape *shape) {
  struct role *roles = SPROF_NEW(struct role, shape->blocks.count);
  sprof_foreach (edge, &shape->edges) {
    roles[edge->from].closes_loop |= edge->to <= edge->from && edge->kind == SPROF_EDGE_TRUE;
    roles[edge->from].successors += edge->kind == SPROF_EDGE_PLAIN;
  }
  sprof_foreach (line, &shape->lines)
    roles[line->block].successors = 0;
  uint32_t last_goto = 0;
  sprof_foreach (edge, &shape->edges)
    last_goto = roles[edge->to].successors > 2 ? edge->from : last_goto;
  roles[last_goto].counts_all_gotos = true;
  return roles;
}

// Without columns, a line counts its busiest block: the test of a loop, or else the first.
static uint32_t busiest_block(struct sprof_places code, const struct role *roles) {
  uint32_t first = SPROF_NOWHERE;
  sprof_foreach (place, &code) {
    if (roles[place->index].closes_loop)
      return place->index;
    first = place->index < first ? place->index : first;
  }
  return first;
}

static bool counts_all_gotos(struct sprof_places code, const struct role *roles) {
  sprof_foreach (place, &code)
    if (roles[place->index].counts_all_gotos)
      return true;
  return false;
}

static void read_records(const struct sprof_pairing *pairing, const struct sprof_instance *from,
                         struct reading *readings) {
  SPROF_AUTO struct role *roles = roles_in(pairing->local->shape);
  SPROF_CLEANUP(sprof_levels_deinit)
  struct sprof_levels levels = {.shape = pairing->local->shape,
                                .name = pairing->local->name,
                                .budget = 64 * (int64_t)pairing->lines.count};
  sprof_foreach (record, &from->records) {
    struct sprof_places code =
        sprof_places_on_line(&pairing->lines, sprof_pairing_line(pairing, record->key.line));
    if (code.count && record->notes.count)
      sprof_levels_read(&levels, blocks_at(code, record->key.column), record);
  }
  static const enum basis bases[] = {[SPROF_LEVEL_ROUNDS] = FROM_BUSIEST_LOOP,
                                     [SPROF_LEVEL_ENTRIES] = FROM_OWN_POSITION,
                                     [SPROF_LEVEL_RETURNS] = FROM_INSTRUCTIONS};
  sprof_foreach (count, &levels.counts)
    observe(&readings[count->block], count->runs, bases[count->kind]);
  struct sprof_places code = {0};
  uint32_t busiest = SPROF_NOWHERE;
  sprof_foreach (record, &from->records) {
    if (record == from->records.items || record->key.line != record[-1].key.line) {
      code = sprof_places_on_line(&pairing->lines, sprof_pairing_line(pairing, record->key.line));
      if (counts_all_gotos(code, roles))
        code.count = 0;
      busiest = busiest_block(code, roles);
    }
    bool is_guess = sprof_record_confidence(record) < 0.5;
    if (!code.count ||
        sprof_levels_cover(&levels, blocks_at(code, record->key.column), record->key))
      continue;
    if (code.count == 1 || record->key.column)
      read_column(code, record, is_guess, readings);
    else
      observe(&readings[busiest], record->count,
              is_guess ? FROM_INSTRUCTIONS : FROM_SHARED_POSITION);
  }
}

// A call that is alone of its kind on its line ran as often as its block.
static void read_calls(const struct sprof_pairing *pairing, struct sprof_names *names,
                       const struct sprof_instance *from, struct reading *readings) {
  const struct sprof_shape *shape = pairing->local->shape;
  SPROF_AUTO uint64_t *counts = SPROF_NEW(uint64_t, shape->calls.count);
  sprof_foreach (record, &from->records)
    sprof_foreach (target, &record->targets) {
      uint32_t call = sprof_linewise_call(pairing, names, record->key, target->callee);
      if (call != SPROF_NOWHERE)
        counts[call] = sprof_add(counts[call], target->count);
    }
  sprof_foreach (child, &from->children) {
    uint32_t call = sprof_linewise_call(pairing, names, (*child)->site, (*child)->symbol);
    if (call != SPROF_NOWHERE)
      counts[call] = sprof_add(counts[call], (*child)->head);
  }
  for (uint32_t call = 0; call < shape->calls.count; call++)
    if (pairing->first_alike[call] != call)
      counts[pairing->first_alike[call]] = 0;
  for (size_t call = 0; call < shape->calls.count; call++)
    if (counts[call])
      observe(&readings[shape->calls.items[call].block], counts[call], FROM_OWN_POSITION);
}

void sprof_linewise_place(const struct sprof_pairing *pairing, struct sprof_names *names,
                          const struct sprof_instance *from, struct sprof_instance *into) {
  const struct sprof_shape *shape = pairing->local->shape;
  SPROF_AUTO struct reading *readings = SPROF_NEW(struct reading, shape->blocks.count);
  if (from->head)
    observe(&readings[0], from->head, FROM_OWN_POSITION);
  read_records(pairing, from, readings);
  read_calls(pairing, names, from, readings);
  SPROF_AUTO struct sprof_places blocks = sprof_blocks_by_key(shape);
  sprof_foreach (place, &blocks) {
    struct reading reading = readings[place->index];
    if (reading.basis == FROM_NOTHING)
      continue;
    struct sprof_record *record = sprof_instance_record(into, place->key);
    record->count = reading.count;
    sprof_record_set_confidence(record, reading.basis == FROM_OWN_POSITION   ? 1
                                        : reading.basis == FROM_INSTRUCTIONS ? moved_confidence
                                                                             : shared_confidence);
  }
}

struct sprof_placed sprof_linewise_placed(const struct sprof_pairing *pairing,
                                          const struct sprof_instance *sum) {
  struct sprof_placed placed = {0};
  sprof_foreach (record, &sum->records) {
    int64_t line = sprof_pairing_line(pairing, record->key.line);
    if (pairing->lines.count && line >= pairing->lines.items[0].key.line)
      sprof_placed_add(&placed, record->count, sprof_places_on_line(&pairing->lines, line).count);
  }
  return placed;
}
