// Writes a profile's sections in one walk. Strings and symbols are numbered as the walk meets them.
#include <math.h>
#include <stdlib.h>

#include "encoding.h"
#include "native.h"
#include "profile/order.h"
#include "profile/summary.h"
#include "profile/unseen.h"
#include "support/table.h"

struct encoded_body {
  const struct sprof_symbol *symbol;
  struct places places;
  struct sprof_body_facts facts;
  struct sprof_buffer instances;
  uint64_t last_end; // of the instance last listed
};

// Where a symbol stands in each list, counting from 1; 0 if it is not there.
struct numbers {
  uint32_t body, target;
};

struct encoder {
  struct section_draft sections[SECTIONS];
  struct sprof_table *strings;              // text -> uint32_t, its number
  SPROF_VECTOR(struct encoded_body) bodies; // has room for every symbol, so that none moves
  SPROF_VECTOR(const struct sprof_symbol *) targets;
  struct numbers *numbers; // by the symbol's own number
  uint64_t string_uses;    // in bytes
};

static struct sprof_buffer *bytes_of(struct encoder *encoder, enum section section) {
  return &encoder->sections[section].bytes;
}

static void write_name(struct encoder *encoder, struct sprof_buffer *out, const char *text) {
  struct section_draft *strings = &encoder->sections[SECTION_STRINGS];
  size_t length = strlen(text);
  bool added;
  uint32_t *number = sprof_table_get(encoder->strings, text, length, &added);
  encoder->string_uses += length;
  if (added || encoder->string_uses > string_allowance(strings->bytes.count)) {
    sprof_write_bytes(&strings->bytes, text, length + 1);
    *number = sprof_section_end_entry(strings);
  }
  sprof_write_uleb(out, *number);
}

// Names are long and repeat from shape to shape, so they are taken out and follow as numbers.
static void write_shape(struct encoder *encoder, struct sprof_buffer *out,
                        const struct sprof_shape *shape) {
  struct sprof_shape bare = {.blocks = shape->blocks, .edges = shape->edges, .lines = shape->lines};
  sprof_foreach (call, &shape->calls)
    sprof_push(&bare.calls, {call->key, call->block, ""});
  sprof_foreach (use, &shape->uses)
    sprof_push(&bare.uses, {use->block, ""});
  sprof_shape_write(&bare, out);
  free(bare.calls.items);
  free(bare.uses.items);
  sprof_foreach (call, &shape->calls)
    write_name(encoder, out, call->callee);
  sprof_foreach (use, &shape->uses)
    write_name(encoder, out, use->variable);
}

static void write_symbol(struct encoder *encoder, struct sprof_buffer *out,
                         const struct sprof_symbol *symbol) {
  write_name(encoder, out, symbol->name);
  write_name(encoder, out, symbol->path);
  write_name(encoder, out, symbol->owner);
  sprof_write_uleb(out, symbol->line);
  sprof_write_uleb(out, 2 * symbol->keys + symbol->name_is_md5);
  if (symbol->shape)
    write_shape(encoder, out, symbol->shape);
}

struct index_row {
  uint64_t key;
  uint32_t number;
} __attribute__((packed));

static void add_to_index(struct encoder *encoder, enum section index, uint64_t key,
                         uint32_t number) {
  sprof_write_bytes(bytes_of(encoder, index), &(struct index_row){key, number},
                    sizeof(struct index_row));
}

static int by_key(const void *left, const void *right) {
  const struct index_row *a = left, *b = right;
  return a->key != b->key ? SPROF_ORDER(a->key, b->key) : SPROF_ORDER(a->number, b->number);
}

static void sort_index(struct sprof_buffer *index) {
  if (index->count)
    qsort(index->items, index->count / sizeof(struct index_row), sizeof(struct index_row), by_key);
}

