// sprof merge: adds profiles, one at a time, so that memory follows the result.
#include <libiberty/libiberty.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "export/export.h"
#include "renaming.h"
#include "support/lines.h"

enum { OPTION_TO = 256, OPTION_TRIM, OPTION_SKIP_BAD, OPTION_HALF_LIFE, OPTION_BASELINE };

#define SECONDS_PER_DAY 86400
#define WEIGHT_UNIT 1000000
#define WEIGHTS "a weight is a number from 0.000001 to 1000000000"

struct weighted_input {
  char *path;
  struct sprof_ratio weight;
  // For --half-life.
  struct sprof_file piped; // what cannot be read again
  uint64_t until;
  bool is_skipped;
};

struct request {
  SPROF_VECTOR(struct weighted_input) inputs;
  SPROF_VECTOR(const char *) lists;
  const char *output, *remap, *baseline;
  enum sprof_format format;
  double trim;      // negative for none
  double half_life; // in days; 0 for none
  struct skipping skipping;
};

static void request_deinit(struct request *request) {
  sprof_foreach (input, &request->inputs) {
    free(input->path);
    sprof_file_deinit(&input->piped);
  }
  free(request->inputs.items);
  free(request->lists.items);
}

// FILE, if `text` has the form NUMBER,FILE; otherwise NULL.
static const char *after_weight(const char *text, double *weight) {
  char *end;
  *weight = strtod(text, &end);
  return end > text && *end == ',' ? end + 1 + strspn(end + 1, " \t") : NULL;
}

static bool add_input(struct request *request, const char *path, double weight) {
  if (!(weight >= 1.0 / WEIGHT_UNIT && weight <= 1e9 && *path))
    return false;
  sprof_push(&request->inputs,
             {.path = xstrdup(path), .weight = {llround(weight * WEIGHT_UNIT), WEIGHT_UNIT}});
  return true;
}

static struct sprof_error *read_list(struct request *request, const char *list) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file;
  SPROF_TRY(sprof_file_init(&file, strcmp(list, "-") != 0 ? list : "/dev/stdin"));
  size_t known = request->inputs.count;
  SPROF_CLEANUP(sprof_lines_deinit) struct sprof_lines lines;
  sprof_lines_init(&lines, file.data, file.size);
  for (const char *line; (line = sprof_lines_next(&lines));) {
    bool binary = strlen(line) < lines.length;
    line += strspn(line, " \t");
    if (*line == '#')
      continue;
    double weight;
    const char *path = after_weight(line, &weight);
    if (binary || !add_input(request, path ? path : line, path ? weight : 1))
      return sprof_error_create("%s: line %zu: expected FILE or WEIGHT,FILE; " WEIGHTS, list,
                                lines.number);
  }
  if (request->inputs.count == known)
    return sprof_error_create("%s: the list names no profile; give one on each line", list);
  return NULL;
}

static struct sprof_error *find_age(struct weighted_input *input) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file;
  SPROF_TRY(sprof_profile_map(&file, input->path));
  struct sprof_period period;
  SPROF_TRY(sprof_error_prefix(sprof_profile_parse_period(file.data, file.size, &period), "%s",
                               input->path));
  struct stat status;
  input->until = period.until;
  if (!input->until && !stat(input->path, &status)) {
    input->until = (uint64_t)MIN(MAX(status.st_mtime, 1), (time_t)SPROF_LATEST_TIME);
    SPROF_AUTO char *message =
        sprof_asprintf("%s does not say when it was recorded, so its file's time is used: %s",
                       input->path, sprof_time_format(input->until).text);
    print_notice(message);
  }
  if (!file.mapped) {
    input->piped = file;
    file = (struct sprof_file){0};
  }
  return NULL;
}

static struct sprof_error *fade(struct request *request) {
  enum { FINER = 1000 }; // than the weights that users give
  uint64_t newest = 0;
  sprof_foreach (input, &request->inputs) {
    struct sprof_error *error = find_age(input);
    input->is_skipped = error;
    SPROF_TRY(skip_if_bad(&request->skipping, error));
    newest = MAX(newest, input->until);
  }
  sprof_foreach (input, &request->inputs) {
    double halvings = (double)(newest - input->until) / SECONDS_PER_DAY / request->half_life;
    input->weight = (struct sprof_ratio){
        (uint64_t)llround((double)(input->weight.numerator * FINER) * exp2(-halvings)),
        input->weight.denominator * FINER};
  }
  return NULL;
}

static struct sprof_error *add(const struct request *request, const struct weighted_input *input,
                               const struct renaming *renaming, struct sprof_profile *sum) {
  // That may leave part of a damaged file in the sum.
  if (!renaming->rules && !request->skipping.is_wanted && !input->piped.data) {
    SPROF_TRY(sprof_profile_add_file(sum, input->path, input->weight));
  } else {
    SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
    SPROF_TRY(input->piped.data
                  ? sprof_error_prefix(
                        sprof_profile_parse(input->piped.data, input->piped.size, &profile), "%s",
                        input->path)
                  : sprof_profile_read(input->path, &profile));
    renaming_apply(renaming, input->path, &profile);
    sprof_profile_add(sum, profile, input->weight);
  }
  sum->period = sprof_period_join(sum->period, (struct sprof_period){input->until, input->until});
  return NULL;
}

