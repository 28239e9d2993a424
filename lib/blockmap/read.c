// Reads the section's chunks, and indexes the records of code by address.
#include <stdlib.h>

#include "chunk.h"
#include "support/packing.h"
#include "support/search.h"

struct fragment {
  uint64_t begin, end;
  struct sprof_cursor offsets; // of its labels after the first
  size_t record;
  bool is_first, has_steps;
};

struct record {
  size_t first_fragment, fragment_count;
  uint64_t root; // id of the body that it was compiled from
  struct sprof_cursor payload;
  unsigned version;
  bool is_hidden;
};

struct sprof_blockmap {
  struct sprof_pool *pool;
  SPROF_VECTOR(struct sprof_unit) unit_names;
  SPROF_VECTOR(struct sprof_blockmap_unit) units;
  SPROF_VECTOR(struct record) records;
  SPROF_VECTOR(struct fragment) fragments;
  SPROF_VECTOR(const struct fragment *) by_address;
  SPROF_VECTOR(void *) unpacked;
  struct sprof_blockmap_remarks remarks;
  struct sprof_table *bodies;
  struct sprof_catalog *catalog;
};

static const struct sprof_symbol *decode_body(void *source, uint64_t id) {
  const struct sprof_blockmap *map = source;
  const struct sprof_stored_body *body = sprof_table_find(map->bodies, &id, sizeof id);
  if (!body)
    return NULL;
  struct sprof_cursor in = body->data;
  SPROF_CLEANUP(sprof_shape_deinit) struct sprof_shape shape = {0};
  struct sprof_symbol symbol = {.keys = SPROF_KEYS_BLOCK_MAP, .shape = &shape};
  symbol.name = sprof_read_string(&in);
  symbol.path = sprof_read_string(&in);
  symbol.owner = sprof_read_string(&in);
  symbol.line = (uint32_t)sprof_read_index(&in, UINT32_MAX);
  sprof_shape_read(&in, &shape);
  sprof_conditions_read(&in, &shape);
  return in.failure ? NULL : sprof_pool_symbol(map->pool, &symbol);
}

static void read_unit(struct sprof_blockmap *map, struct sprof_cursor *in) {
  struct sprof_blockmap_unit unit = {0};
  unit.unit.path = sprof_read_string(in);
  unit.unit.owner = sprof_read_string(in);
  unit.profile = sprof_read_fixed(in, 8);
  for (size_t n = sprof_read_count(in, 11); n; n--) {
    struct sprof_outcome outcome = {.body = sprof_read_fixed(in, 8)};
    outcome.status = (enum sprof_match_status)sprof_read_index(in, SPROF_MATCH_STATUSES);
    outcome.samples_placed = (uint32_t)sprof_read_index(in, SPROF_MILLION + 1);
    outcome.records_placed = (uint32_t)sprof_read_index(in, SPROF_MILLION + 1);
    sprof_push(&unit.outcomes, outcome);
  }
  sprof_push(&map->units, unit);
  sprof_push(&map->unit_names, unit.unit);
  for (size_t n = sprof_read_count(in, 10); n; n--) {
    uint64_t id = sprof_read_fixed(in, 8);
    bool added;
    struct sprof_stored_body *body = sprof_table_get(map->bodies, &id, sizeof id, &added);
    body->split |= sprof_read_uleb(in) != 0;
    struct sprof_cursor data = sprof_read_part(in, sprof_read_uleb(in));
    if (!added)
      continue;
    body->id = id;
    body->data = data;
    body->name = sprof_read_string(&data);
  }
}

static void read_remarks(struct sprof_blockmap *map, struct sprof_cursor *in) {
  struct sprof_blockmap_remark remark = {.text = ""};
  while (sprof_cursor_left(in) && !in->failure) {
    remark.body = sprof_read_fixed(in, 8);
    uint64_t line = sprof_read_uleb(in);
    remark.line = (uint32_t)(line / 2);
    remark.is_missed = line % 2;
    const char *text = sprof_read_string(in);
    remark.text = *text ? text : remark.text;
    sprof_push(&map->remarks, remark);
  }
}

static uint64_t read_offset(struct sprof_cursor *in, bool is_step, uint64_t previous) {
  return is_step ? previous + sprof_read_uleb(in) : sprof_read_fixed(in, 4);
}

static struct fragment read_fragment(struct sprof_cursor *in, size_t encoding, size_t labels) {
  struct fragment fragment = {.begin = sprof_read_fixed(in, encoding % HAS_LABEL_STEPS),
                              .has_steps = encoding >= HAS_LABEL_STEPS};
  fragment.offsets = *in;
  uint64_t size = 0;
  for (; labels && !in->failure; labels--) {
    uint64_t offset = read_offset(in, fragment.has_steps, size);
    if (offset < size || offset > UINT32_MAX)
      sprof_cursor_fail(in, "labels out of order");
    size = offset;
  }
  fragment.offsets.end = in->at;
  fragment.end = sprof_add(fragment.begin, size);
  return fragment;
}

