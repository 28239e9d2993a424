// Decodes the record of one function's code, which is done only for those that ran.
#include <math.h>
#include <stdlib.h>

#include "chunk.h"

void sprof_blockmap_code_deinit(struct sprof_blockmap_code *code) {
  sprof_view_deinit(&code->view);
  free(code->copies.items);
  free(code->fragments.items);
  free(code->statements.items);
  free(code->addresses.items);
}

static uint32_t read_number(struct sprof_cursor *in, size_t limit) {
  return (uint32_t)sprof_read_index(in, limit < UINT32_MAX ? limit : UINT32_MAX);
}

struct reader {
  struct sprof_cursor *in;
  bool has_steps; // version 1 has the numbers themselves
  struct sprof_blockmap_code *code;
};

static uint32_t read_step(struct reader reader, uint32_t from, size_t limit) {
  if (!reader.has_steps)
    return read_number(reader.in, limit);
  uint64_t to = from + (uint64_t)sprof_read_signed(reader.in);
  if (to >= limit)
    sprof_cursor_fail(reader.in, "a number out of range");
  return reader.in->failure ? 0 : (uint32_t)to;
}

static void read_graph(struct reader reader) {
  struct sprof_cursor *in = reader.in;
  struct sprof_flow *flow = &reader.code->view.flow;
  for (size_t n = sprof_read_count(in, 1); n; n--) {
    uint32_t flags = read_number(in, 2 * SPROF_MOST_VOTES + 2);
    struct sprof_flow_block node = sprof_flow_block_with_votes(0, flags / 2);
    node.may_leave = flags % 2;
    sprof_push(&flow->blocks, node);
  }
  if (!flow->blocks.count)
    sprof_cursor_fail(in, "no entry");
  struct sprof_flow_edge edge = {0};
  for (size_t n = sprof_read_count(in, 3); n; n--) {
    edge.from = read_step(reader, edge.from, flow->blocks.count);
    edge.to = read_step(reader, edge.from, flow->blocks.count);
    uint32_t prior = read_number(in, PRIOR_UNLIKELY + 1);
    edge.prior = exp2(-(double)prior / STEPS_PER_DOUBLING);
    edge.unlikely = prior == PRIOR_UNLIKELY;
    if (!edge.to)
      sprof_cursor_fail(in, "an edge to the entry");
    sprof_push(&flow->edges, edge);
  }
}

static void read_contexts(struct reader reader) {
  struct sprof_cursor *in = reader.in;
  struct sprof_view *view = &reader.code->view;
  for (size_t n = sprof_read_count(in, 12); n; n--) {
    struct sprof_context context = {.body = sprof_read_fixed(in, 8)};
    context.parent =
        read_step(reader, (uint32_t)view->contexts.count, view->contexts.count + 1) - 1;
    context.line = read_number(in, UINT32_MAX);
    context.column = read_number(in, UINT32_MAX);
    context.early = sprof_read_uleb(in) != 0;
    sprof_push(&view->contexts, context);
  }
}

static void read_probes(struct reader reader) {
  struct sprof_view *view = &reader.code->view;
  struct sprof_probe probe = {0};
  for (size_t n = sprof_read_count(reader.in, 3); n; n--) {
    probe.node += read_number(reader.in, view->flow.blocks.count - probe.node);
    uint32_t context = read_step(reader, probe.context, view->contexts.count);
    probe.block = read_step(reader, context == probe.context ? probe.block : 0, UINT32_MAX);
    probe.context = context;
    sprof_push(&view->probes, probe);
  }
}

// Moves `at` on from the previous position.
static void read_position(struct reader reader, struct sprof_blockmap_statement *at) {
  at->label = read_step(reader, at->label, reader.code->addresses.count);
  at->context = read_step(reader, at->context, reader.code->view.contexts.count);
  at->line = read_step(reader, at->line, UINT32_MAX);
  at->column = read_number(reader.in, UINT32_MAX);
}

static void read_labelled(struct reader reader) {
  struct sprof_cursor *in = reader.in;
  struct sprof_blockmap_code *code = reader.code;
  struct sprof_blockmap_statement at = {0};
  for (size_t n = sprof_read_count(in, 4); n; n--) {
    read_position(reader, &at);
    sprof_push(&code->view.calls, {at.label, at.context, at.line, at.column, .callee = ""});
  }
  struct sprof_blockmap_copy copy = {0};
  for (size_t n = sprof_read_count(in, 4); n; n--) {
    copy.node = read_step(reader, copy.node, code->view.flow.blocks.count);
    copy.label = read_step(reader, copy.label, code->addresses.count);
    copy.kind = (enum sprof_copy_kind)read_number(in, SPROF_COPY_KINDS);
    copy.weight = exp2(fmin((double)sprof_read_signed(in), MAX_STEPS) / STEPS_PER_DOUBLING);
    sprof_push(&code->copies, copy);
  }
  at = (struct sprof_blockmap_statement){0};
  while (!in->failure && sprof_cursor_left(in)) {
    read_position(reader, &at);
    at.on = (enum sprof_statement_class)read_number(in, SPROF_STATEMENT_CLASSES);
    if (!(SPROF_ON_KEYED & 1U << at.on))
      sprof_cursor_fail(in, "a statement without a key of its own");
    sprof_push(&code->statements, at);
  }
}

void sprof_blockmap_read_code(struct sprof_cursor *in, unsigned version,
                              struct sprof_blockmap_code *code) {
  struct reader reader = {in, version > 1, code};
  read_contexts(reader);
  read_graph(reader);
  read_probes(reader);
  read_labelled(reader);
}
