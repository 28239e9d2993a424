#include <stdlib.h>

#include "decoder.h"

void sprof_decoder_init(struct decoder *decoder, struct container *file, struct sprof_pool *pool) {
  *decoder = (struct decoder){
      .file = file,
      .pool = pool,
      .bodies = SPROF_NEW(struct decoded_body *, sprof_container_count(file, SECTION_BODIES)),
      .targets =
          SPROF_NEW(const struct sprof_symbol *, sprof_container_count(file, SECTION_TARGETS))};
}

void sprof_decoder_deinit(struct decoder *decoder) {
  sprof_foreach (body, &decoder->decoded) {
    free((*body)->places.items);
    free(*body);
  }
  free(decoder->decoded.items);
  free(decoder->bodies);
  free(decoder->targets);
}

const char *sprof_decode_string(struct container *file, struct sprof_cursor *in) {
  uint64_t number = sprof_read_uleb(in);
  sprof_container_accept(file, in);
  struct sprof_cursor entry = sprof_container_entry(file, SECTION_STRINGS, number);
  if (!sprof_cursor_left(&entry) || entry.end[-1])
    sprof_cursor_fail(&entry, "a string without an end");
  return sprof_container_accept(file, &entry) ? (const char *)entry.at : "";
}

static void charge(struct decoder *decoder, struct sprof_cursor *in, size_t bytes) {
  decoder->string_uses += bytes;
  if (decoder->string_uses > string_allowance(decoder->file->sections[SECTION_STRINGS].size))
    sprof_cursor_fail(in, "names that expand past the limit");
}

const char *sprof_decode_name(struct decoder *decoder, struct sprof_cursor *in) {
  const char *name = sprof_decode_string(decoder->file, in);
  charge(decoder, in, strlen(name));
  return sprof_container_accept(decoder->file, in) ? name : "";
}

struct sprof_symbol sprof_decode_identity(struct container *file, struct sprof_cursor *in) {
  struct sprof_symbol symbol = {.name = sprof_decode_string(file, in)};
  symbol.path = sprof_decode_string(file, in);
  symbol.owner = sprof_decode_string(file, in);
  symbol.line = sprof_read_u32(in);
  size_t kind = sprof_read_index(in, (size_t)2 * SPROF_KEYS_KINDS);
  symbol.keys = (enum sprof_keys)(kind / 2);
  symbol.name_is_md5 = kind % 2;
  return symbol;
}

static const struct sprof_symbol *read_symbol(struct decoder *decoder, struct sprof_cursor *in,
                                              struct sprof_cursor conditions) {
  struct sprof_symbol symbol = sprof_decode_identity(decoder->file, in);
  charge(decoder, in, strlen(symbol.name) + strlen(symbol.path) + strlen(symbol.owner));

  SPROF_CLEANUP(sprof_shape_deinit) struct sprof_shape shape = {0};
  if (symbol.keys == SPROF_KEYS_BLOCK_MAP) {
    sprof_shape_read(in, &shape);
    sprof_foreach (call, &shape.calls)
      call->callee = sprof_decode_name(decoder, in);
    sprof_foreach (use, &shape.uses)
      use->variable = sprof_decode_name(decoder, in);
    sprof_conditions_read(&conditions, &shape);
    sprof_container_accept(decoder->file, &conditions);
    symbol.shape = &shape;
  }
  if (sprof_cursor_left(in))
    sprof_cursor_fail(in, "data after a symbol");
  return sprof_container_accept(decoder->file, in) ? sprof_pool_symbol(decoder->pool, &symbol)
                                                   : NULL;
}

struct body_entry sprof_decode_body_entry(struct container *file, uint64_t number) {
  struct sprof_cursor in = sprof_container_entry(file, SECTION_BODIES, number);
  struct body_entry entry = {.facts.samples = sprof_read_uleb(&in)};
  entry.facts.sources = sprof_read_u32(&in);
  entry.facts.grain = sprof_read_uleb(&in);
  entry.facts.first_run = sprof_read_uleb(&in);
  entry.instances = sprof_read_part(&in, sprof_read_uleb(&in));
  entry.symbol = in;
  if (!sprof_container_accept(file, &in))
    entry.facts = (struct sprof_body_facts){0};
  return entry;
}

const struct decoded_body *sprof_decode_body(struct decoder *decoder, uint64_t number) {
  if (decoder->file->damage.failure)
    return NULL;
  if (number < sprof_container_count(decoder->file, SECTION_BODIES) && decoder->bodies[number])
    return decoder->bodies[number];
  struct body_entry entry = sprof_decode_body_entry(decoder->file, number);
  struct sprof_cursor conditions = {0};
  if (sprof_container_count(decoder->file, SECTION_CONDITIONS))
    conditions = sprof_container_entry(decoder->file, SECTION_CONDITIONS, number);
  const struct sprof_symbol *symbol = read_symbol(decoder, &entry.symbol, conditions);
  if (!symbol)
    return NULL;
  struct decoded_body *body = SPROF_NEW(struct decoded_body, 1);
  body->symbol = symbol;
  if (symbol->shape)
    body->places = sprof_shape_places(symbol->shape);
  sprof_push(&decoder->decoded, body);
  return decoder->bodies[number] = body;
}

const struct sprof_symbol *sprof_decode_target(struct decoder *decoder, uint64_t number) {
  if (number < sprof_container_count(decoder->file, SECTION_TARGETS) && decoder->targets[number])
    return decoder->targets[number];
  struct sprof_cursor in = sprof_container_entry(decoder->file, SECTION_TARGETS, number);
  const struct sprof_symbol *symbol = read_symbol(decoder, &in, (struct sprof_cursor){0});
  if (symbol && (symbol->keys != SPROF_KEYS_NONE || symbol->line))
    symbol = sprof_pool_target(decoder->pool, symbol); // the model's targets have no body
  return symbol ? decoder->targets[number] = symbol : NULL;
}
