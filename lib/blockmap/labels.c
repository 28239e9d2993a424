// What the map says of the machine code, for those who can compare it with the code itself.
#include "layout.h"

bool sprof_blockmap_fragment(const struct sprof_blockmap *map, size_t record, size_t index,
                             uint64_t *begin, uint64_t *end) {
  const struct code *code = &map->codes.items[record];
  if (index >= code->fragment_count)
    return false;
  *begin = map->fragments.items[code->first_fragment + index].begin;
  *end = map->fragments.items[code->first_fragment + index].end;
  return true;
}

const struct sprof_symbol *sprof_blockmap_root(const struct sprof_blockmap *map, size_t record) {
  return sprof_catalog_find(map->catalog, map->codes.items[record].root);
}

void sprof_blockmap_labels(const struct sprof_blockmap *map, size_t record,
                           struct sprof_blockmap_labels *ret) {
  const struct code *stored = &map->codes.items[record];
  const struct fragment *fragments = map->fragments.items + stored->first_fragment;
  ret->count = 0;
  for (size_t i = 0; i < stored->fragment_count; i++) {
    sprof_push(ret, {fragments[i].begin, SPROF_LABEL_BLOCK});
    for (struct sprof_cursor in = fragments[i].offsets; sprof_cursor_left(&in);)
      sprof_push(ret, {fragments[i].begin + sprof_read_fixed(&in, 4), SPROF_LABEL_BLOCK});
    ret->items[ret->count - 1].kind = SPROF_LABEL_END;
  }
  SPROF_CLEANUP(sprof_blockmap_code_deinit) struct sprof_blockmap_code code = {0};
  if (!sprof_blockmap_decode(stored, ret->count, &code))
    return;
  sprof_foreach (call, &code.view.calls)
    if (ret->items[call->place].kind == SPROF_LABEL_BLOCK)
      ret->items[call->place].kind = SPROF_LABEL_CALL;
  sprof_foreach (copy, &code.copies)
    if (copy->kind != SPROF_COPY_BLOCK && ret->items[copy->label].kind == SPROF_LABEL_BLOCK)
      ret->items[copy->label].kind = SPROF_LABEL_BRANCH;
}
