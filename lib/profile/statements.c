// A statement goes with its line, and the line with its block. A note whose line is in doubt is
// dropped, not guessed at.
#include "statements.h"

#include <stdlib.h>

#include "places.h"
#include "support/search.h"

// Of a shape's lines, those of one block.
struct span {
  const struct sprof_shape_line *items;
  size_t count;
};

static struct span lines_of(const struct sprof_shape *shape, uint32_t block) {
  size_t first = sprof_lower_bound(line, &shape->lines, line->block < block);
  size_t end = sprof_lower_bound(line, &shape->lines, line->block <= block);
  return (struct span){first < end ? shape->lines.items + first : NULL, end - first};
}

// In a block that has changed, lines are known only by the columns of their first statements, and
// pair from either end for as long as those agree.
static void pair_changed_lines(struct span old, struct span local,
                               const struct sprof_shape_line **partners) {
  size_t most = old.count < local.count ? old.count : local.count, head = 0, tail = 0;
  while (head < most && old.items[head].column == local.items[head].column)
    head++;
  while (tail < most &&
         old.items[old.count - 1 - tail].column == local.items[local.count - 1 - tail].column)
    tail++;
  // Where the two ends overlap, it is not known which line came or went.
  if (old.count != local.count && head + tail > most) {
    size_t overlap = head + tail - most;
    head -= overlap;
    tail -= overlap;
  }
  for (size_t i = 0; i < head; i++)
    partners[i] = &local.items[i];
  for (size_t i = 1; i <= tail; i++)
    partners[old.count - i] = &local.items[local.count - i];
}

// For each of the old shape's lines, the local one or NULL. The caller frees the result.
static const struct sprof_shape_line **pair_lines(const struct sprof_shape *old,
                                                  const struct sprof_shape *local,
                                                  const struct sprof_origin *origins) {
  const struct sprof_shape_line **partners =
      SPROF_NEW(const struct sprof_shape_line *, old->lines.count);
  for (uint32_t block = 0; block < local->blocks.count; block++) {
    uint32_t origin = origins ? origins[block].block : block;
    struct span from = lines_of(old, origin), to = lines_of(local, block);
    if (!from.count)
      continue;
    const struct sprof_shape_line **own = partners + (from.items - old->lines.items);
    if (from.count == to.count &&
        old->blocks.items[origin].exact_hash == local->blocks.items[block].exact_hash)
      for (size_t i = 0; i < to.count; i++)
        own[i] = &to.items[i];
    else
      pair_changed_lines(from, to, own);
  }
  return partners;
}

// A line may have code of several blocks. This is the one that begins nearest to the key's column.
static const struct sprof_place *nearest(const struct sprof_places *lines, struct sprof_key key) {
  key.discriminator = 0;
  size_t next = sprof_lower_bound(line, lines, sprof_key_compare(line->key, key) < 0);
  const struct sprof_place *left =
      next && lines->items[next - 1].key.line == key.line ? &lines->items[next - 1] : NULL;
  const struct sprof_place *right =
      next < lines->count && lines->items[next].key.line == key.line ? &lines->items[next] : NULL;
  return !right || (left && key.column - left->key.column < right->key.column - key.column) ? left
                                                                                            : right;
}

static void add_notes(struct sprof_instance *into, struct sprof_key key,
                      const struct sprof_record *from) {
  sprof_foreach (note, &from->notes)
    sprof_record_add_note(sprof_instance_record(into, key), *note);
}

void sprof_statements_place(const struct sprof_origin *origins, const struct sprof_instance *from,
                            struct sprof_instance *into) {
  SPROF_AUTO const struct sprof_shape_line **partners = NULL;
  SPROF_AUTO struct sprof_places lines = {0};
  sprof_foreach (record, &from->records) {
    if (!sprof_is_statement_key(record->key))
      continue;
    if (record->key.discriminator == SPROF_STATEMENT_DISCRIMINATOR + SPROF_STATEMENT_PARAMETER) {
      add_notes(into, record->key, record);
      continue;
    }
    if (!partners) {
      partners = pair_lines(from->symbol->shape, into->symbol->shape, origins);
      sprof_foreach (line, &from->symbol->shape->lines)
        sprof_push(&lines, {{line->line, 0, line->column}, (uint32_t)lines.count});
      sprof_places_sort(&lines);
    }
    const struct sprof_place *old = nearest(&lines, record->key);
    const struct sprof_shape_line *local = old ? partners[old->index] : NULL;
    if (!local)
      continue;
    struct sprof_key key = {local->line, record->key.discriminator,
                            record->key.column - old->key.column + local->column};
    add_notes(into, key, record);
  }
}