static void read_record(struct sprof_blockmap *map, unsigned version, struct sprof_cursor *payload,
                        struct sprof_cursor *labels) {
  size_t encoding = sprof_read_uleb(payload);
  if (encoding % HAS_LABEL_STEPS > sizeof(uint64_t))
    sprof_cursor_fail(payload, "an address that is too long");
  struct record record = {map->fragments.count, sprof_read_count(payload, 1), .version = version};
  for (size_t i = 0; i < record.fragment_count; i++) {
    struct fragment fragment =
        read_fragment(labels, encoding, sprof_read_index(payload, UINT32_MAX));
    fragment.record = map->records.count;
    fragment.is_first = i == 0;
    sprof_push(&map->fragments, fragment);
  }
  record.payload = *payload;
  if (sprof_read_uleb(payload))
    record.root = sprof_read_fixed(payload, 8);
  // Linkers leave the records of discarded code at address 0.
  if (record.fragment_count && map->fragments.items[record.first_fragment].begin)
    sprof_push(&map->records, record);
  else
    map->fragments.count = record.first_fragment;
}

// A chunk of version 1 is one record, without its size.
static struct sprof_error *read_records(struct sprof_blockmap *map, unsigned version,
                                        struct sprof_cursor *payload, struct sprof_cursor *labels) {
  while (sprof_cursor_left(payload) && !labels->failure) {
    struct sprof_cursor record = sprof_read_part(payload, version > 1 ? sprof_read_uleb(payload)
                                                                      : sprof_cursor_left(payload));
    read_record(map, version, &record, labels);
    SPROF_TRY(sprof_cursor_error(&record));
  }
  return NULL;
}

static struct sprof_error *unpack(struct sprof_blockmap *map, struct sprof_cursor *payload) {
  // No frame can do better, and generated code does repeat itself.
  const uint64_t most_expansion = 1 << 15;
  struct sprof_buffer plain = {0};
  struct sprof_error *error =
      sprof_unpack(*payload, most_expansion * sprof_cursor_left(payload), &plain);
  sprof_push(&map->unpacked, plain.items);
  *payload = sprof_cursor_over(plain.items, plain.count);
  return error;
}

static struct sprof_error *read_chunk(struct sprof_blockmap *map, struct sprof_cursor *in) {
  if (sprof_read_fixed(in, 2) != CHUNK_MAGIC)
    sprof_cursor_fail(in, "no chunk");
  unsigned version = (unsigned)sprof_read_fixed(in, 1), kind = (unsigned)sprof_read_fixed(in, 1);
  if (!in->failure && (!version || version > CHUNK_VERSION))
    return sprof_error_create("written by another release of sprof");
  struct sprof_cursor rest = sprof_read_part(in, sprof_read_fixed(in, 4));
  uint64_t size = sprof_read_fixed(&rest, 4), sum = sprof_read_fixed(&rest, 4);
  struct sprof_cursor payload = sprof_read_part(&rest, size);
  if ((uint32_t)sprof_hash(payload.at, sprof_cursor_left(&payload), 0) != sum)
    sprof_cursor_fail(&payload, "a wrong checksum");
  SPROF_TRY(sprof_cursor_error(&payload));
  if (kind & CHUNK_PACKED)
    SPROF_TRY(unpack(map, &payload));
  kind &= ~CHUNK_PACKED;
  if (kind == CHUNK_UNIT)
    read_unit(map, &payload);
  else if (kind == CHUNK_CODE)
    SPROF_TRY(read_records(map, version, &payload, &rest));
  else if (kind == CHUNK_REMARKS)
    read_remarks(map, &payload);
  return sprof_cursor_error(payload.failure ? &payload : &rest);
}

static int by_address(const void *left, const void *right) {
  const struct fragment *const *a = left, *const *b = right;
  return (*a)->begin != (*b)->begin ? SPROF_ORDER((*a)->begin, (*b)->begin) : SPROF_ORDER(*a, *b);
}

// Where a linker folded identical functions, several records claim one address; the first has it.
static void index_fragments(struct sprof_blockmap *map) {
  map->by_address.count = 0;
  sprof_foreach (fragment, &map->fragments)
    if (fragment->begin < fragment->end && map->records.items[fragment->record].fragment_count)
      sprof_push(&map->by_address, fragment);
  sprof_sort(&map->by_address, by_address);
  size_t kept = 0;
  sprof_foreach (fragment, &map->by_address) {
    if (!kept || (*fragment)->begin >= map->by_address.items[kept - 1]->end)
      map->by_address.items[kept++] = *fragment;
    else if ((*fragment)->is_first)
      map->records.items[(*fragment)->record].is_hidden = true;
  }
  map->by_address.count = kept;
}

