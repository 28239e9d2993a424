// Items may come in any order, since people edit these files; each list is sorted where it ends.
#include <inttypes.h>
#include <stdlib.h>

#include "format/common/order.h"
#include "scan.h"
#include "support/table.h"
#include "text.h"

// The model keeps programs in a sorted array, which is slow to fill out of order beyond this.
enum { MAX_PROGRAMS = 100000 };

enum { SNIFFED_SIZE = 1 << 16 }; // room for comments before the first line

struct reader {
  struct scanner in;
  struct sprof_profile *profile;
  struct sprof_table *bodies;   // struct label -> symbol
  struct sprof_table *programs; // the number in the file -> the id that the units give
};

struct label {
  const char *name; // interned
  uint64_t ordinal; // among the bodies of that name
};

static uint64_t scan_count(struct scanner *in) {
  return sprof_scan_number(in, UINT64_MAX);
}

static uint64_t scan_option(struct scanner *in, const char *option, uint64_t most) {
  return sprof_scan_word(in, option) ? sprof_scan_number(in, most) : 0;
}

// Steps to the next line of a group, and is false at the group's "end".
static bool next_in_group(struct scanner *in) {
  return sprof_scan_line(in) && !sprof_scan_word(in, "end");
}

static void sort_distinct(struct scanner *in, void *items, size_t count, size_t size,
                          int (*compare)(const void *, const void *)) {
  if (sprof_is_ascending(items, count, size, compare))
    return;
  qsort(items, count, size, compare);
  if (!sprof_is_ascending(items, count, size, compare))
    sprof_scan_fail(in, "the group that ends here gives one of its items twice");
}

#define SORT_DISTINCT(in, vector, compare)                                                         \
  sort_distinct(in, (vector)->items, (vector)->count, sizeof *(vector)->items, compare)

static struct label scan_label(struct scanner *in) {
  struct label label = {.name = sprof_scan_name(in)};
  label.ordinal = scan_option(in, "twin=", UINT64_MAX);
  return label;
}

static void scan_origin(struct scanner *in, struct sprof_symbol *symbol) {
  symbol->path = sprof_scan_word(in, "file=") ? sprof_scan_name(in) : "";
  symbol->owner = sprof_scan_word(in, "owner=") ? sprof_scan_name(in) : "";
  symbol->name_is_md5 = scan_option(in, "md5=", 1);
}

static void read_block(struct scanner *in, struct sprof_shape *shape) {
  if (scan_count(in) != shape->blocks.count)
    sprof_scan_fail(in, "blocks are not numbered 0, 1, 2 and so on");
  struct sprof_shape_block block = {.key = sprof_scan_key(in)};
  block.exact_hash = (uint32_t)sprof_scan_hex(in, UINT32_MAX);
  block.loose_hash = (uint32_t)sprof_scan_hex(in, UINT32_MAX);
  sprof_push(&shape->blocks, block);
}

static void read_block_item(struct scanner *in, struct sprof_shape *shape, uint32_t block) {
  if (sprof_scan_word(in, "line")) {
    struct sprof_key key = sprof_scan_key(in);
    if (key.discriminator)
      sprof_scan_fail(in, "a line has no discriminator");
    sprof_push(&shape->lines, {block, key.line, key.column});
  } else if (sprof_scan_word(in, "call")) {
    struct sprof_key key = sprof_scan_key(in);
    sprof_push(&shape->calls, {key, block, sprof_scan_name(in)});
  } else if (sprof_scan_word(in, "use")) {
    sprof_push(&shape->uses, {block, sprof_scan_name(in)});
  } else if (sprof_scan_word(in, "test")) {
    shape->blocks.items[block].condition.by_role = (uint32_t)sprof_scan_hex(in, UINT32_MAX);
    shape->blocks.items[block].condition.by_name = (uint32_t)sprof_scan_hex(in, UINT32_MAX);
  } else if (sprof_scan_word(in, "cases")) {
    shape->blocks.items[block].condition.cases = (uint32_t)sprof_scan_hex(in, UINT32_MAX);
  } else if (sprof_scan_word(in, "edge")) {
    uint32_t to = (uint32_t)sprof_scan_number(in, UINT32_MAX);
    sprof_push(&shape->edges, {block, to, sprof_scan_choice(in, edge_words, SPROF_EDGE_KINDS)});
  } else {
    sprof_scan_fail(in,
                    "expected 'block', 'line', 'call', 'use', 'test', 'cases', 'edge' or 'end'");
  }
}

