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

void sprof_blockmap_read_code(struct sprof_cursor *in, struct sprof_blockmap_code *code) {
  size_t label_count = code->addresses.count;
  read_view(in, label_count, &code->view);
  for (size_t n = sprof_read_count(in, 4); n; n--) {
    struct sprof_blockmap_copy copy = {.node = read_number(in, code->view.flow.blocks.count)};
    copy.label = read_number(in, label_count);
    copy.kind = (enum sprof_copy_kind)read_number(in, SPROF_COPY_KINDS);
    copy.weight = exp2(fmin((double)sprof_read_signed(in), MAX_STEPS) / STEPS_PER_DOUBLING);
    sprof_push(&code->copies, copy);
  }
  while (!in->failure && sprof_cursor_left(in)) {
    struct sprof_blockmap_statement statement = {.label = read_number(in, label_count)};
    statement.context = read_number(in, code->view.contexts.count);
    statement.line = read_number(in, UINT32_MAX);
    statement.column = read_number(in, UINT32_MAX);
    statement.on = (enum sprof_statement_class)read_number(in, SPROF_STATEMENT_CLASSES);
    if (!(SPROF_ON_KEYED & 1U << statement.on))
      sprof_cursor_fail(in, "a statement without a key of its own");
    sprof_push(&code->statements, statement);
  }
}
