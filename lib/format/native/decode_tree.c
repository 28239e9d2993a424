// Items must come in the model's order, which makes decoding linear: each is put at the end.
#include "decoder.h"

static void require_order(struct sprof_cursor *in, int order) {
  if (order >= 0)
    sprof_cursor_fail(in, "items out of order");
}

// Steps from `*key` to the next. Returns whether details follow.
static bool read_key(struct sprof_cursor *in, struct sprof_key *key) {
  uint64_t first = sprof_read_uleb(in);
  if (__builtin_add_overflow(key->line, sprof_unzigzag(first >> KEY_BITS), &key->line))
    sprof_cursor_fail(in, "a line out of range");
  key->discriminator = first & HAS_DISCRIMINATOR ? sprof_read_u32(in) : 0;
  key->column = first & HAS_COLUMN ? sprof_read_u32(in) : 0;
  return first & HAS_DETAILS;
}

static void read_notes(struct sprof_cursor *in, struct sprof_record *record) {
  struct sprof_note last = {0};
  for (size_t n = sprof_read_count(in, 3); n && !in->failure; n--) {
    struct sprof_note note = {.kind = sprof_read_u32(in)};
    note.value = sprof_read_uleb(in);
    note.count = sprof_read_uleb(in);
    if (record->notes.count)
      require_order(in, sprof_note_compare(&last, &note));
    sprof_push(&record->notes, last = note);
  }
}

static void read_details(struct decoder *decoder, struct sprof_cursor *in,
                         struct sprof_record *record) {
  uint64_t first = sprof_read_uleb(in);
  record->doubt = first & HAS_DOUBT ? sprof_read_uleb(in) : 0;
  const struct sprof_symbol *last = NULL;
  for (uint64_t n = first >> DETAIL_BITS; n && sprof_container_accept(decoder->file, in); n--) {
    const struct sprof_symbol *callee = sprof_decode_target(decoder, sprof_read_uleb(in));
    if (!callee)
      return;
    if (last)
      require_order(in, sprof_symbol_compare(last, callee));
    sprof_push(&record->targets, {last = callee, sprof_read_uleb(in)});
  }
  if (first & HAS_NOTES)
    read_notes(in, record);
}

static void read_keyed_records(struct decoder *decoder, struct sprof_cursor *in,
                               struct sprof_instance *instance) {
  size_t count = sprof_read_count(in, 2);
  sprof_reserve(&instance->records, count);
  struct sprof_key key = {0};
  for (size_t i = 0; i < count && !in->failure; i++) {
    struct sprof_key last = key;
    bool details = read_key(in, &key);
    if (i)
      require_order(in, sprof_key_compare(last, key));
    sprof_push(&instance->records, {.key = key, .count = sprof_read_uleb(in)});
    if (details)
      read_details(decoder, in, &instance->records.items[i]);
  }
}

static enum place_code code_at(const uint8_t *codes, size_t place) {
  return codes[place / CODES_PER_BYTE] >> place % CODES_PER_BYTE * CODE_BITS & PLACE_DETAILS;
}

static void read_placed_records(struct decoder *decoder, struct sprof_cursor *in,
                                const struct places *places, struct sprof_instance *instance) {
  const uint8_t *codes =
      sprof_read_bytes(in, (places->count + CODES_PER_BYTE - 1) / CODES_PER_BYTE);
  if (!codes)
    return;
  size_t known = 0;
  for (size_t i = 0; i < places->count; i++)
    known += code_at(codes, i) != PLACE_UNKNOWN;
  sprof_reserve(&instance->records, known);
  for (size_t i = 0; i < places->count; i++) {
    enum place_code code = code_at(codes, i);
    if (code == PLACE_UNKNOWN)
      continue;
    struct sprof_record record = {.key = places->items[i]};
    record.count = code == PLACE_ZERO ? 0 : sprof_read_uleb(in);
    if (code == PLACE_DETAILS)
      read_details(decoder, in, &record);
    sprof_push(&instance->records, record);
  }
}

static struct sprof_instance *read_instance(struct decoder *decoder, struct sprof_cursor *in,
                                            unsigned depth);

static void read_children(struct decoder *decoder, struct sprof_cursor *in,
                          struct sprof_instance *parent, unsigned depth) {
  const struct sprof_instance *last = NULL;
  struct sprof_key site = {0};
  for (uint64_t n = sprof_read_uleb(in); n; n--) {
    read_key(in, &site);
    struct sprof_instance *child = read_instance(decoder, in, depth + 1);
    if (!child)
      break;
    child->site = site;
    if (last)
      require_order(in, sprof_child_compare(last, child));
    sprof_push(&parent->children, child);
    last = child;
  }
}

static struct sprof_instance *read_instance(struct decoder *decoder, struct sprof_cursor *in,
                                            unsigned depth) {
  if (depth > SPROF_MAX_DEPTH)
    sprof_cursor_fail(in, "instances nested past the limit");
  uint64_t first = sprof_read_index(in, ((size_t)UINT32_MAX + 1) << INSTANCE_BITS);
  uint64_t number = sprof_read_uleb(in);
  sprof_container_accept(decoder->file, in);
  const struct decoded_body *body = sprof_decode_body(decoder, number);
  if (!body)
    return NULL;

  struct sprof_instance *instance = sprof_instance_create(body->symbol);
  instance->flags = (uint32_t)(first >> INSTANCE_BITS);
  instance->head = sprof_read_uleb(in);
  instance->total = first & HAS_TOTAL ? sprof_read_uleb(in) : 0;
  instance->llvm_attributes = first & HAS_ATTRIBUTES ? sprof_read_u32(in) : 0;
  if (first & FOLLOWS_SHAPE)
    read_placed_records(decoder, in, &body->places, instance);
  else
    read_keyed_records(decoder, in, instance);
  if (first & HAS_CHILDREN)
    read_children(decoder, in, instance, depth);
  if (!(first & HAS_TOTAL))
    instance->total = sprof_instance_parts(instance);

  if (sprof_container_accept(decoder->file, in))
    return instance;
  sprof_instance_destroy(instance);
  return NULL;
}

struct sprof_instance *sprof_decode_tree(struct decoder *decoder, struct sprof_cursor *in) {
  return read_instance(decoder, in, 0);
}