static void write_body(struct encoder *encoder, const struct encoded_body *body) {
  const struct sprof_symbol *symbol = body->symbol;
  struct sprof_buffer *out = bytes_of(encoder, SECTION_BODIES);
  sprof_write_uleb(out, body->facts.samples);
  sprof_write_uleb(out, body->facts.sources);
  sprof_write_uleb(out, body->facts.grain);
  sprof_write_uleb(out, body->facts.first_run);
  sprof_write_uleb(out, body->instances.count);
  sprof_write_bytes(out, body->instances.items, body->instances.count);
  write_symbol(encoder, out, symbol);

  if (symbol->shape)
    sprof_conditions_write(symbol->shape, bytes_of(encoder, SECTION_CONDITIONS));
  sprof_section_end_entry(&encoder->sections[SECTION_CONDITIONS]);

  uint32_t number = sprof_section_end_entry(&encoder->sections[SECTION_BODIES]);
  add_to_index(encoder, SECTION_BY_NAME,
               sprof_name_key(symbol->name, sprof_name_stem(symbol->name)), number);
  add_to_index(encoder, SECTION_BY_ID, symbol->id, number);
  if (*symbol->path)
    add_to_index(encoder, SECTION_BY_FILE, sprof_file_key(symbol->path), number);
  if (symbol->shape)
    add_to_index(encoder, SECTION_BY_GRAPH, symbol->graph_hash, number);
}

// Returns whether a body has an MD5 name.
static bool write_symbols(struct encoder *encoder) {
  bool md5 = false;
  sprof_foreach (body, &encoder->bodies) {
    write_body(encoder, body);
    md5 |= body->symbol->name_is_md5;
    free(body->places.items);
    free(body->instances.items);
  }
  sprof_foreach (target, &encoder->targets) {
    write_symbol(encoder, bytes_of(encoder, SECTION_TARGETS), *target);
    sprof_section_end_entry(&encoder->sections[SECTION_TARGETS]);
  }
  return md5;
}

static void write_program(struct encoder *encoder, const struct sprof_program *program) {
  sprof_foreach (unit, &program->units) {
    write_name(encoder, bytes_of(encoder, SECTION_UNITS), unit->path);
    write_name(encoder, bytes_of(encoder, SECTION_UNITS), unit->owner);
    add_to_index(encoder, SECTION_UNITS_BY_FILE, sprof_file_key(unit->path),
                 sprof_section_end_entry(&encoder->sections[SECTION_UNITS]));
  }
  write_name(encoder, bytes_of(encoder, SECTION_PROGRAMS), program->name);
  sprof_write_uleb(bytes_of(encoder, SECTION_PROGRAMS), program->units.count);
  sprof_section_end_entry(&encoder->sections[SECTION_PROGRAMS]);
}

static void write_cost(struct encoder *encoder, const struct sprof_cost *cost) {
  struct sprof_buffer *out = bytes_of(encoder, SECTION_COSTS);
  sprof_write_uleb(out, cost->kind);
  write_name(encoder, out, cost->file);
  sprof_write_uleb(out, cost->nanoseconds);
}

static void write_sampling(struct sprof_buffer *out, const struct sprof_sampling *sampling) {
  sprof_write_uleb(out, sampling->samples);
  sprof_write_uleb(out, sampling->judged_samples);
  sprof_write_uleb(out, sampling->lone_counts);
}