static void read_shape(struct scanner *in, struct sprof_shape *shape) {
  while (next_in_group(in))
    if (sprof_scan_word(in, "block"))
      read_block(in, shape);
    else if (shape->blocks.count)
      read_block_item(in, shape, (uint32_t)shape->blocks.count - 1);
    else
      break;
  if (!shape->blocks.count)
    sprof_scan_fail(in, "expected 'block'");
  sprof_foreach (edge, &shape->edges)
    if (!edge->to || edge->to >= shape->blocks.count)
      sprof_scan_fail(in, "the body that ends here has an edge to block 0 or to no block");
}

static void read_body(struct reader *reader) {
  struct scanner *in = &reader->in;
  struct label label = scan_label(in);
  const struct sprof_symbol **body = sprof_table_get(reader->bodies, &label, sizeof label, NULL);
  if (*body)
    sprof_scan_fail(in, "a second body of this name and twin number");
  if (!sprof_scan_word(in, "keys="))
    sprof_scan_fail(in, "expected 'keys='");
  struct sprof_symbol symbol = {.name = label.name,
                                .keys = sprof_scan_choice(in, keys_words, SPROF_KEYS_KINDS)};
  scan_origin(in, &symbol);
  symbol.line = (uint32_t)scan_option(in, "line=", UINT32_MAX);
  SPROF_CLEANUP(sprof_shape_deinit) struct sprof_shape shape = {0};
  if (symbol.keys == SPROF_KEYS_BLOCK_MAP) {
    read_shape(in, &shape);
    symbol.shape = &shape;
  }
  if (!in->error)
    *body = sprof_pool_symbol(in->pool, &symbol);
}

// NULL after a failure.
static const struct sprof_symbol *scan_body(struct reader *reader) {
  struct label label = scan_label(&reader->in);
  const struct sprof_symbol **body = sprof_table_find(reader->bodies, &label, sizeof label);
  if (!body)
    sprof_scan_fail(&reader->in, "no 'body' line above declares this function");
  return reader->in.error || !body ? NULL : *body;
}

static void read_record(struct scanner *in, struct sprof_instance *instance) {
  struct sprof_record record = {.key = sprof_scan_key(in)};
  record.count = scan_count(in);
  record.doubt = scan_option(in, "doubt=", UINT64_MAX);
  sprof_push(&instance->records, record);
}

static void read_target(struct scanner *in, struct sprof_record *record) {
  struct sprof_symbol callee = {.name = sprof_scan_name(in)};
  uint64_t count = scan_count(in);
  scan_origin(in, &callee);
  sprof_push(&record->targets, {sprof_pool_target(in->pool, &callee), count});
}

static void read_note(struct scanner *in, struct sprof_record *record) {
  struct sprof_note note = {.kind = (uint32_t)sprof_scan_number(in, UINT32_MAX)};
  note.value = scan_count(in);
  note.count = scan_count(in);
  sprof_push(&record->notes, note);
}

static void read_share(struct reader *reader, struct sprof_function *function) {
  uint64_t number = sprof_scan_hex(&reader->in, UINT64_MAX);
  const uint64_t *id = sprof_table_find(reader->programs, &number, sizeof number);
  sprof_push(&function->shares, {id ? *id : number, scan_count(&reader->in)});
}

static int by_note(const void *a, const void *b) {
  return sprof_note_compare(a, b);
}

static int by_program(const void *a, const void *b) {
  return SPROF_ORDER(((const struct sprof_share *)a)->program,
                     ((const struct sprof_share *)b)->program);
}

static void sort_instance(struct scanner *in, struct sprof_instance *instance) {
  SORT_DISTINCT(in, &instance->records, key_order);
  SORT_DISTINCT(in, &instance->children, child_order);
  sprof_foreach (record, &instance->records) {
    SORT_DISTINCT(in, &record->targets, target_order);
    SORT_DISTINCT(in, &record->notes, by_note);
  }
}

