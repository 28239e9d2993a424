// Makes up a profile for a block map, so that no program need run. Every optimization step is
// reached, with counts that need not be consistent and call targets of any type.
//
//   invent hot|random|mismatched SEED SECTION_FILE TEXT_PROFILE
#include <stdlib.h>

#include "../unit/check.h"
#include "export/export.h"
#include "symbolize/map/count.h"

enum { MAX_DEPTH = 3, MAX_TARGETS = 5, MAX_VALUES = 5 };

struct statement {
  struct sprof_key key;
  enum sprof_statement_class on;
};

struct body {
  const struct sprof_symbol *real, *recorded;
  SPROF_VECTOR(struct statement) statements; // that the map labels
};

static SPROF_VECTOR(struct body) bodies;
static SPROF_VECTOR(const struct sprof_note_kind *) kinds;
static struct sprof_profile *profile;
static uint64_t seed;

// The profile's character. With little spread and few zeros, nearly everything is hot.
static uint64_t magnitude, spread, zero_percent, gap_percent, inline_percent, absent_percent;
static uint64_t note_percent, sources;

static uint64_t below(uint64_t limit) {
  return random_below(&seed, limit);
}

static bool chance(uint64_t percent) {
  return below(100) < percent;
}

#define ONE_OF(...)                                                                                \
  ((uint64_t[]){__VA_ARGS__})[below(sizeof(uint64_t[]){__VA_ARGS__} / sizeof(uint64_t))]

static uint64_t any_count(void) {
  if (chance(zero_percent))
    return 0;
  uint64_t bits = magnitude - below((spread < magnitude ? spread : magnitude) + 1);
  return 1 + below(UINT64_C(1) << bits);
}

static const struct body *any_body(void) {
  return &bodies.items[below(bodies.count)];
}

static const struct body *body_named(const char *name) {
  sprof_foreach (body, &bodies)
    if (!strcmp(body->real->name, name))
      return body;
  return NULL;
}

// The function as another version of the source, or another compiler, might have had it.
static const struct sprof_symbol *distort(const struct sprof_symbol *real) {
  struct sprof_symbol symbol = *real;
  struct sprof_shape shape = *real->shape;
  SPROF_AUTO struct sprof_shape_block *blocks =
      SPROF_NEW(struct sprof_shape_block, shape.blocks.count);
  switch (below(5)) {
  case 0:
    symbol.shape = any_body()->real->shape;
    break;
  case 1:
    symbol.name = any_body()->real->name;
    break;
  case 2:
    symbol.keys = chance(50) ? SPROF_KEYS_GCC : SPROF_KEYS_LLVM;
    symbol.shape = NULL;
    break;
  case 3:
    for (size_t i = 0; i < shape.blocks.count; i++) {
      blocks[i] = shape.blocks.items[i];
      blocks[i].exact_hash += chance(30);
      blocks[i].loose_hash += chance(10);
    }
    shape.blocks.items = blocks;
    symbol.shape = &shape;
    break;
  default:
    break;
  }
  return sprof_pool_symbol(profile->pool, &symbol);
}

static void add_targets(struct sprof_record *record, const struct body *callee) {
  for (uint64_t left = callee ? 1 : 1 + below(MAX_TARGETS); left; left--) {
    const struct sprof_symbol *target = (callee ? callee : any_body())->recorded;
    sprof_record_add_target(record, sprof_pool_target(profile->pool, target), any_count());
  }
}

// Small values are the commoner in most kinds. A damaged profile may have any.
static uint64_t any_value(const struct sprof_note_kind *kind) {
  uint64_t value = below(UINT64_MAX) >> below(64);
  if (!chance(note_percent) && chance(10))
    return value;
  uint64_t small = below(UINT64_C(2) << below(8));
  value = chance(60) ? small : chance(20) ? kind->max_value : value;
  return value > kind->max_value ? value % (kind->max_value + 1) : value;
}

// Gives notes of each kind that the table allows there, to a statement that ran `runs` times.
static void add_notes(struct sprof_instance *instance, struct sprof_key key,
                      enum sprof_statement_class on, const char *callee, uint64_t runs) {
  sprof_foreach (kind, &kinds) {
    if (!sprof_note_kind_allows(*kind, on, callee) || !chance(note_percent))
      continue;
    uint64_t left = on == SPROF_STATEMENT_BRANCH ? runs / 2 : runs;
    for (uint64_t values = ONE_OF(1, 1, 1, 2, MAX_VALUES); values--;) {
      uint64_t count = chance(note_percent) ? left - (values ? left / 3 : 0) : any_count();
      left -= count < left ? count : left;
      sprof_record_add_note(sprof_instance_record(instance, key),
                            (struct sprof_note){(*kind)->number, any_value(*kind), count});
    }
  }
}

static void add_statements(struct sprof_instance *instance, const struct body *body) {
  sprof_foreach (statement, &body->statements) {
    if (sprof_instance_find(instance, statement->key) || chance(gap_percent))
      continue;
    struct sprof_note executions = {SPROF_NOTE_EXECUTIONS, 0, any_count()};
    sprof_record_add_note(sprof_instance_record(instance, statement->key), executions);
    add_notes(instance, statement->key, statement->on, NULL, executions.count);
  }
}

