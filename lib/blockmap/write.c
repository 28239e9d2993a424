#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "chunk.h"
#include "support/packing.h"

enum { PACKING_LEVEL = 5 };

SPROF_PRINTF(2) static void print(struct sprof_buffer *out, const char *format, ...) {
  enum { MAX_LINE = 256 };
  sprof_reserve(out, out->count + MAX_LINE);
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf((char *)out->items + out->count, MAX_LINE, format, arguments);
  va_end(arguments);
  out->count += length > 0 && length < MAX_LINE ? (size_t)length : 0;
}

// Names come from users, so only what is harmless in every assembler's strings goes unescaped.
static void print_bytes(struct sprof_buffer *out, const struct sprof_buffer *bytes) {
  enum { BYTES_PER_LINE = 1024 };
  for (size_t i = 0; i < bytes->count;) {
    print(out, "\t.ascii \"");
    sprof_reserve(out, out->count + (size_t)4 * BYTES_PER_LINE);
    uint8_t *at = out->items + out->count;
    for (size_t end = i + BYTES_PER_LINE; i < end && i < bytes->count; i++) {
      uint8_t byte = bytes->items[i];
      if (byte == '_' || (uint8_t)((byte | 0x20) - 'a') < 26 || (uint8_t)(byte - '0') < 10) {
        *at++ = byte;
        continue;
      }
      *at++ = '\\';
      for (int shift = 6; shift >= 0; shift -= 3)
        *at++ = '0' + (byte >> shift & 7);
    }
    out->count = (size_t)(at - out->items);
    print(out, "\"\n");
  }
}

// `end` names the label that will follow the chunk's further directives, if it has any.
static void print_chunk(struct sprof_buffer *out, unsigned kind, const struct sprof_buffer *plain,
                        const char *end) {
  SPROF_AUTO struct sprof_buffer packed = {0};
  sprof_pack(plain, PACKING_LEVEL, &packed);
  const struct sprof_buffer *payload = packed.count < plain->count ? &packed : plain;
  SPROF_AUTO struct sprof_buffer chunk = {0};
  sprof_write_fixed(&chunk, CHUNK_MAGIC, 2);
  sprof_write_fixed(&chunk, CHUNK_VERSION, 1);
  sprof_write_fixed(&chunk, kind | (payload == plain ? 0 : CHUNK_PACKED), 1);
  if (end) {
    print_bytes(out, &chunk);
    print(out, "\t.4byte %s-.-4\n", end);
    chunk.count = 0;
  } else {
    sprof_write_fixed(&chunk, 8 + payload->count, 4);
  }
  sprof_write_fixed(&chunk, payload->count, 4);
  sprof_write_fixed(&chunk, sprof_hash(payload->items, payload->count, 0), 4);
  sprof_write_bytes(&chunk, payload->items, payload->count);
  print_bytes(out, &chunk);
}

static void write_body(struct sprof_buffer *out, const struct sprof_blockmap_body *body) {
  const struct sprof_symbol *symbol = body->symbol;
  SPROF_AUTO struct sprof_buffer data = {0};
  sprof_write_string(&data, symbol->name);
  sprof_write_string(&data, symbol->path);
  sprof_write_string(&data, symbol->owner);
  sprof_write_uleb(&data, symbol->line);
  sprof_shape_write(symbol->shape, &data);
  sprof_conditions_write(symbol->shape, &data);
  sprof_write_fixed(out, sprof_blockmap_body_id(body), 8);
  sprof_write_uleb(out, body->split);
  sprof_write_uleb(out, data.count);
  sprof_write_bytes(out, data.items, data.count);
}

void sprof_blockmap_write_unit(const struct sprof_blockmap_unit *unit, struct sprof_buffer *out) {
  SPROF_AUTO struct sprof_buffer payload = {0};
  sprof_write_string(&payload, unit->unit.path);
  sprof_write_string(&payload, unit->unit.owner);
  sprof_write_fixed(&payload, unit->profile, 8);
  sprof_write_uleb(&payload, unit->outcomes.count);
  sprof_foreach (outcome, &unit->outcomes) {
    sprof_write_fixed(&payload, outcome->body, 8);
    sprof_write_uleb(&payload, outcome->status);
    sprof_write_uleb(&payload, outcome->samples_placed);
    sprof_write_uleb(&payload, outcome->records_placed);
  }
  sprof_write_uleb(&payload, unit->bodies.count);
  sprof_foreach (body, &unit->bodies)
    write_body(&payload, body);
  print_chunk(out, CHUNK_UNIT, &payload, NULL);
}

static int by_text(const void *left, const void *right) {
  const struct sprof_blockmap_remark *a = left, *b = right;
  int order = strcmp(a->text, b->text);
  order = order ? order : SPROF_ORDER(a->body, b->body);
  return order ? order : SPROF_ORDER(a->line, b->line);
}

void sprof_blockmap_write_remarks(struct sprof_blockmap_remarks *remarks,
                                  struct sprof_buffer *out) {
  SPROF_AUTO struct sprof_buffer payload = {0};
  sprof_sort_unique(remarks, by_text);
  const char *previous = "";
  sprof_foreach (remark, remarks) {
    sprof_write_fixed(&payload, remark->body, 8);
    sprof_write_uleb(&payload, 2 * (uint64_t)remark->line + remark->is_missed);
    sprof_write_string(&payload, strcmp(remark->text, previous) != 0 ? remark->text : "");
    previous = remark->text;
  }
  print_chunk(out, CHUNK_REMARKS, &payload, NULL);
}

