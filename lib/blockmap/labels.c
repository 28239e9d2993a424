// What the map says of the machine code, for those who can compare it with the code itself.
#include "blockmap.h"

static void classify(struct sprof_blockmap_labels *labels, uint32_t label,
                     enum sprof_label_kind kind) {
  if (labels->items[label].kind == SPROF_LABEL_BLOCK)
    labels->items[label].kind = kind;
}

void sprof_blockmap_labels(const struct sprof_blockmap *map, size_t record,
                           struct sprof_blockmap_labels *ret) {
  SPROF_CLEANUP(sprof_blockmap_code_deinit) struct sprof_blockmap_code code = {0};
  bool is_sound = sprof_blockmap_decode(map, record, &code);
  ret->count = 0;
  sprof_foreach (size, &code.fragments)
    for (uint32_t left = *size; left--;)
      sprof_push(ret,
                 {code.addresses.items[ret->count], left ? SPROF_LABEL_BLOCK : SPROF_LABEL_END});
  if (!is_sound)
    return;
  sprof_foreach (call, &code.view.calls)
    classify(ret, call->place, SPROF_LABEL_CALL);
  sprof_foreach (copy, &code.copies)
    if (copy->kind != SPROF_COPY_BLOCK)
      classify(ret, copy->label, SPROF_LABEL_BRANCH);
  sprof_foreach (statement, &code.statements)
    classify(ret, statement->label, SPROF_LABEL_STATEMENT);
}
