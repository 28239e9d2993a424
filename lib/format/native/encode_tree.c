#include "encoder.h"

static struct sprof_buffer *output(struct encoder *encoder) {
  return &encoder->sections[SECTION_FUNCTIONS].bytes;
}

static void write_key(struct sprof_buffer *out, int32_t *line, struct sprof_key key, bool details) {
  uint64_t step = sprof_zigzag((int64_t)key.line - *line);
  sprof_write_uleb(out, step << KEY_BITS | (key.discriminator ? HAS_DISCRIMINATOR : 0) |
                            (key.column ? HAS_COLUMN : 0) | (details ? HAS_DETAILS : 0));
  if (key.discriminator)
    sprof_write_uleb(out, key.discriminator);
  if (key.column)
    sprof_write_uleb(out, key.column);
  *line = key.line;
}

static bool has_details(const struct sprof_record *record) {
  return record->doubt || record->targets.count || record->notes.count;
}

static uint32_t target_number(struct encoder *encoder, const struct sprof_symbol *callee) {
  uint32_t *number = &encoder->numbers[callee->number].target;
  if (!*number) {
    sprof_push(&encoder->targets, callee);
    *number = (uint32_t)encoder->targets.count;
  }
  return *number - 1;
}

static void write_details(struct encoder *encoder, const struct sprof_record *record) {
  struct sprof_buffer *out = output(encoder);
  sprof_write_uleb(out, record->targets.count << DETAIL_BITS | (record->doubt ? HAS_DOUBT : 0) |
                            (record->notes.count ? HAS_NOTES : 0));
  if (record->doubt)
    sprof_write_uleb(out, record->doubt);
  sprof_foreach (target, &record->targets) {
    sprof_write_uleb(out, target_number(encoder, target->callee));
    sprof_write_uleb(out, target->count);
  }
  if (record->notes.count)
    sprof_write_uleb(out, record->notes.count);
  sprof_foreach (note, &record->notes) {
    sprof_write_uleb(out, note->kind);
    sprof_write_uleb(out, note->value);
    sprof_write_uleb(out, note->count);
  }
}

static void write_keyed_records(struct encoder *encoder, const struct sprof_instance *instance) {
  struct sprof_buffer *out = output(encoder);
  sprof_write_uleb(out, instance->records.count);
  int32_t line = 0;
  sprof_foreach (record, &instance->records) {
    write_key(out, &line, record->key, has_details(record));
    sprof_write_uleb(out, record->count);
    if (has_details(record))
      write_details(encoder, record);
  }
}

// Whether every record is at a place of the shape, and the codes take less room than keys would.
static bool follows_shape(const struct sprof_instance *instance, const struct places *places) {
  if (!places->count || places->count / CODES_PER_BYTE > 2 * instance->records.count)
    return false;
  size_t placed = 0;
  sprof_foreach (place, places)
    if (placed < instance->records.count)
      placed += !sprof_key_compare(*place, instance->records.items[placed].key);
  return placed == instance->records.count;
}

static void write_placed_records(struct encoder *encoder, const struct sprof_instance *instance,
                                 const struct places *places) {
  struct sprof_buffer *out = output(encoder);
  size_t codes = out->count, place = 0;
  for (size_t i = 0; i < places->count; i += CODES_PER_BYTE)
    sprof_push(out, PLACE_UNKNOWN);
  sprof_foreach (record, &instance->records) {
    while (sprof_key_compare(places->items[place], record->key))
      place++;
    enum place_code code = record->count ? PLACE_COUNT : PLACE_ZERO;
    if (has_details(record))
      code = PLACE_DETAILS;
    out->items[codes + place / CODES_PER_BYTE] |= code << place % CODES_PER_BYTE * CODE_BITS;
    if (code != PLACE_ZERO)
      sprof_write_uleb(out, record->count);
    if (code == PLACE_DETAILS)
      write_details(encoder, record);
  }
}

static struct encoded_body *body_of(struct encoder *encoder, const struct sprof_symbol *symbol) {
  uint32_t *number = &encoder->numbers[symbol->number].body;
  if (!*number) {
    struct places places = symbol->shape ? sprof_shape_places(symbol->shape) : (struct places){0};
    sprof_push(&encoder->bodies, {.symbol = symbol, .places = places});
    *number = (uint32_t)encoder->bodies.count;
  }
  return &encoder->bodies.items[*number - 1];
}

static void add_facts(struct sprof_body_facts *facts, const struct sprof_function *function,
                      uint64_t samples) {
  facts->samples = sprof_add(facts->samples, samples);
  facts->sources |= function->sources;
  if (function->grain > facts->grain)
    facts->grain = function->grain;
  facts->first_run = sprof_earlier_run(facts->first_run, function->first_run);
}

static void write_instance(struct encoder *encoder, const struct sprof_function *function,
                           const struct sprof_instance *instance) {
  struct sprof_buffer *out = output(encoder);
  size_t start = out->count;
  struct encoded_body *body = body_of(encoder, instance->symbol);
  add_facts(&body->facts, function, sprof_instance_samples(instance));

  uint64_t total = sprof_instance_parts(instance);
  bool placed = follows_shape(instance, &body->places);
  sprof_write_uleb(out, (uint64_t)instance->flags << INSTANCE_BITS | (placed ? FOLLOWS_SHAPE : 0) |
                            (instance->total != total ? HAS_TOTAL : 0) |
                            (instance->children.count ? HAS_CHILDREN : 0) |
                            (instance->llvm_attributes ? HAS_ATTRIBUTES : 0));
  sprof_write_uleb(out, (uint64_t)(body - encoder->bodies.items));
  sprof_write_uleb(out, instance->head);
  if (instance->total != total)
    sprof_write_uleb(out, instance->total);
  if (instance->llvm_attributes)
    sprof_write_uleb(out, instance->llvm_attributes);
  if (placed)
    write_placed_records(encoder, instance, &body->places);
  else
    write_keyed_records(encoder, instance);

  if (instance->children.count)
    sprof_write_uleb(out, instance->children.count);
  int32_t line = 0;
  sprof_foreach (child, &instance->children) {
    write_key(out, &line, (*child)->site, false);
    write_instance(encoder, function, *child);
  }

  bool early = instance != function->root && instance->flags & SPROF_INLINED_EARLY;
  sprof_write_uleb(&body->instances, out->count - body->last_end);
  sprof_write_uleb(&body->instances, (out->count - start) << 1 | early);
  body->last_end = out->count;
}

void sprof_encode_tree(struct encoder *encoder, const struct sprof_function *function) {
  write_instance(encoder, function, function->root);
}
