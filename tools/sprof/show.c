// sprof show: what a profile holds, hottest first.
#include <inttypes.h>
#include <stdlib.h>

#include "input.h"
#include "inspect/advice.h"
#include "inspect/rank.h"
#include "listing.h"
#include "profile/coverage.h"

struct overview {
  const struct listing *listing;
  const struct sprof_profile *profile;
  struct sprof_ranking ranking;
  struct sprof_advice advice;
  uint32_t sources;
  uint64_t *program_samples; // by index, and then those of unknown programs
};

static void overview_init(struct overview *overview) {
  const struct sprof_profile *profile = overview->profile;
  sprof_ranking_init(&overview->ranking, profile);
  sprof_advice_init(&overview->advice, profile);
  if (overview->listing->notes)
    sprof_ranking_add_notes(&overview->ranking);
  overview->program_samples = SPROF_NEW(uint64_t, profile->programs.count + 1);
  sprof_foreach (function, &profile->functions) {
    overview->sources |= (*function)->sources;
    sprof_foreach (share, &(*function)->shares) {
      uint64_t *sum =
          &overview->program_samples[sprof_profile_find_program(profile, share->program)];
      *sum = sprof_add(*sum, share->samples);
    }
  }
}

static double percent(uint64_t part, uint64_t whole) {
  return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void print_heading(const struct overview *overview) {
  const struct sprof_profile *profile = overview->profile;
  uint64_t total = sprof_profile_total(profile);
  printf("Functions: %zu\nTotal:     %" PRIu64 "\n", profile->functions.count, total);
  const char *before = "Sources:   ";
  for (unsigned bit = 0; sprof_source_words[bit]; bit++)
    if (overview->sources & 1U << bit) {
      printf("%s%s", before, sprof_source_words[bit]);
      before = ", ";
    }
  if (*before == ',')
    putchar('\n');
  printf("Coverage:  %.1f%%", sprof_profile_coverage(profile));
  if (profile->sampling.samples)
    printf(", from %" PRIu64 " samples", profile->sampling.samples);
  putchar('\n');
  if (profile->period.until)
    printf("Recorded:  %s to %s\n", sprof_time_format(profile->period.since).text,
           sprof_time_format(profile->period.until).text);
  if (profile->programs.count)
    printf("\nPrograms\n%8s %7s  %s\n", "share", "units", "name");
  for (size_t i = 0; i < profile->programs.count; i++) {
    SPROF_AUTO char *name = sprof_printable(profile->programs.items[i]->name);
    printf("%7.2f%% %7zu  %s\n", percent(overview->program_samples[i], total),
           profile->programs.items[i]->units.count, name);
  }
}

static int by_falling_total(const void *left, const void *right) {
  const struct sprof_build *a = left, *b = right;
  return a->total != b->total ? SPROF_ORDER(b->total, a->total) : sprof_build_order(a, b);
}

static void print_builds(const struct listing *listing, const struct sprof_profile *profile) {
  SPROF_AUTO struct sprof_builds builds = {0};
  uint64_t total = 0;
  sprof_foreach (build, &profile->builds) {
    sprof_push(&builds, *build);
    total = sprof_add(total, build->total);
  }
  if (!builds.count)
    return;
  sprof_sort(&builds, by_falling_total);
  printf("\nBuilds\n%8s  %s\n", "share", "name and build ID");
  for (size_t i = 0; i < listed_rows(listing, builds.count); i++) {
    SPROF_AUTO char *name = sprof_printable(builds.items[i].name);
    SPROF_AUTO char *id = sprof_printable(builds.items[i].id);
    printf("%7.2f%%  %s %s\n", percent(builds.items[i].total, total), name, id);
  }
  print_remainder(listing, builds.count);
}

static void print_advice(const struct listing *listing, const struct sprof_advice *advice) {
  if (advice->count)
    printf("\nWhere the time goes\n%8s  %s\n", "share", "part");
  for (size_t i = 0; i < listed_rows(listing, advice->count); i++) {
    const struct sprof_advice_row *row = &advice->items[i];
    printf("%7.1f%%  %s\n", row->percent, row->title);
    if (row->remedy)
      printf("%8s    advice: %s\n", "", row->remedy);
  }
  print_remainder(listing, advice->count);
}

static void print_functions(const struct listing *listing, const struct sprof_ranking *ranking) {
  if (ranking->functions.count)
    printf("\nHottest functions\n%8s %14s %14s %14s  %s\n", "share", "own count", "with inlined",
           "entries", "function");
  for (size_t i = 0; i < listed_rows(listing, ranking->functions.count); i++) {
    const struct sprof_ranked_function *function = &ranking->functions.items[i];
    printf("%7.2f%% %14" PRIu64 " %14" PRIu64 " %14" PRIu64 "  ",
           percent(function->samples, ranking->samples), function->samples, function->total,
           function->entries);
    print_name(function->symbol->name);
    print_place(function->symbol, NULL);
    putchar('\n');
  }
  print_remainder(listing, ranking->functions.count);
}

static void print_calls(const struct listing *listing, const struct sprof_ranking *ranking) {
  if (ranking->calls.count)
    printf("\nHottest call sites\n%14s  %s\n", "calls", "caller -> callee");
  for (size_t i = 0; i < listed_rows(listing, ranking->calls.count); i++) {
    const struct sprof_ranked_call *call = &ranking->calls.items[i];
    printf("%14" PRIu64 "  ", call->count);
    print_name(call->caller->name);
    print_place(call->caller, &call->site);
    fputs(" -> ", stdout);
    print_name(*call->callee ? call->callee : "(indirect)");
    putchar('\n');
  }
  print_remainder(listing, ranking->calls.count);
}

static void print_variables(const struct listing *listing, const struct sprof_ranking *ranking) {
  if (ranking->variables.count)
    printf("\nHottest global variables\n%14s  %s\n", "uses", "variable");
  for (size_t i = 0; i < listed_rows(listing, ranking->variables.count); i++) {
    printf("%14" PRIu64 "  ", ranking->variables.items[i].count);
    print_name(ranking->variables.items[i].name);
    putchar('\n');
  }
  print_remainder(listing, ranking->variables.count);
}

static void print_notes(const struct listing *listing, const struct sprof_ranking *ranking) {
  if (ranking->notes.count)
    printf("\nCommonest notes\n%14s  %-18s %14s  %s\n", "count", "kind", "value", "function");
  for (size_t i = 0; i < listed_rows(listing, ranking->notes.count); i++) {
    const struct sprof_ranked_note *row = &ranking->notes.items[i];
    printf("%14" PRIu64 "  %-13s %4" PRIu32 " %14" PRIu64 "  ", row->note.count,
           sprof_note_kind(row->note.kind)->name, row->note.kind, row->note.value);
    print_name(row->function->name);
    print_place(row->function, &row->key);
    putchar('\n');
  }
  print_remainder(listing, ranking->notes.count);
}

static json_t *json_notes(const struct listing *listing, const struct sprof_ranking *ranking) {
  json_t *notes = json_array();
  for (size_t i = 0; i < listed_rows(listing, ranking->notes.count); i++) {
    const struct sprof_ranked_note *row = &ranking->notes.items[i];
    json_array_append_new(
        notes, json_pack("{so so so ss so so}", "function", json_symbol(row->function), "site",
                         json_key(row->key), "kind", json_count(row->note.kind), "name",
                         sprof_note_kind(row->note.kind)->name, "value",
                         json_count(row->note.value), "count", json_count(row->note.count)));
  }
  return notes;
}

static json_t *json_ranking(const struct listing *listing, const struct sprof_ranking *ranking) {
  json_t *functions = json_array(), *calls = json_array(), *variables = json_array();
  for (size_t i = 0; i < listed_rows(listing, ranking->functions.count); i++) {
    const struct sprof_ranked_function *function = &ranking->functions.items[i];
    json_t *row = json_symbol(function->symbol);
    json_object_set_new(row, "count", json_count(function->samples));
    json_object_set_new(row, "total", json_count(function->total));
    json_object_set_new(row, "entries", json_count(function->entries));
    json_array_append_new(functions, row);
  }
  for (size_t i = 0; i < listed_rows(listing, ranking->calls.count); i++) {
    const struct sprof_ranked_call *call = &ranking->calls.items[i];
    json_array_append_new(calls,
                          json_pack("{so so so so}", "caller", json_symbol(call->caller), "site",
                                    json_key(call->site), "callee", json_name(call->callee),
                                    "count", json_count(call->count)));
  }
  for (size_t i = 0; i < listed_rows(listing, ranking->variables.count); i++) {
    const struct sprof_ranked_variable *variable = &ranking->variables.items[i];
    json_array_append_new(variables, json_pack("{so so}", "name", json_name(variable->name),
                                               "count", json_count(variable->count)));
  }
  return json_pack("{so so so}", "hottest_functions", functions, "hottest_call_sites", calls,
                   "hottest_variables", variables);
}

static json_t *json_origin(const struct sprof_profile *profile) {
  json_t *builds = json_array(), *object = json_pack("{so}", "builds", builds);
  sprof_foreach (build, &profile->builds)
    json_array_append_new(builds,
                          json_pack("{so so so}", "name", json_name(build->name), "build_id",
                                    json_name(build->id), "total", json_count(build->total)));
  if (profile->period.until)
    json_object_set_new(object, "recorded",
                        json_pack("{ss ss}", "since", sprof_time_format(profile->period.since).text,
                                  "until", sprof_time_format(profile->period.until).text));
  return object;
}

static json_t *json_overview(const struct overview *overview) {
  const struct sprof_profile *profile = overview->profile;
  json_t *sources = json_array(), *programs = json_array();
  for (unsigned bit = 0; sprof_source_words[bit]; bit++)
    if (overview->sources & 1U << bit)
      json_array_append_new(sources, json_string(sprof_source_words[bit]));
  for (size_t i = 0; i < profile->programs.count; i++) {
    const struct sprof_program *program = profile->programs.items[i];
    json_array_append_new(programs, json_pack("{so so so}", "name", json_name(program->name),
                                              "units", json_count(program->units.count), "total",
                                              json_count(overview->program_samples[i])));
  }
  json_t *object =
      json_pack("{so so so so}", "functions", json_count(profile->functions.count), "total",
                json_count(sprof_profile_total(profile)), "sources", sources, "programs", programs);
  json_object_set_new(object, "samples", json_count(profile->sampling.samples));
  json_object_set_new(object, "coverage", json_real(sprof_profile_coverage(profile)));
  json_object_update_new(object, json_origin(profile));
  json_object_set_new(
      object, "time",
      sprof_advice_json(&overview->advice, listed_rows(overview->listing, overview->advice.count)));
  json_object_update_new(object, json_ranking(overview->listing, &overview->ranking));
  if (overview->listing->notes)
    json_object_set_new(object, "notes", json_notes(overview->listing, &overview->ranking));
  return object;
}

static void print_recording(const struct sprof_perf_facts *facts) {
  printf("Samples:   %" PRIu64 "\nBranches:  %" PRIu64 "\n", facts->samples, facts->branches);
}

static json_t *json_recording(const struct sprof_perf_facts *facts) {
  return json_pack("{so so so so}", "samples", json_count(facts->samples), "branches",
                   json_count(facts->branches), "lost", json_count(facts->lost), "impossible",
                   json_count(facts->impossible));
}

static void show_input(const struct listing *listing, const struct input *input) {
  struct overview overview = {.listing = listing, .profile = input->profile};
  overview_init(&overview);
  if (listing->json) {
    json_t *object = json_overview(&overview);
    if (input->is_perf)
      json_object_update_new(object, json_recording(&input->perf));
    print_json(object);
  } else {
    if (input->is_perf)
      print_recording(&input->perf);
    print_heading(&overview);
    print_builds(listing, input->profile);
    print_advice(listing, &overview.advice);
    print_functions(listing, &overview.ranking);
    print_calls(listing, &overview.ranking);
    print_variables(listing, &overview.ranking);
    print_notes(listing, &overview.ranking);
  }
  sprof_ranking_deinit(&overview.ranking);
  sprof_advice_deinit(&overview.advice);
  free(overview.program_samples);
}

static struct sprof_error *show(const struct listing *listing) {
  const struct input_options options = {0};
  SPROF_CLEANUP(sprof_sum_deinit) struct sprof_sum sum = {0};
  SPROF_CLEANUP(input_deinit) struct input input;
  SPROF_TRY(input_init(&input, listing->inputs[0], &options, &sum));
  struct sprof_error *error = input.recording
                                  ? symbolize_into(input.recording, &options, &input.profile)
                                  : symbolize_sum_into(&sum, &options, &input.profile);
  error = sprof_error_prefix(error, "%s", input_name(listing->inputs[0]));
  if (error && !input.is_perf)
    return error;
  // Even without its binaries, a perf.data has its samples to show.
  if (error) {
    print_notice(error->message);
    sprof_error_destroy(error);
    input.profile = sprof_profile_create();
  }
  show_input(listing, &input);
  return NULL;
}

static int run(int argc, char **argv) {
  struct listing listing = {.inputs_wanted = 1};
  parse_listing(argc, argv, "INPUT",
                "List the hottest functions, call sites and global variables of a profile in any "
                "format, or of a recording.\vA function's own count is that "
                "of its own code, wherever it was inlined. "
                "The count 'with inlined' is that of its outline copy and all that was inlined "
                "there.",
                &listing);
  return conclude(show(&listing));
}

COMMAND("show", "List a profile's hottest functions, call sites and variables", run);
