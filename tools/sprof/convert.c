// sprof convert: from recordings and profiles to a profile of any format.
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <strings.h>

#include "binary/lookup.h"
#include "command.h"
#include "export/export.h"
#include "gathering.h"
#include "renaming.h"
#include "support/file.h"

struct request {
  SPROF_VECTOR(const char *) inputs, binaries;
  const char *output, *remap, *event;
  enum sprof_format format; // SPROF_OUTPUT_FORMATS until it is chosen
  bool skip_bad;
  bool for_gcc; // as create_gcov would be called
  enum { STACKS_IF_ANY, STACKS_WANTED, STACKS_IGNORED } stacks;
};

enum { BINARY = 256, EVENT, SKIP_BAD, TO, PROFILE, GCOV, GCOV_VERSION, USE_LBR, NO_USE_LBR };

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "Write the profile to FILE; - is standard output", 0},
    {"binary", BINARY, "ELF", 0,
     "Use this program or library, and keep only the samples taken in those named; may be "
     "repeated. "
     "A folder is searched by build ID instead",
     0},
    {"event", EVENT, "NAME", 0, "Use this event of perf, or this kind of pprof's values", 0},
    {"skip-bad", SKIP_BAD, NULL, 0, SKIP_BAD_HELP, 0},
    {"to", TO, "FORMAT", 0, FORMAT_HELP, 0},
    REMAP_OPTION,
    {.doc = "create_gcov's options, with one dash or two:"},
    {"profile", PROFILE, "INPUT", 0, "The input (default with --gcov: perf.data)", 0},
    {"gcov", GCOV, "FILE", 0, "Like -o FILE --to afdo2", 0},
    {"gcov_version", GCOV_VERSION, "N", 0, "2 for afdo2, 3 for afdo3", 0},
    {"use_lbr", USE_LBR, "BOOL", OPTION_ARG_OPTIONAL,
     "If false, use only the samples' addresses, even where they have branch stacks", 0},
    {"nouse_lbr", NO_USE_LBR, NULL, OPTION_HIDDEN, NULL, 0},
    {0}};

static void set_once(const struct argp_state *state, const char **field, const char *value,
                     const char *what) {
  if (*field)
    argp_error(state, "more than one %s: '%s' and '%s'", what, *field, value);
  *field = value;
}

static void set_format(const struct argp_state *state, enum sprof_format format) {
  struct request *request = state->input;
  if (request->format != SPROF_OUTPUT_FORMATS && request->format != format)
    argp_error(state, "more than one format: %s and %s", sprof_format_name(request->format),
               sprof_format_name(format));
  request->format = format;
}

static enum sprof_format parse_gcov_version(const struct argp_state *state, const char *text) {
  char *end;
  unsigned long version = strtoul(text, &end, 0);
  if (*end || (version != 2 && version != 3))
    argp_error(state, "-gcov_version takes 2 (for GCC 12 to 15) or 3 (for GCC 16), not '%s'", text);
  return version == 2 ? SPROF_FORMAT_AFDO2 : SPROF_FORMAT_AFDO3;
}

// 1, 0, or -1 if it is not a truth value as create_gcov spells them.
static int truth_of(const char *text) {
  static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "f", "t", "n", "y"};
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    if (!strcasecmp(text, words[i]))
      return i % 2;
  return -1;
}

static bool parse_truth(struct argp_state *state, const char *value) {
  if (!value && state->next < state->argc && truth_of(state->argv[state->next]) >= 0)
    value = state->argv[state->next++];
  if (value && truth_of(value) < 0)
    argp_error(state, "-use_lbr takes true or false, not '%s'", value);
  return !value || truth_of(value);
}

static void complete(const struct argp_state *state, struct request *request) {
  if (!request->inputs.count && request->for_gcc)
    sprof_push(&request->inputs, "perf.data");
  if (!request->inputs.count)
    argp_error(state, "no input given");
  if (!request->output)
    argp_error(state, "no output given; add -o FILE");
  if (request->format == SPROF_OUTPUT_FORMATS)
    request->format = request->for_gcc ? SPROF_FORMAT_AFDO2 : SPROF_FORMAT_NATIVE;
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
  struct request *request = state->input;
  switch (key) {
  case ARGP_KEY_ARG:
  case PROFILE:
    sprof_push(&request->inputs, value);
    return 0;
  case 'o':
  case GCOV:
    set_once(state, &request->output, value, "output");
    request->for_gcc = key == GCOV;
    return 0;
  case BINARY:
    if (sprof_is_folder(value))
      sprof_lookup_add_folder(value);
    else
      sprof_push(&request->binaries, value);
    return 0;
  case EVENT:
    set_once(state, &request->event, value, "event");
    return 0;
  case SKIP_BAD:
    request->skip_bad = true;
    return 0;
  case OPTION_REMAP:
    request->remap = value;
    return 0;
  case TO:
    set_format(state, parse_format(state, value));
    return 0;
  case GCOV_VERSION:
    set_format(state, parse_gcov_version(state, value));
    return 0;
  case USE_LBR:
  case NO_USE_LBR:
    request->stacks = key == USE_LBR && parse_truth(state, value) ? STACKS_WANTED : STACKS_IGNORED;
    return 0;
  case ARGP_KEY_END:
    complete(state, request);
    return 0;
  default:
    return ARGP_ERR_UNKNOWN;
  }
}

