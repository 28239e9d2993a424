#include "describe.h"

#include "flow/infer.h"

json_t *sprof_describe_symbol(const struct sprof_symbol *symbol) {
  return json_pack("{so so so}", "name", sprof_json_text(sprof_display_name, symbol->name), "file",
                   sprof_json_text(sprof_printable, symbol->path), "line",
                   json_count(symbol->line));
}

json_t *sprof_describe_shape(const struct sprof_shape *shape,
                             const struct sprof_shape_line *lines) {
  static const char *const kinds[SPROF_EDGE_KINDS] = {"", "true", "false", "throw"};
  json_t *blocks = json_array(), *columns = json_array(), *edges = json_array();
  for (size_t block = 0, i = 0; block < shape->blocks.count; block++) {
    bool has_code = i < shape->lines.count && lines[i].block == block;
    json_t *own = json_pack("[i]", has_code ? lines[i].line : shape->blocks.items[block].key.line);
    json_array_append_new(columns, json_count(has_code ? lines[i].column : 0));
    for (; i < shape->lines.count && lines[i].block == block; i++)
      json_array_append_new(own, json_integer(lines[i].line));
    json_array_append_new(blocks, own);
  }
  sprof_foreach (edge, &shape->edges)
    json_array_append_new(
        edges, json_pack("[oos]", json_count(edge->from), json_count(edge->to), kinds[edge->kind]));
  return json_pack("{so so so}", "blocks", blocks, "columns", columns, "edges", edges);
}

static json_t *describe_call(struct sprof_key site, const struct sprof_symbol *callee,
                             uint64_t count, bool inlined) {
  return json_pack("{si so so sb}", "offset", site.line, "callee", sprof_describe_symbol(callee),
                   "count", json_count(count), "inlined", inlined);
}

static json_t *describe_calls(const struct sprof_instance *instance) {
  json_t *calls = json_array();
  sprof_foreach (record, &instance->records)
    sprof_foreach (target, &record->targets)
      if (target->count)
        json_array_append_new(calls,
                              describe_call(record->key, target->callee, target->count, false));
  sprof_foreach (child, &instance->children)
    if (sprof_instance_entries(*child))
      json_array_append_new(calls, describe_call((*child)->site, (*child)->symbol,
                                                 sprof_inlined_calls(*child), true));
  if (instance->symbol->shape)
    sprof_foreach (call, &instance->symbol->shape->calls) {
      const struct sprof_symbol callee = {.name = call->callee, .path = ""};
      uint64_t count = sprof_unrecorded_calls(instance, call);
      if (count)
        json_array_append_new(calls, describe_call(call->key, &callee, count, false));
    }
  return calls;
}

static json_t *describe_flow(const struct sprof_instance *instance) {
  SPROF_CLEANUP(sprof_flow_deinit) struct sprof_flow flow = sprof_instance_flow(instance);
  json_t *blocks = json_array(), *edges = json_array();
  sprof_foreach (block, &flow.blocks)
    json_array_append_new(blocks, json_count(block->count));
  sprof_foreach (edge, &flow.edges)
    json_array_append_new(edges, json_count(edge->count));
  return json_pack("{so so so}", "blocks", blocks, "edges", edges, "entries",
                   json_count(flow.blocks.count ? flow.blocks.items[0].count : 0));
}

static json_t *describe_lines(const struct sprof_instance *instance) {
  json_t *lines = json_array();
  sprof_foreach (record, &instance->records)
    json_array_append_new(lines, json_pack("[io]", record->key.line, json_count(record->count)));
  return json_pack("{so so}", "lines", lines, "entries",
                   json_count(sprof_instance_entries(instance)));
}

json_t *sprof_describe_counts(const struct sprof_instance *instance) {
  json_t *counts = instance->symbol->shape ? describe_flow(instance) : describe_lines(instance);
  json_object_set_new(counts, "calls", describe_calls(instance));
  json_object_set_new(counts, "samples", json_count(sprof_instance_samples(instance)));
  return counts;
}