static void fill(struct sprof_instance *instance, const struct body *body, int depth) {
  const struct sprof_shape *shape = (body->recorded->shape ? body->recorded : body->real)->shape;
  instance->head = any_count();
  sprof_foreach (block, &shape->blocks) {
    bool is_entry = block == shape->blocks.items;
    if (!is_entry && chance(gap_percent))
      continue;
    struct sprof_record *record = sprof_instance_record(instance, block->key);
    record->count = is_entry ? instance->head : any_count();
    record->doubt = chance(gap_percent) ? below(record->count + 1) : 0;
    add_notes(instance, block->key, SPROF_STATEMENT_BRANCH, NULL, record->count);
  }
  add_statements(instance, body);
  sprof_foreach (call, &shape->calls) {
    const struct body *callee = body_named(call->callee);
    const struct sprof_record *block =
        sprof_instance_find(instance, shape->blocks.items[call->block].key);
    add_notes(instance, call->key, SPROF_STATEMENT_CALL, call->callee,
              block ? block->count : any_count());
    if (*call->callee && !callee)
      continue;
    if (depth == MAX_DEPTH || !chance(inline_percent >> depth)) {
      add_targets(sprof_instance_record(instance, call->key), callee);
      continue;
    }
    callee = callee ? callee : any_body();
    struct sprof_instance *child = sprof_instance_child(instance, call->key, callee->recorded);
    child->flags = chance(30) ? SPROF_INLINED_EARLY : 0;
    fill(child, callee, depth + 1);
  }
}

// Every block is hot, every branch erratic, and every statement has all the notes that it can.
static void choose_hot_character(void) {
  magnitude = 30;
  spread = 1;
  inline_percent = ONE_OF(0, 40);
  note_percent = 100;
  sources = SPROF_SOURCE_BURSTS;
}

static void choose_any_character(void) {
  magnitude = ONE_OF(3, 12, 20, 20, 30, 30, 45, 62);
  spread = ONE_OF(1, 4, 10, 62);
  zero_percent = ONE_OF(0, 0, 10, 40);
  gap_percent = ONE_OF(0, 0, 10, 60);
  inline_percent = ONE_OF(0, 40, 90);
  absent_percent = ONE_OF(0, 0, 30);
  note_percent = 70;
  sources = ONE_OF(SPROF_SOURCE_EXACT, SPROF_SOURCE_EXACT, SPROF_SOURCE_BURSTS, SPROF_SOURCE_BURSTS,
                   SPROF_SOURCE_TIME);
}

static void add_functions(void) {
  sprof_foreach (body, &bodies) {
    if (chance(absent_percent))
      continue;
    struct sprof_function *function = sprof_profile_function(profile, body->recorded);
    function->sources = (uint32_t)sources;
    function->grain = sources == SPROF_SOURCE_EXACT ? 1 : ONE_OF(1, 1000);
    function->first_run = below(100);
    fill(function->root, body, 0);
    sprof_instance_sum(function->root);
  }
}

static void find_statements(const struct sprof_blockmap *map, size_t record) {
  SPROF_CLEANUP(sprof_blockmap_code_deinit) struct sprof_blockmap_code code = {0};
  if (!sprof_blockmap_decode(map, record, &code))
    return;
  sprof_view_resolve(&code.view, sprof_blockmap_catalog(map));
  sprof_foreach (statement, &code.statements) {
    const struct sprof_symbol *symbol = code.view.contexts.items[statement->context].symbol;
    sprof_foreach (body, &bodies)
      if (symbol && body->real->id == symbol->id)
        sprof_push(&body->statements,
                   {sprof_statement_key(symbol, statement->line, statement->column, statement->on),
                    statement->on});
  }
}

static struct sprof_error *invent(bool mismatched, const char *section, const char *output) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file = {0};
  SPROF_TRY(sprof_file_init(&file, section));
  SPROF_AUTO_PROFILE struct sprof_profile *idle = sprof_profile_create();
  struct sprof_blockmap *map;
  SPROF_TRY(sprof_blockmap_read(sprof_cursor_over(file.data, file.size), idle->pool, &map));
  sprof_map_add_idle(map, idle);
  const struct sprof_unit *units;
  size_t unit_count = sprof_blockmap_units(map, &units);
  sprof_profile_program(profile, "invented", units, unit_count);

  sprof_foreach (function, &idle->functions) {
    const struct sprof_symbol *real = sprof_pool_symbol(profile->pool, (*function)->root->symbol);
    sprof_push(&bodies, ((struct body){.real = real}));
  }
  for (size_t record = 0; record < sprof_blockmap_record_count(map); record++)
    find_statements(map, record);
  sprof_blockmap_destroy(map);
  for (uint32_t number = 0; number < SPROF_NOTE_EXPERIMENT; number++)
    if (sprof_note_kind(number)->classes)
      sprof_push(&kinds, sprof_note_kind(number));
  sprof_foreach (body, &bodies)
    body->recorded = mismatched ? distort(body->real) : body->real;
  add_functions();

  // A profile without samples is an error.
  struct sprof_symbol filler = {.name = "filler", .keys = SPROF_KEYS_GCC};
  struct sprof_function *function =
      sprof_profile_function(profile, sprof_pool_symbol(profile->pool, &filler));
  function->sources = profile->functions.items[0]->sources;
  function->root->total = sprof_instance_record(function->root, (struct sprof_key){0})->count = 1;
  return sprof_profile_write(profile, SPROF_FORMAT_TEXT, output);
}

int main(int argc, char **argv) {
  if (argc != 5) {
    fputs("usage: invent hot|random|mismatched SEED SECTION_FILE TEXT_PROFILE\n", stderr);
    return 2;
  }
  seed = sprof_hash(argv[2], strlen(argv[2]), 0);
  profile = sprof_profile_create();
  if (!strcmp(argv[1], "hot"))
    choose_hot_character();
  else
    choose_any_character();
  return !CHECK_OK(invent(!strcmp(argv[1], "mismatched"), argv[3], argv[4]));
}
