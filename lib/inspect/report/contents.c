// Chooses what a report shows.
#include <stdlib.h>

#include "describe.h"
#include "inspect/advice.h"
#include "inspect/diff.h"
#include "inspect/rank.h"
#include "sources.h"
#include "support/table.h"

// A page stays quick to open, whatever the size of the profile.
enum { MAX_ROWS = 2000, MAX_DETAILED = 10000, MAX_INSTANCES = 12, MAX_CALLERS = 4 };
enum { MAX_WITH_INSTANCES = 500 };

// An instance, and the chain of those that it was inlined into.
struct inline_chain {
  const struct sprof_instance *instance;
  const struct inline_chain *parent;
};

struct occurrence {
  const struct sprof_instance *instance;
  uint64_t samples;
  size_t number;
  json_t *callers;
};

struct detail {
  struct sprof_instance *sum; // of all instances, with their subtrees
  struct sprof_series series;
  SPROF_VECTOR(struct occurrence) occurrences;
};

struct contents {
  struct sprof_ranking ranking;
  struct detail *details; // by rank
  size_t detail_count;
  const struct sprof_decisions *decisions; // may be NULL
  // From a symbol, of the profile or of the ranking, to its detail or NULL.
  struct sprof_table *by_symbol;
  struct sources sources;
};

static size_t at_most(size_t count, size_t limit) {
  return count < limit ? count : limit;
}

static struct detail **slot_of(struct contents *contents, const struct sprof_symbol *symbol,
                               bool *added) {
  return sprof_table_get(contents->by_symbol, &symbol, sizeof(void *), added);
}

static struct detail *detail_of(struct contents *contents, const struct sprof_symbol *symbol) {
  bool added;
  struct detail **slot = slot_of(contents, symbol, &added);
  if (added)
    *slot = *slot_of(contents, sprof_pool_symbol(contents->ranking.flat->pool, symbol), NULL);
  return *slot;
}

// The innermost first.
static json_t *describe_callers(const struct inline_chain *chain) {
  json_t *callers = json_array();
  for (; chain->parent && json_array_size(callers) < MAX_CALLERS; chain = chain->parent) {
    json_t *caller = sprof_describe_symbol(chain->parent->instance->symbol);
    json_object_set_new(caller, "offset", json_integer(chain->instance->site.line));
    json_array_append_new(callers, caller);
  }
  return callers;
}

static void gather(struct contents *contents, const struct inline_chain *chain) {
  const struct sprof_instance *instance = chain->instance;
  struct detail *detail = detail_of(contents, instance->symbol);
  if (detail) {
    if (!detail->sum)
      detail->sum = sprof_instance_create(instance->symbol);
    sprof_series_add(&detail->series, detail->sum, instance, NULL);
    sprof_sources_want(&contents->sources, instance->symbol->path);
    uint64_t samples = sprof_instance_samples(instance);
    if (samples && detail - contents->details < MAX_WITH_INSTANCES)
      sprof_push(&detail->occurrences,
                 {instance, samples, detail->occurrences.count, describe_callers(chain)});
  }
  sprof_foreach (child, &instance->children)
    gather(contents, &(struct inline_chain){*child, chain});
}

static void contents_init(struct contents *contents, const struct sprof_profile *profile) {
  *contents = (struct contents){.by_symbol = sprof_table_create(sizeof(struct detail *))};
  sprof_sources_init(&contents->sources);
  sprof_ranking_init(&contents->ranking, profile);
  contents->detail_count = at_most(contents->ranking.functions.count, MAX_DETAILED);
  contents->details = SPROF_NEW(struct detail, contents->detail_count);
  for (size_t rank = 0; rank < contents->detail_count; rank++)
    *slot_of(contents, contents->ranking.functions.items[rank].symbol, NULL) =
        &contents->details[rank];
  sprof_foreach (function, &profile->functions)
    gather(contents, &(struct inline_chain){(*function)->root, NULL});
  for (size_t i = 0; i < contents->detail_count; i++)
    sprof_series_end(&contents->details[i].series, contents->details[i].sum);
}