static long steps_of(double factor) {
  return lround(fmin(fmax(STEPS_PER_DOUBLING * log2(factor), -MAX_STEPS), MAX_STEPS));
}

// Steps are small and repeat, so they compress far better than the numbers do.
static void write_step(struct sprof_buffer *out, uint32_t from, uint32_t to) {
  sprof_write_signed(out, (int64_t)to - from);
}

static void write_graph(struct sprof_buffer *out, const struct sprof_flow *flow) {
  sprof_write_uleb(out, flow->blocks.count);
  sprof_foreach (block, &flow->blocks)
    sprof_write_uleb(out, 2 * sprof_flow_block_votes(block) + block->may_leave);
  sprof_write_uleb(out, flow->edges.count);
  uint32_t from = 0;
  sprof_foreach (edge, &flow->edges) {
    write_step(out, from, edge->from);
    write_step(out, from = edge->from, edge->to);
    sprof_write_uleb(out,
                     edge->unlikely ? PRIOR_UNLIKELY : (uint64_t)-steps_of(fmin(edge->prior, 1)));
  }
}

static void write_contexts(struct sprof_buffer *out, const struct sprof_view *view) {
  sprof_write_uleb(out, view->contexts.count);
  sprof_foreach (context, &view->contexts) {
    sprof_write_fixed(out, context->body, 8);
    write_step(out, (uint32_t)(context - view->contexts.items), context->parent + 1);
    sprof_write_uleb(out, context->line);
    sprof_write_uleb(out, context->column);
    sprof_write_uleb(out, context->early);
  }
}

static void write_probes(struct sprof_buffer *out, const struct sprof_view *view) {
  sprof_write_uleb(out, view->probes.count);
  struct sprof_probe last = {0};
  sprof_foreach (probe, &view->probes) {
    sprof_write_uleb(out, probe->node - last.node);
    write_step(out, last.context, probe->context);
    write_step(out, probe->context == last.context ? last.block : 0, probe->block);
    last = *probe;
  }
}

static void write_position(struct sprof_buffer *out, struct sprof_blockmap_statement *last,
                           struct sprof_blockmap_statement next) {
  write_step(out, last->label, next.label);
  write_step(out, last->context, next.context);
  write_step(out, last->line, next.line);
  sprof_write_uleb(out, next.column);
  *last = next;
}

static void write_labelled(struct sprof_buffer *out, const struct sprof_blockmap_code *code) {
  struct sprof_blockmap_statement last = {0};
  sprof_write_uleb(out, code->view.calls.count);
  sprof_foreach (call, &code->view.calls)
    write_position(out, &last,
                   (struct sprof_blockmap_statement){call->place, call->context, call->line,
                                                     .column = call->column});
  struct sprof_blockmap_copy last_copy = {0};
  sprof_write_uleb(out, code->copies.count);
  sprof_foreach (copy, &code->copies) {
    write_step(out, last_copy.node, copy->node);
    write_step(out, last_copy.label, copy->label);
    sprof_write_uleb(out, copy->kind);
    sprof_write_signed(out, steps_of(copy->weight));
    last_copy = *copy;
  }
  last = (struct sprof_blockmap_statement){0};
  sprof_foreach (statement, &code->statements) {
    write_position(out, &last, *statement);
    sprof_write_uleb(out, statement->on);
  }
}

static void print_labels(struct sprof_blockmap_batch *batch, uint32_t first, uint32_t count) {
  const char *prefix = batch->label_prefix;
  print(&batch->label_directives, "\t.%ubyte %s%u\n", batch->address_size, prefix, first);
  for (uint32_t label = first + 1; label < first + count; label++)
    print(&batch->label_directives, "\t.%s %s%u-%s%u\n", batch->has_leb128 ? "uleb128" : "4byte",
          prefix, label, prefix, batch->has_leb128 ? label - 1 : first);
}

void sprof_blockmap_add_code(struct sprof_blockmap_batch *batch,
                             const struct sprof_blockmap_code *code, uint32_t first_label) {
  if (!batch->payload.count)
    batch->first_label = first_label;
  SPROF_AUTO struct sprof_buffer record = {0};
  sprof_write_uleb(&record, batch->address_size + (batch->has_leb128 ? HAS_LABEL_STEPS : 0));
  sprof_write_uleb(&record, code->fragments.count);
  sprof_foreach (labels, &code->fragments) {
    sprof_write_uleb(&record, *labels - 1);
    print_labels(batch, first_label, *labels);
    first_label += *labels;
  }
  write_contexts(&record, &code->view);
  write_graph(&record, &code->view.flow);
  write_probes(&record, &code->view);
  write_labelled(&record, code);
  sprof_write_uleb(&batch->payload, record.count);
  sprof_write_bytes(&batch->payload, record.items, record.count);
}

void sprof_blockmap_write_batch(struct sprof_blockmap_batch *batch, struct sprof_buffer *out) {
  SPROF_AUTO char *end = sprof_asprintf("%s%u_end", batch->label_prefix, batch->first_label);
  print_chunk(out, CHUNK_CODE, &batch->payload, end);
  sprof_write_bytes(out, batch->label_directives.items, batch->label_directives.count);
  print(out, "%s:\n", end);
  free(batch->payload.items);
  free(batch->label_directives.items);
  batch->payload = batch->label_directives = (struct sprof_buffer){0};
}
