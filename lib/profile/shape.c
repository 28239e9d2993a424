#include "shape.h"

#include <stdlib.h>

void sprof_shape_deinit(struct sprof_shape *shape) {
  free(shape->blocks.items);
  free(shape->edges.items);
  free(shape->calls.items);
  free(shape->lines.items);
  free(shape->uses.items);
}

struct place {
  struct sprof_key *key;
  size_t rank;
};

static int by_line(const void *left, const void *right) {
  const struct place *a = left, *b = right;
  int order = SPROF_ORDER(a->key->line, b->key->line);
  return order ? order : SPROF_ORDER(a->rank, b->rank);
}

void sprof_shape_number(struct sprof_shape *shape) {
  SPROF_AUTO SPROF_VECTOR(struct place) places = {0};
  sprof_reserve(&places, shape->blocks.count + shape->calls.count);
  sprof_foreach (block, &shape->blocks)
    sprof_push(&places, {&block->key, places.count});
  sprof_foreach (call, &shape->calls)
    sprof_push(&places, {&call->key, places.count});
  sprof_sort(&places, by_line);
  const struct sprof_key *previous = NULL;
  sprof_foreach (place, &places) {
    bool same_line = previous && previous->line == place->key->line;
    place->key->discriminator = same_line ? previous->discriminator + 1 : 0;
    previous = place->key;
  }
}

int sprof_site_compare(const struct sprof_shape_call *a, const struct sprof_shape_call *b) {
  if (a->key.line != b->key.line)
    return SPROF_ORDER(a->key.line, b->key.line);
  return a->key.column != b->key.column ? SPROF_ORDER(a->key.column, b->key.column)
                                        : strcmp(a->callee, b->callee);
}

static int by_site(const void *left, const void *right) {
  const struct sprof_shape_call *const *a = left, *const *b = right;
  int order = sprof_site_compare(*a, *b);
  return order ? order : SPROF_ORDER(*a, *b);
}

struct sprof_shape_calls sprof_shape_calls_by_site(const struct sprof_shape *shape) {
  struct sprof_shape_calls calls = {0};
  sprof_foreach (call, &shape->calls)
    sprof_push(&calls, call);
  sprof_sort(&calls, by_site);
  return calls;
}

uint64_t sprof_shape_graph_hash(const struct sprof_shape *shape) {
  SPROF_AUTO struct sprof_buffer text = {0};
  sprof_write_uleb(&text, shape->blocks.count);
  sprof_foreach (block, &shape->blocks)
    sprof_write_fixed(&text, block->exact_hash, 4);
  sprof_write_uleb(&text, shape->edges.count);
  sprof_foreach (edge, &shape->edges) {
    sprof_write_uleb(&text, edge->from);
    sprof_write_uleb(&text, (uint64_t)edge->to * SPROF_EDGE_KINDS + edge->kind);
  }
  sprof_foreach (call, &shape->calls) {
    sprof_write_uleb(&text, call->block);
    sprof_write_string(&text, call->callee);
  }
  return sprof_hash(text.items, text.count, 0) | 1;
}

// Lines and blocks are stored as steps from the previous item of their list.
struct position {
  int32_t line;
  uint32_t block;
};

static void write_line(struct sprof_buffer *out, struct position *last, int32_t line) {
  sprof_write_signed(out, (int64_t)line - last->line);
  last->line = line;
}

static void write_block(struct sprof_buffer *out, struct position *last, uint32_t block) {
  sprof_write_uleb(out, block - last->block);
  last->block = block;
}

static void write_key(struct sprof_buffer *out, struct position *last, struct sprof_key key) {
  write_line(out, last, key.line);
  sprof_write_uleb(out, key.discriminator);
  sprof_write_uleb(out, key.column);
}

static struct position write_list(struct sprof_buffer *out, size_t count) {
  sprof_write_uleb(out, count);
  return (struct position){0};
}

void sprof_shape_write(const struct sprof_shape *shape, struct sprof_buffer *out) {
  struct position last = write_list(out, shape->blocks.count);
  sprof_foreach (block, &shape->blocks) {
    write_key(out, &last, block->key);
    sprof_write_fixed(out, block->exact_hash, 4);
    sprof_write_fixed(out, block->loose_hash, 4);
  }
  last = write_list(out, shape->edges.count);
  sprof_foreach (edge, &shape->edges) {
    write_block(out, &last, edge->from);
    sprof_write_signed(out, (int64_t)edge->to - edge->from);
    sprof_write_uleb(out, edge->kind);
  }
  last = write_list(out, shape->calls.count);
  sprof_foreach (call, &shape->calls) {
    write_block(out, &last, call->block);
    write_key(out, &last, call->key);
    sprof_write_string(out, call->callee);
  }
  last = write_list(out, shape->lines.count);
  sprof_foreach (line, &shape->lines) {
    write_block(out, &last, line->block);
    write_line(out, &last, line->line);
    sprof_write_uleb(out, line->column);
  }
  last = write_list(out, shape->uses.count);
  sprof_foreach (use, &shape->uses) {
    write_block(out, &last, use->block);
    sprof_write_string(out, use->variable);
  }
}