static void contents_deinit(struct contents *contents) {
  for (struct detail *detail = contents->details;
       detail < contents->details + contents->detail_count; detail++) {
    sprof_instance_destroy(detail->sum);
    sprof_foreach (occurrence, &detail->occurrences)
      json_decref(occurrence->callers);
    free(detail->occurrences.items);
  }
  free(contents->details);
  sprof_ranking_deinit(&contents->ranking);
  sprof_table_destroy(contents->by_symbol);
  sprof_sources_deinit(&contents->sources);
}

static int by_samples(const void *left, const void *right) {
  const struct occurrence *a = left, *b = right;
  return a->samples != b->samples ? SPROF_ORDER(b->samples, a->samples)
                                  : SPROF_ORDER(a->number, b->number);
}

static json_t *describe_decisions(const struct sprof_decisions *all, uint64_t body) {
  static const char *const kinds[] = {"inlined", "done", "missed"};
  json_t *rows = json_array();
  struct sprof_decisions decisions = sprof_decisions_about(all, body);
  sprof_foreach (decision, &decisions) {
    bool is_name = decision->kind == SPROF_DECISION_INLINED;
    json_t *text = sprof_json_text(is_name ? sprof_display_name : sprof_printable, decision->text);
    json_array_append_new(rows, json_pack("[iso]", decision->offset, kinds[decision->kind], text));
  }
  return rows;
}

// A lone instance has the counts of the sum, so only its callers are given.
static json_t *describe_detail(struct contents *contents, struct detail *detail) {
  json_t *instances = json_array();
  sprof_sort(&detail->occurrences, by_samples);
  for (size_t i = 0; i < at_most(detail->occurrences.count, MAX_INSTANCES); i++) {
    const struct occurrence *occurrence = &detail->occurrences.items[i];
    json_t *counts =
        detail->occurrences.count > 1 ? sprof_describe_counts(occurrence->instance) : json_object();
    json_object_set(counts, "callers", occurrence->callers);
    json_array_append_new(instances, counts);
  }
  const struct sprof_symbol *symbol = detail->sum->symbol;
  const struct sprof_shape *shape = symbol->shape;
  SPROF_AUTO SPROF_VECTOR(struct sprof_shape_line) lines = {0};
  if (shape)
    sprof_foreach (line, &shape->lines)
      sprof_push(&lines, *line);
  json_t *source = sprof_sources_quote(&contents->sources, detail->sum, lines.items);
  return json_pack(
      "{so so so so* so* so*}", "sum", sprof_describe_counts(detail->sum), "instances", instances,
      "instanceCount", json_count(detail->occurrences.count), "shape",
      shape ? sprof_describe_shape(shape, lines.items) : NULL, "source", source, "decisions",
      contents->decisions ? describe_decisions(contents->decisions, symbol->id) : NULL);
}

static json_t *describe_functions(struct contents *contents) {
  json_t *rows = json_array();
  for (size_t rank = 0; rank < contents->ranking.functions.count; rank++) {
    const struct sprof_ranked_function *function = &contents->ranking.functions.items[rank];
    json_t *row = sprof_describe_symbol(function->symbol);
    json_object_set_new(row, "samples", json_count(function->samples));
    json_object_set_new(row, "entries", json_count(function->entries));
    if (rank < contents->detail_count)
      json_object_set_new(row, "detail", describe_detail(contents, &contents->details[rank]));
    json_array_append_new(rows, row);
  }
  return rows;
}