static void read_instance(struct reader *reader, struct sprof_function *function,
                          struct sprof_instance *instance, unsigned depth);

static void read_child(struct reader *reader, struct sprof_instance *parent, unsigned depth) {
  if (depth > SPROF_MAX_DEPTH)
    sprof_scan_fail(&reader->in, "instances nest past the limit");
  struct sprof_key site = sprof_scan_key(&reader->in);
  const struct sprof_symbol *symbol = scan_body(reader);
  if (!symbol)
    return;
  struct sprof_instance *child = sprof_instance_create(symbol);
  child->site = site;
  sprof_push(&parent->children, child);
  read_instance(reader, NULL, child, depth);
}

static void read_contents(struct reader *reader, struct sprof_function *function,
                          struct sprof_instance *instance, unsigned depth) {
  struct scanner *in = &reader->in;
  for (struct sprof_record *record = NULL; next_in_group(in);)
    if (sprof_scan_word(in, "at")) {
      read_record(in, instance);
      record = &instance->records.items[instance->records.count - 1];
    } else if (sprof_scan_word(in, "inline")) {
      read_child(reader, instance, depth + 1);
      record = NULL;
    } else if (record && sprof_scan_word(in, "target")) {
      read_target(in, record);
    } else if (record && sprof_scan_word(in, "note")) {
      read_note(in, record);
    } else if (function && sprof_scan_word(in, "share")) {
      read_share(reader, function);
    } else {
      sprof_scan_fail(in, "expected 'at', 'inline' or 'end', or 'target' or 'note' after an 'at'");
    }
}

// From after the name to the "end". `function` is NULL below the top level.
static void read_instance(struct reader *reader, struct sprof_function *function,
                          struct sprof_instance *instance, unsigned depth) {
  struct scanner *in = &reader->in;
  instance->head = scan_option(in, "head=", UINT64_MAX);
  bool has_total = sprof_scan_word(in, "total=");
  instance->total = has_total ? scan_count(in) : 0;
  instance->flags = sprof_scan_word(in, "flags=") ? sprof_scan_set(in, flag_words) : 0;
  instance->llvm_attributes = (uint32_t)scan_option(in, "llvm-attributes=", UINT32_MAX);
  if (function) {
    if (sprof_scan_word(in, "sources="))
      function->sources = sprof_scan_set(in, sprof_source_words);
    function->grain = scan_option(in, "grain=", UINT64_MAX);
    function->first_run = scan_option(in, "first-run=", UINT64_MAX);
  }
  read_contents(reader, function, instance, depth);
  sort_instance(in, instance);
  if (!has_total)
    instance->total = sprof_instance_parts(instance);
}

static void read_function(struct reader *reader) {
  const struct sprof_symbol *symbol = scan_body(reader);
  if (!symbol)
    return;
  size_t known = reader->profile->functions.count;
  struct sprof_function *function = sprof_profile_function(reader->profile, symbol);
  if (reader->profile->functions.count == known)
    sprof_scan_fail(&reader->in, "this function was given before");
  read_instance(reader, function, function->root, 0);
  SORT_DISTINCT(&reader->in, &function->shares, by_program);
}

static void read_program(struct reader *reader) {
  struct scanner *in = &reader->in;
  uint64_t number = sprof_scan_hex(in, UINT64_MAX);
  bool added;
  uint64_t *id = sprof_table_get(reader->programs, &number, sizeof number, &added);
  if (!added)
    sprof_scan_fail(in, "a second program of this number");
  if (sprof_table_count(reader->programs) > MAX_PROGRAMS)
    sprof_scan_fail(in, "more programs than the limit");
  const char *name = sprof_scan_name(in);
  SPROF_AUTO SPROF_VECTOR(struct sprof_unit) units = {0};
  while (next_in_group(in)) {
    if (!sprof_scan_word(in, "unit"))
      sprof_scan_fail(in, "expected 'unit' or 'end'");
    const char *path = sprof_scan_name(in);
    sprof_push(&units, {path, sprof_scan_name(in)});
  }
  *id = sprof_profile_program(reader->profile, name, units.items, units.count)->id;
}