static int32_t read_line(struct sprof_cursor *in, struct position *last) {
  if (__builtin_add_overflow(last->line, sprof_read_signed(in), &last->line))
    sprof_cursor_fail(in, "a line out of range");
  return last->line;
}

static uint32_t read_block(struct sprof_cursor *in, struct position *last,
                           const struct sprof_shape *shape) {
  return last->block += (uint32_t)sprof_read_index(in, shape->blocks.count - last->block);
}

static struct sprof_key read_key(struct sprof_cursor *in, struct position *last) {
  struct sprof_key key = {.line = read_line(in, last)};
  key.discriminator = sprof_read_u32(in);
  key.column = sprof_read_u32(in);
  return key;
}

static size_t read_list(struct sprof_cursor *in, struct position *last) {
  *last = (struct position){0};
  return sprof_read_count(in, 2);
}

void sprof_shape_read(struct sprof_cursor *in, struct sprof_shape *ret) {
  *ret = (struct sprof_shape){0};
  struct position last;
  for (size_t n = read_list(in, &last); n && !in->failure; n--) {
    struct sprof_shape_block block = {.key = read_key(in, &last)};
    block.exact_hash = (uint32_t)sprof_read_fixed(in, 4);
    block.loose_hash = (uint32_t)sprof_read_fixed(in, 4);
    sprof_push(&ret->blocks, block);
  }
  if (!ret->blocks.count)
    sprof_cursor_fail(in, "a function without blocks");
  for (size_t n = read_list(in, &last); n && !in->failure; n--) {
    struct sprof_shape_edge edge = {.from = read_block(in, &last, ret)};
    if (__builtin_add_overflow(edge.from, sprof_read_signed(in), &edge.to) || !edge.to ||
        edge.to >= ret->blocks.count)
      sprof_cursor_fail(in, "an edge to no block");
    edge.kind = (enum sprof_edge_kind)sprof_read_index(in, SPROF_EDGE_KINDS);
    sprof_push(&ret->edges, edge);
  }
  for (size_t n = read_list(in, &last); n && !in->failure; n--) {
    struct sprof_shape_call call = {.block = read_block(in, &last, ret)};
    call.key = read_key(in, &last);
    call.callee = sprof_read_string(in);
    sprof_push(&ret->calls, call);
  }
  for (size_t n = read_list(in, &last); n && !in->failure; n--) {
    struct sprof_shape_line line = {.block = read_block(in, &last, ret)};
    line.line = read_line(in, &last);
    line.column = sprof_read_u32(in);
    sprof_push(&ret->lines, line);
  }
  for (size_t n = read_list(in, &last); n && !in->failure; n--) {
    struct sprof_shape_use use = {.block = read_block(in, &last, ret)};
    use.variable = sprof_read_string(in);
    sprof_push(&ret->uses, use);
  }
}

enum { HAS_TEST = 1, HAS_CASES = 2, CONDITION_BITS = 2 };

void sprof_conditions_write(const struct sprof_shape *shape, struct sprof_buffer *out) {
  uint64_t skipped = 0;
  sprof_foreach (block, &shape->blocks) {
    struct sprof_condition condition = block->condition;
    if (sprof_condition_is_empty(condition)) {
      skipped++;
      continue;
    }
    bool has_test = condition.by_role || condition.by_name;
    sprof_write_uleb(out, skipped << CONDITION_BITS | (has_test ? HAS_TEST : 0) |
                              (condition.cases ? HAS_CASES : 0));
    if (has_test)
      sprof_write_fixed(out, (uint64_t)condition.by_name << 32 | condition.by_role, 8);
    if (condition.cases)
      sprof_write_fixed(out, condition.cases, 4);
    skipped = 0;
  }
}

void sprof_conditions_read(struct sprof_cursor *in, struct sprof_shape *shape) {
  for (size_t block = 0; !in->failure && sprof_cursor_left(in); block++) {
    size_t head = sprof_read_index(in, (shape->blocks.count - block) << CONDITION_BITS);
    if (in->failure)
      return;
    struct sprof_condition *condition =
        &shape->blocks.items[block += head >> CONDITION_BITS].condition;
    if (head & HAS_TEST) {
      condition->by_role = (uint32_t)sprof_read_fixed(in, 4);
      condition->by_name = (uint32_t)sprof_read_fixed(in, 4);
    }
    if (head & HAS_CASES)
      condition->cases = (uint32_t)sprof_read_fixed(in, 4);
  }
}
