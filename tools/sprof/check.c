// sprof check: did a profile take effect in a finished build?
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "format/store.h"
#include "inspect/check/check.h"
#include "listing.h"
#include "profile/coverage.h"

enum { OPTION_JSON = 256, OPTION_MIN_MATCHED, OPTION_MIN_COVERAGE, LISTED_LOSSES = 10 };

struct request {
  const char *profile;
  const char *const *binaries;
  size_t binary_count;
  double min_matched, min_coverage;
  bool json;
};

static error_t parse_option(int key, char *value, struct argp_state *state) {
  struct request *request = state->input;
  switch (key) {
  case OPTION_JSON:
    request->json = true;
    return 0;
  case OPTION_MIN_MATCHED:
    request->min_matched = parse_number(state, "--min-matched", value, 0, 100);
    return 0;
  case OPTION_MIN_COVERAGE:
    request->min_coverage = parse_number(state, "--min-coverage", value, 0, 100);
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

static void print_as_json(const struct sprof_check *check, double coverage) {
  json_t *root = sprof_effects_json(check->samples), *losses = json_array();
  json_object_set_new(root, "records", sprof_effects_json(check->records));
  for (size_t i = 0; i < count_losses(check); i++) {
    const struct sprof_body_effect *body = &check->bodies.items[i];
    json_t *loss = json_symbol(body->symbol);
    json_object_set_new(loss, "dropped", json_real(percent_lost(check, body)));
    json_object_set_new(loss, "reason", json_string(body->reason));
    json_array_append_new(losses, loss);
  }
  json_object_set_new(root, "losses", losses);
  json_object_set_new(root, "coverage", json_real(coverage));
  print_json(root);
}

static void print_effects(const char *of_what, const double percentages[SPROF_EFFECTS]) {
  printf("%s: %6.2f%% matched, %6.2f%% recovered, %6.2f%% dropped\n", of_what,
         percentages[SPROF_EFFECT_MATCHED], percentages[SPROF_EFFECT_RECOVERED],
         percentages[SPROF_EFFECT_DROPPED]);
}

static void print_as_text(const struct sprof_check *check, double coverage) {
  print_effects("Samples", check->samples);
  print_effects("Records", check->records);
  if (coverage < SPROF_AMPLE_COVERAGE) {
    SPROF_AUTO char *advice = advise_longer_recording(coverage, SPROF_AMPLE_COVERAGE);
    printf("The profile is thin: its coverage is %.1f%%; %s.\n", floor(10 * coverage) / 10, advice);
  }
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

static struct sprof_error *check_build(const struct request *request) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  uint64_t checksum;
  SPROF_TRY(sprof_store_read(request->profile, &checksum, &profile));
  SPROF_CLEANUP(sprof_check_deinit) struct sprof_check check;
  sprof_check_init(&check, profile, checksum);
  SPROF_TRY(sprof_check_files(&check, request->binaries, request->binary_count));
  double coverage = sprof_profile_coverage(profile);
  (request->json ? print_as_json : print_as_text)(&check, coverage);
  double placed = 100 - check.samples[SPROF_EFFECT_DROPPED];
  // The margin is for rounding in the subtraction.
  if (placed + 1e-9 < request->min_matched)
    return sprof_error_create(
        "%s: %.2f%% of the samples took effect, under the minimum of %g%%: %s", request->profile,
        placed, request->min_matched, check.advice);
  if (coverage >= request->min_coverage)
    return NULL;
  SPROF_AUTO char *advice = advise_longer_recording(coverage, request->min_coverage);
  return sprof_error_create("%s: its coverage is %.2f%%, under the minimum: %s", request->profile,
                            floor(100 * coverage) / 100, advice);
}

static int run(int argc, char **argv) {
  static const struct argp_option options[] = {
      {"json", OPTION_JSON, NULL, 0, "Print JSON", 0},
      {"min-matched", OPTION_MIN_MATCHED, "PERCENT", 0,
       "Fail if fewer of the samples were matched or recovered (default 50)", 0},
      {"min-coverage", OPTION_MIN_COVERAGE, "PERCENT", 0,
       "Fail if the profile has seen the code of less of the program's work (default 0)", 0},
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
  return conclude(check_build(&request));
}

COMMAND("check", "Tell whether a profile took effect in a build", run);
