// sprof merge: adds profiles, one at a time, so that memory follows the result.
#include <libiberty/libiberty.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>

#include "export/export.h"
#include "renaming.h"
#include "support/lines.h"

enum { OPTION_TO = 256, OPTION_TRIM };

#define WEIGHT_UNIT 1000000
#define WEIGHTS "a weight is a number from 0.000001 to 1000000000"

struct weighted_input {
  char *path;
  struct sprof_ratio weight;
};

struct request {
  SPROF_VECTOR(struct weighted_input) inputs;
  SPROF_VECTOR(const char *) lists;
  const char *output, *remap;
  enum sprof_format format;
  double trim; // negative for none
};

static void request_deinit(struct request *request) {
  sprof_foreach (input, &request->inputs)
    free(input->path);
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
  sprof_push(&request->inputs, {xstrdup(path), {llround(weight * WEIGHT_UNIT), WEIGHT_UNIT}});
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

static struct sprof_error *add(struct sprof_profile *sum, const struct weighted_input *input,
                               const struct renaming *renaming) {
  if (!renaming->rules)
    return sprof_profile_add_file(sum, input->path, input->weight);
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  SPROF_TRY(sprof_profile_read(input->path, &profile));
  renaming_apply(renaming, input->path, &profile);
  sprof_profile_add(sum, profile, input->weight);
  return NULL;
}

static struct sprof_error *merge(struct request *request) {
  sprof_foreach (list, &request->lists)
    SPROF_TRY(read_list(request, *list));
  SPROF_TRY(sprof_output_check(request->output, &sprof_profile_kind));
  SPROF_CLEANUP(renaming_deinit) struct renaming renaming;
  SPROF_TRY(renaming_init(&renaming, request->remap));
  // Left to the end of the process: freeing it piece by piece would only take time.
  static struct sprof_profile *sum;
  sum = sprof_profile_create();
  sprof_foreach (input, &request->inputs)
    SPROF_TRY(add(sum, input, &renaming));
  sprof_profile_unite_bodies(sum);
  if (!sprof_profile_total(sum))
    return sprof_error_create("cannot write %s: the weights round every count to 0; raise them",
                              request->output);
  if (request->trim >= 0)
    sprof_trim(sum, request->trim);
  return sprof_profile_write(sum, request->format, request->output);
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
    request->output = value;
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
