// sprof check: did a profile take effect in a finished build?
#include <stdio.h>
#include <stdlib.h>

#include "inspect/check/check.h"
#include "listing.h"

enum { OPTION_JSON = 256, OPTION_MIN_MATCHED, LISTED_LOSSES = 10 };

struct request {
  const char *profile;
  const char *const *binaries;
  size_t binary_count;
  double min_matched;
  bool json;
};

static const char *const effect_names[SPROF_EFFECTS] = {"matched", "recovered", "dropped"};

static error_t parse_option(int key, char *value, struct argp_state *state) {
  struct request *request = state->input;
  switch (key) {
  case OPTION_JSON:
    request->json = true;
    return 0;
  case OPTION_MIN_MATCHED:
    request->min_matched = parse_number(state, "--min-matched", value, 0, 100);
    return 0;
  case ARGP_KEY_ARGS:
    request->profile = state->argv[state->next];
    request->binaries = (const char *const *)state->argv + state->next + 1;
    request->binary_count = (size_t)(state->argc - state->next - 1);
    return 0;
  case ARGP_KEY_END:
    if (!request->binary_count)
      argp_error(state, "name a profile, and at least one program or folder");
    return 0;
  default:
    return ARGP_ERR_UNKNOWN;
  }
}

static size_t count_losses(const struct sprof_check *check) {
  size_t count = 0;
  while (count < LISTED_LOSSES && count < check->bodies.count &&
         check->bodies.items[count].samples[SPROF_EFFECT_DROPPED] > 0)
    count++;
  return count;
}

static double percent_lost(const struct sprof_check *check, const struct sprof_body_effect *body) {
  return 100 * body->samples[SPROF_EFFECT_DROPPED] / check->total;
}

static json_t *effects_as_json(const double percentages[SPROF_EFFECTS]) {
  json_t *object = json_object();
  for (int effect = 0; effect < SPROF_EFFECTS; effect++)
    json_object_set_new(object, effect_names[effect], json_real(percentages[effect]));
  return object;
}

static void print_as_json(const struct sprof_check *check) {
  json_t *root = effects_as_json(check->samples), *losses = json_array();
  json_object_set_new(root, "records", effects_as_json(check->records));
  for (size_t i = 0; i < count_losses(check); i++) {
    const struct sprof_body_effect *body = &check->bodies.items[i];
    json_t *loss = json_symbol(body->symbol);
    json_object_set_new(loss, "dropped", json_real(percent_lost(check, body)));
    json_object_set_new(loss, "reason", json_string(body->reason));
    json_array_append_new(losses, loss);
  }
  json_object_set_new(root, "losses", losses);
  print_json(root);
}

static void print_effects(const char *of_what, const double percentages[SPROF_EFFECTS]) {
  printf("%s:", of_what);
  for (int effect = 0; effect < SPROF_EFFECTS; effect++)
    printf("%s %6.2f%% %s", effect ? "," : "", percentages[effect], effect_names[effect]);
  putchar('\n');
}

static void print_as_text(const struct sprof_check *check) {
  print_effects("Samples", check->samples);
  print_effects("Records", check->records);
  if (check->sampled_binaries && check->sampled_binaries < check->binaries)
    printf("%zu of the %zu programs and libraries have no samples in the profile.\n",
           check->binaries - check->sampled_binaries, check->binaries);
  if (count_losses(check))
    printf("\nHottest losses:\n");
  for (size_t i = 0; i < count_losses(check); i++) {
    const struct sprof_body_effect *body = &check->bodies.items[i];
    printf("%6.2f%%  ", percent_lost(check, body));
    print_name(body->symbol->name);
    print_place(body->symbol, NULL);
    printf(": %s\n", body->reason);
  }
}

static struct sprof_error *judge(const struct request *request, struct sprof_store *store) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  SPROF_TRY(sprof_store_load(store, &profile));
  SPROF_CLEANUP(sprof_check_deinit) struct sprof_check check = {0};
  SPROF_TRY(sprof_check_files(profile, sprof_store_checksum(store), request->binaries,
                              request->binary_count, &check));
  (request->json ? print_as_json : print_as_text)(&check);
  double placed = 100 - check.samples[SPROF_EFFECT_DROPPED];
  // The margin is for rounding in the subtraction.
  if (placed + 1e-9 >= request->min_matched)
    return NULL;
  return sprof_error_create("%s: %.2f%% of the samples took effect, under the minimum of %g%%: %s",
                            request->profile, placed, request->min_matched, check.advice);
}

static int run(int argc, char **argv) {
  static const struct argp_option options[] = {
      {"json", OPTION_JSON, NULL, 0, "Print JSON", 0},
      {"min-matched", OPTION_MIN_MATCHED, "PERCENT", 0,
       "Fail if fewer of the samples were matched or recovered (default 50)", 0},
      {0}};
  static const struct argp parser = {
      .options = options,
      .parser = parse_option,
      .args_doc = "PROFILE BINARY...",
      .doc =
          "Tell how much of PROFILE took effect in a finished build.\v"
          "A BINARY may be a folder, of which every program and library that has a block map is "
          "checked. "
          "Only the samples taken in those programs count, whatever their files are called now."};
  struct request request = {.min_matched = 50};
  if (argp_parse(&parser, argc, argv, 0, NULL, &request))
    return STATUS_USAGE;
  struct sprof_store *store = NULL;
  struct sprof_error *error = sprof_store_open(request.profile, &store);
  if (!error)
    error = judge(&request, store);
  sprof_store_destroy(store);
  return conclude(error);
}

COMMAND("check", "Tell whether a profile took effect in a build", run);