static json_t *describe_calls(const struct sprof_ranking *ranking) {
  json_t *rows = json_array();
  for (size_t rank = 0; rank < at_most(ranking->calls.count, MAX_ROWS); rank++) {
    const struct sprof_ranked_call *call = &ranking->calls.items[rank];
    json_array_append_new(rows,
                          json_pack("{so si so so}", "caller", sprof_describe_symbol(call->caller),
                                    "offset", call->site.line, "callee",
                                    sprof_json_text(sprof_display_name, call->callee), "count",
                                    json_count(call->count)));
  }
  return rows;
}

static json_t *describe_variables(const struct sprof_ranking *ranking) {
  json_t *rows = json_array();
  for (size_t rank = 0; rank < at_most(ranking->variables.count, MAX_ROWS); rank++) {
    const struct sprof_ranked_variable *variable = &ranking->variables.items[rank];
    json_array_append_new(rows, json_pack("{so so}", "name",
                                          sprof_json_text(sprof_display_name, variable->name),
                                          "count", json_count(variable->count)));
  }
  return rows;
}

// Lists the bodies that were not simply matched.
static json_t *describe_check(const struct sprof_check *check) {
  json_t *rows = json_array();
  sprof_foreach (body, &check->bodies)
    if (json_array_size(rows) < MAX_ROWS &&
        body->samples[SPROF_EFFECT_RECOVERED] + body->samples[SPROF_EFFECT_DROPPED] > 0) {
      json_t *row = sprof_describe_symbol(body->symbol);
      json_object_set_new(row, "samples", sprof_effects_json(body->samples));
      json_object_set_new(row, "reason", json_string(body->reason));
      json_array_append_new(rows, row);
    }
  return json_pack("{so so sf so ss?}", "samples", sprof_effects_json(check->samples), "records",
                   sprof_effects_json(check->records), "total", check->total, "bodies", rows,
                   "advice", check->advice);
}

static json_t *describe_changes(const struct sprof_report *report) {
  struct sprof_diff diff = sprof_diff_of(report->earlier, report->profile);
  json_t *rows = json_array();
  for (size_t i = 0; i < at_most(diff.changes.count, MAX_ROWS); i++) {
    const struct sprof_change *change = &diff.changes.items[i];
    json_t *row = sprof_describe_symbol(change->symbol);
    json_object_update_new(row,
                           json_pack("{sf sf si sf sf}", "before", change->before, "after",
                                     change->after, "offset", change->place.line, "placeBefore",
                                     change->place_before, "placeAfter", change->place_after));
    json_array_append_new(rows, row);
  }
  free(diff.changes.items);
  return json_pack("{so sf so so}", "title",
                   sprof_json_text(sprof_printable, report->earlier_title), "overlap", diff.overlap,
                   "size", json_count(diff.changes.count), "rows", rows);
}

struct sprof_error *sprof_report_contents(struct sprof_report *report, json_t **ret) {
  SPROF_CLEANUP(contents_deinit) struct contents contents;
  contents_init(&contents, report->profile);
  contents.decisions = report->check ? report->check->decisions : NULL;
  SPROF_TRY(sprof_sources_find(&contents.sources, report));
  const struct sprof_ranking *ranking = &contents.ranking;
  json_t *sizes = json_pack("{so so so}", "functions", json_count(ranking->functions.count),
                            "calls", json_count(ranking->calls.count), "variables",
                            json_count(ranking->variables.count));
  *ret = json_pack(
      "{so so so so so so so*}", "title", sprof_json_text(sprof_printable, report->title),
      "samples", json_count(ranking->samples), "sizes", sizes, "functions",
      describe_functions(&contents), "calls", describe_calls(ranking), "variables",
      describe_variables(ranking), "verdict", report->check ? describe_check(report->check) : NULL);
  SPROF_CLEANUP(sprof_advice_deinit) struct sprof_advice advice;
  sprof_advice_init(&advice, report->profile);
  json_object_set_new(*ret, "time", sprof_advice_json(&advice, MAX_ROWS));
  if (report->earlier)
    json_object_set_new(*ret, "changes", describe_changes(report));
  report->changed_functions = contents.sources.changed_functions;
  return NULL;
}