void sprof_blockmap_filter(struct sprof_blockmap *map, bool (*keep)(void *context, size_t record),
                           void *context) {
  for (size_t i = 0; i < map->records.count; i++) {
    map->records.items[i].is_hidden = false;
    if (!keep(context, i))
      map->records.items[i].fragment_count = 0;
  }
  index_fragments(map);
}

struct sprof_error *sprof_blockmap_read(struct sprof_cursor section, struct sprof_pool *pool,
                                        struct sprof_blockmap **ret) {
  struct sprof_blockmap *map = SPROF_NEW(struct sprof_blockmap, 1);
  map->pool = pool;
  map->bodies = sprof_table_create(sizeof(struct sprof_stored_body));
  map->catalog = sprof_catalog_create(decode_body, map);
  while (sprof_cursor_left(&section)) {
    struct sprof_error *error = read_chunk(map, &section);
    if (error) {
      sprof_blockmap_destroy(map);
      return sprof_error_prefix(error, "the block map is unusable until the program is rebuilt");
    }
  }
  index_fragments(map);
  *ret = map;
  return NULL;
}

void sprof_blockmap_destroy(struct sprof_blockmap *map) {
  if (!map)
    return;
  sprof_foreach (unit, &map->units)
    free(unit->outcomes.items);
  sprof_foreach (payload, &map->unpacked)
    free(*payload);
  free((void *)map->unpacked.items);
  free(map->units.items);
  free(map->unit_names.items);
  free(map->records.items);
  free(map->remarks.items);
  free(map->fragments.items);
  free(map->by_address.items);
  sprof_catalog_destroy(map->catalog);
  sprof_table_destroy(map->bodies);
  free(map);
}

size_t sprof_blockmap_units(const struct sprof_blockmap *map, const struct sprof_unit **ret) {
  *ret = map->unit_names.items;
  return map->unit_names.count;
}

const struct sprof_blockmap_unit *sprof_blockmap_unit_at(const struct sprof_blockmap *map,
                                                         size_t index) {
  return &map->units.items[index];
}

const struct sprof_blockmap_remarks *sprof_blockmap_all_remarks(const struct sprof_blockmap *map) {
  return &map->remarks;
}

const struct sprof_table *sprof_blockmap_bodies(const struct sprof_blockmap *map) {
  return map->bodies;
}

struct sprof_catalog *sprof_blockmap_catalog(const struct sprof_blockmap *map) {
  return map->catalog;
}

size_t sprof_blockmap_record_count(const struct sprof_blockmap *map) {
  return map->records.count;
}

bool sprof_blockmap_is_hidden(const struct sprof_blockmap *map, size_t record) {
  return map->records.items[record].is_hidden;
}

static const struct fragment *fragment_of(const struct sprof_blockmap *map, size_t record,
                                          size_t index) {
  const struct record *found = &map->records.items[record];
  return index < found->fragment_count ? &map->fragments.items[found->first_fragment + index]
                                       : NULL;
}

bool sprof_blockmap_decode(const struct sprof_blockmap *map, size_t record,
                           struct sprof_blockmap_code *ret) {
  const struct fragment *fragment;
  for (size_t i = 0; (fragment = fragment_of(map, record, i)); i++) {
    size_t first = ret->addresses.count;
    uint64_t offset = 0;
    sprof_push(&ret->addresses, fragment->begin);
    for (struct sprof_cursor in = fragment->offsets; sprof_cursor_left(&in);) {
      offset = read_offset(&in, fragment->has_steps, offset);
      sprof_push(&ret->addresses, fragment->begin + offset);
    }
    sprof_push(&ret->fragments, (uint32_t)(ret->addresses.count - first));
  }
  struct sprof_cursor in = map->records.items[record].payload;
  sprof_blockmap_read_code(&in, map->records.items[record].version, ret);
  return !in.failure;
}

bool sprof_blockmap_fragment(const struct sprof_blockmap *map, size_t record, size_t index,
                             uint64_t *begin, uint64_t *end) {
  const struct fragment *fragment = fragment_of(map, record, index);
  if (fragment) {
    *begin = fragment->begin;
    *end = fragment->end;
  }
  return fragment;
}

const struct sprof_symbol *sprof_blockmap_root(const struct sprof_blockmap *map, size_t record) {
  return sprof_catalog_find(map->catalog, map->records.items[record].root);
}

const struct sprof_symbol *sprof_blockmap_function_at(const struct sprof_blockmap *map,
                                                      uint64_t address, bool *is_entry) {
  size_t after = sprof_lower_bound(item, &map->by_address, (*item)->begin <= address);
  const struct fragment *last = after ? map->by_address.items[after - 1] : NULL;
  *is_entry = last && last->is_first && last->begin == address;
  return last && address < last->end ? sprof_blockmap_root(map, last->record) : NULL;
}