static struct sprof_error *print_profile(struct sprof_profile *profile, enum sprof_format format) {
  SPROF_AUTO struct sprof_buffer file = {0};
  SPROF_TRY(sprof_profile_format(profile, format, &file));
  fwrite(file.items, 1, file.count, stdout);
  return NULL;
}

static struct sprof_error *list_inputs(const struct request *request, struct sprof_paths *paths) {
  sprof_foreach (input, &request->inputs) {
    if (strcmp(*input, "-") != 0 && sprof_is_folder(*input))
      SPROF_TRY(sprof_folder_list(*input, paths));
    else
      sprof_push(paths, xstrdup(*input));
  }
  if (!paths->count)
    return sprof_error_create("%s: the folder has no files; name a profile or a recording",
                              request->inputs.items[0]);
  return NULL;
}

// Converting a folder twice would otherwise count the first result too.
static struct sprof_error *check_output(const struct request *request) {
  SPROF_AUTO char *parent =
      sprof_asprintf("%.*s.", (int)(lbasename(request->output) - request->output), request->output);
  SPROF_AUTO char *place = lrealpath(parent);
  sprof_foreach (input, &request->inputs) {
    SPROF_AUTO char *folder = sprof_is_folder(*input) ? lrealpath(*input) : NULL;
    if (folder && sprof_path_is_within(place, folder))
      return sprof_error_create("%s would lie among the inputs in %s; name an output elsewhere",
                                request->output, *input);
  }
  return sprof_output_check(request->output, sprof_format_kind(request->format));
}

static struct sprof_error *convert(const struct request *request) {
  bool prints = !strcmp(request->output, "-");
  if (!prints)
    SPROF_TRY(check_output(request));
  SPROF_CLEANUP(renaming_deinit) struct renaming renaming;
  SPROF_TRY(renaming_init(&renaming, request->remap));
  SPROF_CLEANUP(sprof_paths_deinit) struct sprof_paths paths = {0};
  SPROF_TRY(list_inputs(request, &paths));
  const struct gathering_options gathering = {
      .input = {request->stacks == STACKS_IGNORED, request->event, request->binaries.items,
                request->binaries.count, paths.count > 1},
      .skip_bad = request->skip_bad,
      .wants_branch_stacks = request->stacks == STACKS_WANTED};
  // Left to the end of the process, since freeing a large profile takes a tenth of the time.
  static struct sprof_profile *profile;
  SPROF_TRY(gather(&paths, &gathering, &profile));
  renaming_apply(&renaming, paths.count > 1 ? request->output : input_name(paths.items[0]),
                 &profile);
  return prints ? print_profile(profile, request->format)
                : sprof_profile_write(profile, request->format, request->output);
}

static int run(int argc, char **argv) {
  static const struct argp parser = {
      .options = options,
      .parser = parse_option,
      .args_doc = "INPUT... -o FILE",
      .doc = "Turn recordings or profiles into one profile of any format.\v"
             "An INPUT is a raw recording, a perf.data, the text of perf script, a pprof file, "
             "AutoFDO's text of ranges, callgrind's output, or a profile made for sprof, GCC or "
             "LLVM; its contents tell which. A folder stands for all its files, and '-' for "
             "standard input."};
  struct request request = {.format = SPROF_OUTPUT_FORMATS};
  int status = argp_parse(&parser, argc, argv, ARGP_LONG_ONLY | ARGP_IN_ORDER, NULL, &request)
                   ? STATUS_USAGE
                   : conclude(convert(&request));
  free((void *)request.inputs.items);
  free((void *)request.binaries.items);
  return status;
}

COMMAND("convert", "Turn recordings or other profiles into a profile", run);