static void write_origin(struct encoder *encoder, const struct sprof_profile *profile) {
  if (profile->period.until) {
    sprof_write_uleb(bytes_of(encoder, SECTION_PERIOD), profile->period.since);
    sprof_write_uleb(bytes_of(encoder, SECTION_PERIOD), profile->period.until);
  }
  struct sprof_buffer *out = bytes_of(encoder, SECTION_BUILDS);
  sprof_foreach (build, &profile->builds) {
    sprof_write_string(out, build->name);
    sprof_write_string(out, build->id);
    sprof_write_uleb(out, build->total);
  }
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
  struct sprof_buffer *out = bytes_of(encoder, SECTION_FUNCTIONS);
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
  struct sprof_buffer *out = bytes_of(encoder, SECTION_FUNCTIONS);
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
  struct sprof_buffer *out = bytes_of(encoder, SECTION_FUNCTIONS);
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

// Appends the tree of instances, and lists each with its body.
static void write_instance(struct encoder *encoder, const struct sprof_function *function,
                           const struct sprof_instance *instance) {
  struct sprof_buffer *out = bytes_of(encoder, SECTION_FUNCTIONS);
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

static void write_function(struct encoder *encoder, const struct sprof_profile *profile,
                           const struct sprof_function *function) {
  struct sprof_buffer *out = bytes_of(encoder, SECTION_FUNCTIONS);
  write_instance(encoder, function, function->root);
  sprof_write_uleb(out, function->sources);
  sprof_write_uleb(out, function->grain);
  sprof_write_uleb(out, function->first_run);
  sprof_write_uleb(out, function->shares.count);
  sprof_foreach (share, &function->shares) {
    size_t program = sprof_profile_find_program(profile, share->program);
    sprof_write_uleb(out, program);
    if (program == profile->programs.count)
      sprof_write_fixed(out, share->program, 8);
    sprof_write_uleb(out, share->samples);
  }
}

static void write_summary(struct sprof_buffer *out, const struct sprof_profile *profile) {
  struct sprof_summary summary;
  sprof_summarize(profile, &summary);
  sprof_write_uleb(out, summary.total);
  sprof_write_uleb(out, summary.max_count);
  sprof_write_uleb(out, summary.sources);
  sprof_write_uleb(out, summary.grain);
  for (size_t start = 0, end = 0; start <= SPROF_PERMILLE; start = end) {
    while (end <= SPROF_PERMILLE && summary.threshold[end] == summary.threshold[start])
      end++;
    sprof_write_uleb(out, end - start - 1);
    sprof_write_uleb(out, summary.threshold[start]);
  }
}

static void write_ranks(struct encoder *encoder, const struct sprof_profile *profile) {
  SPROF_AUTO struct sprof_order order = sprof_order_functions(profile);
  size_t sharing = 1 + order.count / SPROF_LAST_RANK;
  for (size_t i = 0; i < order.count; i++) {
    const char *name = order.items[i].name;
    add_to_index(encoder, SECTION_RANKS, sprof_name_key(name, sprof_name_stem(name)),
                 (uint32_t)(i / sharing));
  }
  sort_index(bytes_of(encoder, SECTION_RANKS));
}

static void write_unseen_calls(struct encoder *encoder, const struct sprof_profile *profile) {
  struct sprof_table *callees = sprof_unseen_callees(profile);
  for (size_t i = 0; i < sprof_table_count(callees); i++) {
    const double *calls = sprof_table_value(callees, i);
    const char *name = sprof_table_key(callees, calls);
    add_to_index(encoder, SECTION_UNSEEN_CALLS, sprof_name_key(name, strlen(name)),
                 (uint32_t)lround(CALL_STEPS * fmax(log2(*calls) + CALL_DOUBLINGS_TO_ONE, 0)));
  }
  sprof_table_destroy(callees);
  sort_index(bytes_of(encoder, SECTION_UNSEEN_CALLS));
}

void sprof_native_write(struct sprof_profile *profile, struct sprof_buffer *out) {
  sprof_profile_sort(profile);
  size_t symbols = sprof_pool_symbol_count(profile->pool);
  struct encoder encoder = {.strings = sprof_table_create(sizeof(uint32_t)),
                            .numbers = SPROF_NEW(struct numbers, symbols)};
  sprof_reserve(&encoder.bodies, symbols);
  write_summary(bytes_of(&encoder, SECTION_SUMMARY), profile);
  sprof_foreach (function, &profile->functions)
    write_function(&encoder, profile, *function);
  bool md5 = write_symbols(&encoder);
  sprof_foreach (program, &profile->programs)
    write_program(&encoder, *program);
  sprof_foreach (name, &profile->listed_names)
    write_name(&encoder, bytes_of(&encoder, SECTION_LISTED_NAMES), *name);
  sprof_foreach (cost, &profile->costs)
    write_cost(&encoder, cost);
  if (profile->sampling.samples)
    write_sampling(bytes_of(&encoder, SECTION_SAMPLING), &profile->sampling);
  write_origin(&encoder, profile);
  write_ranks(&encoder, profile);
  write_unseen_calls(&encoder, profile);

  struct sprof_buffer *properties = bytes_of(&encoder, SECTION_PROPERTIES);
  sprof_write_uleb(properties, sprof_profile_total(profile));
  sprof_write_uleb(properties, md5 ? HAS_MD5_NAMES : 0);
  sprof_write_uleb(properties, profile->llvm_flags);
  for (enum section index = SECTION_BY_NAME; index <= SECTION_UNITS_BY_FILE; index++)
    sort_index(bytes_of(&encoder, index));

  sprof_table_destroy(encoder.strings);
  free(encoder.bodies.items);
  free(encoder.targets.items);
  free(encoder.numbers);
  sprof_container_write(encoder.sections, out);
}
