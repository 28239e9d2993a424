#include <math.h>
#include <stdlib.h>

#include "layout.h"
#include "support/table.h"

static const struct sprof_symbol *decode_body(void *source, uint64_t id) {
  const struct sprof_blockmap *map = source;
  const struct stored_body *body = sprof_table_find(map->bodies, &id, sizeof id);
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
    struct stored_body *body = sprof_table_get(map->bodies, &id, sizeof id, &added);
    body->split |= sprof_read_uleb(in) != 0;
    struct sprof_cursor data = sprof_read_part(in, sprof_read_uleb(in));
    if (added)
      body->data = data;
  }
}

static struct fragment read_fragment(struct sprof_cursor *in, size_t address_size, size_t labels) {
  struct fragment fragment = {.begin = sprof_read_fixed(in, address_size)};
  fragment.offsets = sprof_read_part(in, 4 * labels);
  uint64_t size = 0;
  for (struct sprof_cursor offsets = fragment.offsets; sprof_cursor_left(&offsets);) {
    uint64_t offset = sprof_read_fixed(&offsets, 4);
    if (offset < size)
      sprof_cursor_fail(in, "labels out of order");
    size = offset;
  }
  fragment.end = sprof_add(fragment.begin, size);
  return fragment;
}

static void read_code(struct sprof_blockmap *map, struct sprof_cursor *payload,
                      struct sprof_cursor *labels) {
  size_t address_size = sprof_read_index(payload, sizeof(uint64_t) + 1);
  struct code code = {map->fragments.count, sprof_read_count(payload, 1), 0, {0}, false};
  for (size_t i = 0; i < code.fragment_count; i++) {
    struct fragment fragment =
        read_fragment(labels, address_size, sprof_read_index(payload, UINT32_MAX));
    fragment.code = map->codes.count;
    fragment.is_first = i == 0;
    sprof_push(&map->fragments, fragment);
  }
  code.payload = *payload;
  if (sprof_read_uleb(payload))
    code.root = sprof_read_fixed(payload, 8);
  // Linkers leave the records of discarded code at address 0.
  if (code.fragment_count && map->fragments.items[code.first_fragment].begin)
    sprof_push(&map->codes, code);
  else
    map->fragments.count = code.first_fragment;
}

static struct sprof_error *read_chunk(struct sprof_blockmap *map, struct sprof_cursor *in) {
  if (sprof_read_fixed(in, 2) != CHUNK_MAGIC)
    sprof_cursor_fail(in, "no chunk");
  uint64_t version = sprof_read_fixed(in, 1), kind = sprof_read_fixed(in, 1);
  if (!in->failure && version != CHUNK_VERSION)
    return sprof_error_create("written by another release of sprof");
  struct sprof_cursor rest = sprof_read_part(in, sprof_read_fixed(in, 4));
  uint64_t size = sprof_read_fixed(&rest, 4), sum = sprof_read_fixed(&rest, 4);
  struct sprof_cursor payload = sprof_read_part(&rest, size);
  if ((uint32_t)sprof_hash(payload.at, sprof_cursor_left(&payload), 0) != sum)
    sprof_cursor_fail(&payload, "a wrong checksum");
  else if (kind == CHUNK_UNIT)
    read_unit(map, &payload);
  else if (kind == CHUNK_CODE)
    read_code(map, &payload, &rest);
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
    if (fragment->begin < fragment->end && map->codes.items[fragment->code].fragment_count)
      sprof_push(&map->by_address, fragment);
  sprof_sort(&map->by_address, by_address);
  size_t kept = 0;
  sprof_foreach (fragment, &map->by_address) {
    if (!kept || (*fragment)->begin >= map->by_address.items[kept - 1]->end)
      map->by_address.items[kept++] = *fragment;
    else if ((*fragment)->is_first)
      map->codes.items[(*fragment)->code].is_hidden = true;
  }
  map->by_address.count = kept;
}

void sprof_blockmap_filter(struct sprof_blockmap *map, bool (*keep)(void *context, size_t record),
                           void *context) {
  for (size_t i = 0; i < map->codes.count; i++) {
    map->codes.items[i].is_hidden = false;
    if (!keep(context, i))
      map->codes.items[i].fragment_count = 0;
  }
  index_fragments(map);
}

