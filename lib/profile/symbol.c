#include "symbol.h"

#include <ctype.h>
#include <inttypes.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "support/table.h"

struct sprof_pool {
  struct sprof_table *strings, *symbols;
  struct sprof_buffer scratch;
};

struct sprof_pool *sprof_pool_create(void) {
  struct sprof_pool *pool = SPROF_NEW(struct sprof_pool, 1);
  pool->strings = sprof_table_create(0);
  pool->symbols = sprof_table_create(sizeof(struct sprof_symbol));
  return pool;
}

void sprof_pool_destroy(struct sprof_pool *pool) {
  if (!pool)
    return;
  for (size_t i = 0; i < sprof_table_count(pool->symbols); i++) {
    const struct sprof_symbol *symbol = sprof_table_value(pool->symbols, i);
    struct sprof_shape *shape = (struct sprof_shape *)symbol->shape;
    if (shape)
      sprof_shape_deinit(shape);
    free(shape);
  }
  sprof_table_destroy(pool->symbols);
  sprof_table_destroy(pool->strings);
  free(pool->scratch.items);
  free(pool);
}

const char *sprof_pool_string(struct sprof_pool *pool, const char *text, size_t length) {
  return sprof_table_key(pool->strings, sprof_table_get(pool->strings, text, length, NULL));
}

// A symbol's key in the pool is its encoding, and its strings point into that key.
const struct sprof_symbol *sprof_pool_symbol(struct sprof_pool *pool,
                                             const struct sprof_symbol *symbol) {
  struct sprof_buffer *key = &pool->scratch;
  key->count = 0;
  sprof_write_string(key, symbol->name);
  sprof_write_string(key, symbol->owner ? symbol->owner : "");
  sprof_write_uleb(key, 2 * symbol->keys + symbol->name_is_md5);
  if (symbol->shape)
    sprof_shape_write(symbol->shape, key);
  size_t identity_size = key->count;
  sprof_write_string(key, symbol->path ? symbol->path : "");
  sprof_write_uleb(key, symbol->line);
  size_t conditions_start = key->count;
  if (symbol->shape)
    sprof_conditions_write(symbol->shape, key);

  bool added;
  struct sprof_symbol *copy = sprof_table_get(pool->symbols, key->items, key->count, &added);
  if (!added)
    return copy;
  struct sprof_cursor in = sprof_cursor_over(sprof_table_key(pool->symbols, copy), key->count);
  *copy = *symbol;
  copy->name = sprof_read_string(&in);
  copy->owner = sprof_read_string(&in);
  copy->path = (const char *)in.start + identity_size;
  copy->id = sprof_hash(in.start, identity_size, 0);
  copy->number = sprof_table_index(copy);
  copy->graph_hash = copy->conditions_hash = 0;
  if (symbol->shape) {
    struct sprof_shape *shape = SPROF_NEW(struct sprof_shape, 1);
    sprof_read_uleb(&in);
    sprof_shape_read(&in, shape);
    size_t size = key->count - conditions_start;
    in = sprof_cursor_over(key->items + conditions_start, size);
    copy->conditions_hash = size ? sprof_hash(in.start, size, 0) | 1 : 0;
    sprof_conditions_read(&in, shape);
    copy->shape = shape;
    copy->graph_hash = sprof_shape_graph_hash(shape);
  }
  return copy;
}

size_t sprof_pool_symbol_count(const struct sprof_pool *pool) {
  return sprof_table_count(pool->symbols);
}

const struct sprof_symbol *sprof_pool_target(struct sprof_pool *pool,
                                             const struct sprof_symbol *symbol) {
  return sprof_pool_symbol(pool, &(struct sprof_symbol){.name = symbol->name,
                                                        .path = symbol->path,
                                                        .owner = symbol->owner,
                                                        .name_is_md5 = symbol->name_is_md5});
}

int sprof_symbol_compare(const struct sprof_symbol *a, const struct sprof_symbol *b) {
  if (a == b)
    return 0;
  int order = strcmp(a->name, b->name);
  order = order ? order : strcmp(a->path, b->path);
  order = order ? order : strcmp(a->owner, b->owner);
  order = order ? order : SPROF_ORDER(a->line, b->line);
  order = order ? order : SPROF_ORDER(a->id, b->id);
  return order ? order : SPROF_ORDER(a->conditions_hash, b->conditions_hash);
}

bool sprof_symbol_same_code(const struct sprof_symbol *a, const struct sprof_symbol *b) {
  if (a->graph_hash != b->graph_hash)
    return false;
  if (!a->conditions_hash || !b->conditions_hash || a->conditions_hash == b->conditions_hash)
    return true;
  bool same = a->shape->blocks.count == b->shape->blocks.count;
  for (size_t i = 0; same && i < a->shape->blocks.count; i++)
    same = sprof_conditions_agree(a->shape->blocks.items[i].condition,
                                  b->shape->blocks.items[i].condition);
  return same;
}

// Where the last dot-separated piece of name[0, length) begins, dot included; 0 if there is none.
static size_t last_piece(const char *name, size_t length) {
  const char *dot = memrchr(name, '.', length);
  return dot ? (size_t)(dot - name) : 0;
}

static bool marks_copy(const char *piece, size_t length) {
  static const char *const marks[] = {".part",     ".isra", ".constprop", ".cold",
                                      ".lto_priv", ".llvm", ".__uniq",    ".localalias"};
  for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
    if (strlen(marks[i]) == length && !memcmp(marks[i], piece, length))
      return true;
  return false;
}

size_t sprof_name_stem(const char *name) {
  size_t stem = strlen(name);
  for (;;) {
    size_t end = stem, start = last_piece(name, end);
    if (start && isdigit((unsigned char)name[start + 1])) {
      end = start;
      start = last_piece(name, end);
    }
    if (!start || !marks_copy(name + start, end - start))
      return stem;
    stem = start;
  }
}

// From libiberty, which does not install this function's header.
void *md5_buffer(const char *buffer, size_t length, void *digest);

char *sprof_name_md5(const char *name, size_t length) {
  uint64_t digest[2];
  md5_buffer(name, length, digest);
  return sprof_asprintf("%" PRIu64, digest[0]);
}
