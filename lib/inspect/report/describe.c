#include "describe.h"

#include "flow/infer.h"

json_t *sprof_describe_symbol(const struct sprof_symbol *symbol) {
  return json_pack("{so so so}", "name", sprof_json_text(sprof_display_name, symbol->name), "file",
                   sprof_json_text(sprof_printable, symbol->path), "line",
                   json_count(symbol->line));
}

json_t *sprof_describe_shape(const struct sprof_shape *shape) {
  static const char *const kinds[SPROF_EDGE_KINDS] = {"", "true", "false", "throw"};
  json_t *blocks = json_array(), *edges = json_array();
  sprof_foreach (block, &shape->blocks)
    json_array_append_new(blocks, json_pack("[i]", block->key.line));
  sprof_foreach (line, &shape->lines)
    json_array_append_new(json_array_get(blocks, line->block), json_integer(line->line));
  sprof_foreach (edge, &shape->edges)
    json_array_append_new(
        edges, json_pack("[oos]", json_count(edge->from), json_count(edge->to), kinds[edge->kind]));
  return json_pack("{so so}", "blocks", blocks, "edges", edges);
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
    if ((*child)->total)
      json_array_append_new(calls, describe_call((*child)->site, (*child)->symbol,
                                                 sprof_instance_entries(*child), true));
  return calls;
}

static json_t *describe_flow(const struct sprof_instance *instance) {
  SPROF_CLEANUP(sprof_flow_deinit) struct sprof_flow flow = sprof_instance_flow(instance);
  json_t *blocks = json_array(), *edges = json_array();
  sprof_foreach (block, &flow.blocks)
    json_array_append_new(blocks, json_count(block->count));
  sprof_foreach (edge, &flow.edges)
    json_array_append_new(edges, json_count(edge->count));
  return json_pack("{so so}", "blocks", blocks, "edges", edges);
}

static json_t *describe_lines(const struct sprof_instance *instance) {
  json_t *lines = json_array();
  sprof_foreach (record, &instance->records)
    json_array_append_new(lines, json_pack("[io]", record->key.line, json_count(record->count)));
  return json_pack("{so}", "lines", lines);
}

json_t *sprof_describe_counts(const struct sprof_instance *instance) {
  json_t *counts = instance->symbol->shape ? describe_flow(instance) : describe_lines(instance);
  json_object_set_new(counts, "calls", describe_calls(instance));
  json_object_set_new(counts, "samples", json_count(sprof_instance_samples(instance)));
  json_object_set_new(counts, "entries", json_count(sprof_instance_entries(instance)));
  return counts;
}