struct sprof_error *sprof_blockmap_read(struct sprof_cursor section, struct sprof_pool *pool,
                                        struct sprof_blockmap **ret) {
  struct sprof_blockmap *map = SPROF_NEW(struct sprof_blockmap, 1);
  map->pool = pool;
  map->bodies = sprof_table_create(sizeof(struct stored_body));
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
  free(map->units.items);
  free(map->unit_names.items);
  free(map->codes.items);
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

static int locate(const void *address, const void *item) {
  const struct fragment *fragment = *(const struct fragment *const *)item;
  return (*(const uint64_t *)address >= fragment->end) -
         (*(const uint64_t *)address < fragment->begin);
}

const struct sprof_symbol *sprof_blockmap_function_at(const struct sprof_blockmap *map,
                                                      uint64_t address, bool *is_entry) {
  const struct fragment *const *found =
      map->by_address.count
          ? bsearch(&address, map->by_address.items, map->by_address.count, sizeof(void *), locate)
          : NULL;
  *is_entry = found && (*found)->is_first && (*found)->begin == address;
  return found ? sprof_catalog_find(map->catalog, map->codes.items[(*found)->code].root) : NULL;
}

static uint32_t read_number(struct sprof_cursor *in, size_t limit) {
  return (uint32_t)sprof_read_index(in, limit < UINT32_MAX ? limit : UINT32_MAX);
}

static void read_graph(struct sprof_cursor *in, struct sprof_flow *flow) {
  for (size_t n = sprof_read_count(in, 1); n; n--) {
    uint32_t flags = read_number(in, 2 * SPROF_MOST_VOTES + 2);
    struct sprof_flow_block node = sprof_flow_block_with_votes(0, flags / 2);
    node.may_leave = flags % 2;
    sprof_push(&flow->blocks, node);
  }
  if (!flow->blocks.count)
    sprof_cursor_fail(in, "no entry");
  for (size_t n = sprof_read_count(in, 3); n; n--) {
    struct sprof_flow_edge edge = {.from = read_number(in, flow->blocks.count)};
    edge.to = read_number(in, flow->blocks.count);
    uint32_t prior = read_number(in, PRIOR_UNLIKELY + 1);
    edge.prior = exp2(-(double)prior / STEPS_PER_DOUBLING);
    edge.unlikely = prior == PRIOR_UNLIKELY;
    if (!edge.to)
      sprof_cursor_fail(in, "an edge to the entry");
    sprof_push(&flow->edges, edge);
  }
}

static void read_view(struct sprof_cursor *in, size_t label_count, struct sprof_view *view) {
  for (size_t n = sprof_read_count(in, 12); n; n--) {
    struct sprof_context context = {.body = sprof_read_fixed(in, 8)};
    context.parent = read_number(in, view->contexts.count + 1) - 1;
    context.line = read_number(in, UINT32_MAX);
    context.column = read_number(in, UINT32_MAX);
    context.early = sprof_read_uleb(in) != 0;
    sprof_push(&view->contexts, context);
  }
  read_graph(in, &view->flow);
  struct sprof_probe probe = {0};
  for (size_t n = sprof_read_count(in, 3); n; n--) {
    probe.node += read_number(in, view->flow.blocks.count - probe.node);
    probe.context = read_number(in, view->contexts.count);
    probe.block = read_number(in, UINT32_MAX);
    sprof_push(&view->probes, probe);
  }
  for (size_t n = sprof_read_count(in, 4); n; n--) {
    struct sprof_view_call call = {.place = read_number(in, label_count), .callee = ""};
    call.context = read_number(in, view->contexts.count);
    call.line = read_number(in, UINT32_MAX);
    call.column = read_number(in, UINT32_MAX);
    sprof_push(&view->calls, call);
  }
}

bool sprof_blockmap_decode(const struct code *code, size_t label_count,
                           struct sprof_blockmap_code *ret) {
  struct sprof_cursor in = code->payload;
  read_view(&in, label_count, &ret->view);
  for (size_t n = sprof_read_count(&in, 4); n; n--) {
    struct sprof_blockmap_copy copy = {.node = read_number(&in, ret->view.flow.blocks.count)};
    copy.label = read_number(&in, label_count);
    copy.kind = (enum sprof_copy_kind)read_number(&in, SPROF_COPY_KINDS);
    copy.weight = exp2(fmin((double)sprof_read_signed(&in), MAX_STEPS) / STEPS_PER_DOUBLING);
    sprof_push(&ret->copies, copy);
  }
  return !in.failure;
}
