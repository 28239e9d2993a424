#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "chunk.h"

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

// `extra` bytes of other directives will follow the payload.
static void print_chunk(struct sprof_buffer *out, unsigned kind, const struct sprof_buffer *payload,
                        size_t extra) {
  SPROF_AUTO struct sprof_buffer chunk = {0};
  sprof_write_fixed(&chunk, CHUNK_MAGIC, 2);
  sprof_write_fixed(&chunk, CHUNK_VERSION, 1);
  sprof_write_fixed(&chunk, kind, 1);
  sprof_write_fixed(&chunk, 8 + payload->count + extra, 4);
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
  print_chunk(out, CHUNK_UNIT, &payload, 0);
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
  print_chunk(out, CHUNK_REMARKS, &payload, 0);
}

static long steps_of(double factor) {
  return lround(fmin(fmax(STEPS_PER_DOUBLING * log2(factor), -MAX_STEPS), MAX_STEPS));
}

static void write_graph(struct sprof_buffer *out, const struct sprof_flow *flow) {
  sprof_write_uleb(out, flow->blocks.count);
  sprof_foreach (block, &flow->blocks)
    sprof_write_uleb(out, 2 * sprof_flow_block_votes(block) + block->may_leave);
  sprof_write_uleb(out, flow->edges.count);
  sprof_foreach (edge, &flow->edges) {
    sprof_write_uleb(out, edge->from);
    sprof_write_uleb(out, edge->to);
    sprof_write_uleb(out,
                     edge->unlikely ? PRIOR_UNLIKELY : (uint64_t)-steps_of(fmin(edge->prior, 1)));
  }
}

static void write_view(struct sprof_buffer *out, const struct sprof_view *view) {
  sprof_write_uleb(out, view->contexts.count);
  sprof_foreach (context, &view->contexts) {
    sprof_write_fixed(out, context->body, 8);
    sprof_write_uleb(out, context->parent + 1);
    sprof_write_uleb(out, context->line);
    sprof_write_uleb(out, context->column);
    sprof_write_uleb(out, context->early);
  }
  write_graph(out, &view->flow);
  sprof_write_uleb(out, view->probes.count);
  uint32_t node = 0;
  sprof_foreach (probe, &view->probes) {
    sprof_write_uleb(out, probe->node - node);
    sprof_write_uleb(out, probe->context);
    sprof_write_uleb(out, probe->block);
    node = probe->node;
  }
  sprof_write_uleb(out, view->calls.count);
  sprof_foreach (call, &view->calls) {
    sprof_write_uleb(out, call->place);
    sprof_write_uleb(out, call->context);
    sprof_write_uleb(out, call->line);
    sprof_write_uleb(out, call->column);
  }
}

void sprof_blockmap_write_code(const struct sprof_blockmap_code *code, unsigned address_size,
                               const char *label_prefix, uint32_t first_label,
                               struct sprof_buffer *out) {
  SPROF_AUTO struct sprof_buffer payload = {0};
  size_t extra = 0;
  sprof_write_uleb(&payload, address_size);
  sprof_write_uleb(&payload, code->fragments.count);
  sprof_foreach (labels, &code->fragments) {
    sprof_write_uleb(&payload, *labels - 1);
    extra += address_size + (size_t)4 * (*labels - 1);
  }
  write_view(&payload, &code->view);
  sprof_write_uleb(&payload, code->copies.count);
  sprof_foreach (copy, &code->copies) {
    sprof_write_uleb(&payload, copy->node);
    sprof_write_uleb(&payload, copy->label);
    sprof_write_uleb(&payload, copy->kind);
    sprof_write_signed(&payload, steps_of(copy->weight));
  }
  sprof_foreach (statement, &code->statements) {
    sprof_write_uleb(&payload, statement->label);
    sprof_write_uleb(&payload, statement->context);
    sprof_write_uleb(&payload, statement->line);
    sprof_write_uleb(&payload, statement->column);
    sprof_write_uleb(&payload, statement->on);
  }
  print_chunk(out, CHUNK_CODE, &payload, extra);

  sprof_foreach (labels, &code->fragments) {
    print(out, "\t.%ubyte %s%u\n", address_size, label_prefix, first_label);
    for (uint32_t i = 1; i < *labels; i++)
      print(out, "\t.4byte %s%u-%s%u\n", label_prefix, first_label + i, label_prefix, first_label);
    first_label += *labels;
  }
}
