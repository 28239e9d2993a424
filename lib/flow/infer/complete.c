// Inference on an instance of a profile.
#include <stdlib.h>

#include "flow/infer.h"

// The share of a count that is a guess.
static struct sprof_ratio doubt_share(uint64_t doubt, uint64_t count) {
  if (!doubt)
    return (struct sprof_ratio){0, 1};
  return doubt < count ? (struct sprof_ratio){doubt, count} : SPROF_ONE;
}

// A confidence that lies halfway between two numbers of votes gets the lower.
static struct sprof_flow_block evidence_of(const struct sprof_record *record) {
  uint64_t lost = sprof_scale(SPROF_MOST_VOTES - 1, doubt_share(record->doubt, record->count));
  return sprof_flow_block_with_votes(record->count, SPROF_MOST_VOTES - (uint32_t)lost);
}

// Sets records[block] to each block's record, or to NULL.
static void read_flow(const struct sprof_instance *instance, struct sprof_record **records,
                      struct sprof_flow *flow) {
  const struct sprof_shape *shape = instance->symbol->shape;
  sprof_reserve(&flow->blocks, shape->blocks.count);
  for (size_t block = 0; block < shape->blocks.count; block++) {
    records[block] = sprof_instance_find(instance, shape->blocks.items[block].key);
    struct sprof_flow_block evidence = {0};
    if (records[block])
      evidence = evidence_of(records[block]);
    else if (!block && instance->head)
      evidence = evidence_of(&(struct sprof_record){.count = instance->head});
    sprof_push(&flow->blocks, evidence);
  }
  sprof_foreach (call, &shape->calls)
    flow->blocks.items[call->block].may_leave = true;
  sprof_reserve(&flow->edges, shape->edges.count);
  sprof_foreach (edge, &shape->edges)
    sprof_push(
        &flow->edges,
        {.from = edge->from, .to = edge->to, .unlikely = edge->kind == SPROF_EDGE_EXCEPTIONAL});
}

struct sprof_flow sprof_instance_flow(const struct sprof_instance *instance) {
  SPROF_AUTO struct sprof_record **records =
      SPROF_NEW(struct sprof_record *, instance->symbol->shape->blocks.count);
  struct sprof_flow flow = {0};
  read_flow(instance, records, &flow);
  sprof_infer(&flow);
  return flow;
}

static struct sprof_ratio overall_doubt(const struct sprof_instance *instance) {
  uint64_t doubt = 0;
  sprof_foreach (record, &instance->records)
    doubt = sprof_add(doubt, record->doubt);
  return doubt_share(doubt, sprof_instance_samples(instance));
}

static int by_key(const void *a, const void *b) {
  return sprof_key_compare(((const struct sprof_record *)a)->key,
                           ((const struct sprof_record *)b)->key);
}

void sprof_instance_complete(struct sprof_instance *instance) {
  const struct sprof_shape *shape = instance->symbol->shape;
  if (!shape || !shape->blocks.count)
    return;
  SPROF_AUTO struct sprof_record **records = SPROF_NEW(struct sprof_record *, shape->blocks.count);
  SPROF_CLEANUP(sprof_flow_deinit) struct sprof_flow flow = {0};
  read_flow(instance, records, &flow);
  sprof_infer(&flow);
  instance->head = flow.blocks.items[0].count;

  // A count that follows from others is as doubtful as they are.
  struct sprof_ratio inherited = overall_doubt(instance);
  SPROF_AUTO SPROF_VECTOR(struct sprof_record) added = {0};
  for (size_t block = 0; block < shape->blocks.count; block++) {
    const struct sprof_flow_block *result = &flow.blocks.items[block];
    struct sprof_record *record = records[block];
    struct sprof_ratio share = result->measured ? inherited : SPROF_ONE;
    if (record) {
      share = doubt_share(record->doubt, record->count);
    } else {
      sprof_push(&added, {.key = shape->blocks.items[block].key});
      record = &added.items[added.count - 1];
    }
    record->count = result->count;
    record->doubt = sprof_scale(result->count, share);
  }
  sprof_foreach (record, &added)
    sprof_push(&instance->records, *record);
  if (added.count)
    sprof_sort(&instance->records, by_key);
}