static void read_cost(struct scanner *in, struct sprof_costs *costs) {
  struct sprof_cost cost = {.kind = sprof_scan_choice(in, sprof_cost_words, SPROF_COST_KINDS)};
  cost.file = sprof_scan_name(in);
  cost.nanoseconds = scan_count(in);
  sprof_push(costs, cost);
}

static void read_sampling(struct scanner *in, struct sprof_profile *profile) {
  struct sprof_sampling sampling = {.samples = scan_count(in)};
  sampling.judged_samples = scan_option(in, "judged=", UINT64_MAX);
  sampling.lone_counts = scan_option(in, "lone=", UINT64_MAX);
  if (sampling.samples)
    sprof_profile_add_sampling(profile, sampling);
}

static void read_period(struct scanner *in, struct sprof_profile *profile) {
  struct sprof_period period = {.since = sprof_time_parse(sprof_scan_name(in))};
  period.until = sprof_time_parse(sprof_scan_name(in));
  if (period.until && sprof_period_is_possible(period))
    profile->period = sprof_period_join(profile->period, period);
  else
    sprof_scan_fail(in, "expected two times like 2027-01-31T23:59:59Z, the earlier one first");
}

static void read_build(struct scanner *in, struct sprof_builds *builds) {
  struct sprof_build build = {.name = sprof_scan_name(in)};
  build.id = sprof_scan_name(in);
  build.total = scan_count(in);
  sprof_push(builds, build);
}

static void read_items(struct reader *reader) {
  struct scanner *in = &reader->in;
  SPROF_AUTO struct sprof_builds builds = {0};
  reader->profile->llvm_flags = scan_option(in, "llvm-flags=", UINT64_MAX);
  while (sprof_scan_line(in) && !sprof_scan_word(in, "end-of-profile"))
    if (sprof_scan_word(in, "body"))
      read_body(reader);
    else if (sprof_scan_word(in, "function"))
      read_function(reader);
    else if (sprof_scan_word(in, "program"))
      read_program(reader);
    else if (sprof_scan_word(in, "listed"))
      sprof_push(&reader->profile->listed_names, sprof_scan_name(in));
    else if (sprof_scan_word(in, "cost"))
      read_cost(in, &reader->profile->costs);
    else if (sprof_scan_word(in, "samples"))
      read_sampling(in, reader->profile);
    else if (sprof_scan_word(in, "recorded"))
      read_period(in, reader->profile);
    else if (sprof_scan_word(in, "build"))
      read_build(in, &builds);
    else
      sprof_scan_fail(in, "expected 'program', 'body', 'function', 'listed', 'cost', 'samples', "
                          "'recorded', 'build' or 'end-of-profile'");
  sprof_profile_add_builds(reader->profile, &builds, SPROF_ONE);
  sprof_costs_settle(&reader->profile->costs);
  sprof_scan_finish(in);
}

static bool scan_magic(struct scanner *in) {
  return sprof_scan_line(in) && sprof_scan_word(in, TEXT_MAGIC);
}

bool sprof_is_text(const void *data, size_t size) {
  SPROF_CLEANUP(sprof_scan_deinit) struct scanner in;
  sprof_scan_init(&in, data, size < SNIFFED_SIZE ? size : SNIFFED_SIZE, NULL);
  bool found = scan_magic(&in);
  sprof_error_destroy(in.error);
  return found;
}

struct sprof_error *sprof_text_read(const void *data, size_t size, struct sprof_profile *profile) {
  struct reader reader = {.profile = profile,
                          .bodies = sprof_table_create(sizeof(const struct sprof_symbol *)),
                          .programs = sprof_table_create(sizeof(uint64_t))};
  sprof_scan_init(&reader.in, data, size, profile->pool);
  if (!scan_magic(&reader.in))
    sprof_scan_fail(&reader.in, "expected '" TEXT_MAGIC "'");
  uint64_t version = scan_count(&reader.in);
  if (version > TEXT_VERSION && !reader.in.error)
    reader.in.error = sprof_error_create("the profile has version %" PRIu64 " of the text form, "
                                         "and this sprof reads up to version %d; use a newer sprof",
                                         version, TEXT_VERSION);
  else
    read_items(&reader);
  sprof_table_destroy(reader.bodies);
  sprof_table_destroy(reader.programs);
  sprof_scan_deinit(&reader.in);
  return reader.in.error;
}