static struct sprof_error *write_sum(const struct request *request, struct sprof_profile *sum) {
  sprof_profile_unite_bodies(sum);
  if (!sprof_profile_total(sum))
    return sprof_error_create("cannot write %s: the weights round every count to 0; raise them",
                              request->output);
  if (request->half_life)
    sprof_profile_drop_faded(sum);
  if (request->trim >= 0)
    sprof_trim(sum, request->trim);
  if (!request->baseline)
    return sprof_profile_write(sum, request->format, request->output);
  SPROF_AUTO_PROFILE struct sprof_profile *baseline = NULL;
  SPROF_TRY(sprof_profile_read(request->baseline, &baseline));
  SPROF_AUTO_PROFILE struct sprof_profile *refreshed = sprof_profile_refresh(baseline, sum);
  return sprof_profile_write(refreshed, request->format, request->output);
}

static struct sprof_error *merge(struct request *request) {
  sprof_foreach (list, &request->lists)
    SPROF_TRY(read_list(request, *list));
  SPROF_TRY(sprof_output_check(request->output, sprof_format_kind(request->format)));
  SPROF_CLEANUP(renaming_deinit) struct renaming renaming;
  SPROF_TRY(renaming_init(&renaming, request->remap));
  request->skipping.inputs = request->inputs.count;
  if (request->half_life)
    SPROF_TRY(fade(request));
  // Left to the end of the process: freeing it piece by piece would only take time.
  static struct sprof_profile *sum;
  sum = sprof_profile_create();
  sprof_foreach (input, &request->inputs)
    if (!input->is_skipped)
      SPROF_TRY(skip_if_bad(&request->skipping, add(request, input, &renaming, sum)));
  return write_sum(request, sum);
}

static void parse_weighted(struct argp_state *state, const char *text) {
  double weight;
  const char *path = after_weight(text, &weight);
  if (!path || !add_input(state->input, path, weight))
    argp_error(state, "--weighted-input takes WEIGHT,FILE, not '%s'; " WEIGHTS, text);
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
  struct request *request = state->input;
  switch (key) {
  case 'o':
    request->output = output_path(value);
    return 0;
  case 'w':
    parse_weighted(state, value);
    return 0;
  case 'f':
    sprof_push(&request->lists, value);
    return 0;
  case OPTION_TO:
    request->format = parse_format(state, value);
    return 0;
  case OPTION_REMAP:
    request->remap = value;
    return 0;
  case OPTION_TRIM:
    request->trim = parse_number(state, "--trim", value, 0, 50);
    return 0;
  case OPTION_SKIP_BAD:
    request->skipping.is_wanted = true;
    return 0;
  case OPTION_HALF_LIFE:
    request->half_life = parse_number(state, "--half-life", value, 1e-6, 1e6);
    return 0;
  case OPTION_BASELINE:
    request->baseline = value;
    return 0;
  case ARGP_KEY_ARG:
    if (!add_input(request, value, 1))
      argp_error(state, "an input has an empty name");
    return 0;
  case ARGP_KEY_END:
    if (!request->inputs.count && !request->lists.count)
      argp_error(state, "no input given");
    if (!request->output)
      argp_error(state, "no output given; add -o FILE");
    return 0;
  default:
    return ARGP_ERR_UNKNOWN;
  }
}

static int run(int argc, char **argv) {
  static const struct argp_option options[] = {
      {"output", 'o', "FILE", .doc = "Write the sum to FILE, which may be one of the inputs"},
      {"weighted-input", 'w', "WEIGHT,FILE", .doc = "Add FILE with its counts times WEIGHT"},
      {"input-files", 'f', "LIST",
       .doc = "Add the profiles that LIST names, one on each line, as FILE or WEIGHT,FILE; - is "
              "standard input"},
      {"half-life", OPTION_HALF_LIFE, "DAYS",
       .doc = "Halve an input's counts for every DAYS by which it is older than the newest"},
      {"skip-bad", OPTION_SKIP_BAD, .doc = SKIP_BAD_HELP},
      {"baseline", OPTION_BASELINE, "PROFILE",
       .doc = "Keep PROFILE's scale, and its counts for each function that has hardly changed, so "
              "that the text form has a small diff"},
      {"to", OPTION_TO, "FORMAT", .doc = FORMAT_HELP},
      REMAP_OPTION,
      {"trim", OPTION_TRIM, "PERCENT",
       .doc = "Leave out the coldest functions, which together hold at most PERCENT of the total"},
      {0}};
  static const struct argp parser = {
      options, parse_option, "[INPUT...] -o FILE",
      .doc = "Add up profiles of any formats.\vThe order and grouping of the inputs do not change "
             "the result. Counts stop at 2^64 - 1."};
  SPROF_CLEANUP(request_deinit) struct request request = {.trim = -1};
  if (argp_parse(&parser, argc, argv, 0, NULL, &request))
    return STATUS_USAGE;
  // malloc's fast bins would scatter the sum over the holes that the inputs leave.
  mallopt(M_MXFAST, 0);
  return conclude(merge(&request));
}

COMMAND("merge", "Add up profiles, and trim them", run);
