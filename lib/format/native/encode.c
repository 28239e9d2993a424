#include <stdlib.h>

#include "encoder.h"
#include "profile/hotness.h"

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

static void write_function(struct encoder *encoder, const struct sprof_profile *profile,
                           const struct sprof_function *function) {
  struct sprof_buffer *out = bytes_of(encoder, SECTION_FUNCTIONS);
  sprof_encode_tree(encoder, function);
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
