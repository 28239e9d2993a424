// sprof convert: from a recording or a profile to a profile of any format.
#include <stdlib.h>
#include <strings.h>

#include "command.h"
#include "export/export.h"
#include "input.h"
#include "renaming.h"
#include "support/file.h"

struct request {
  const char *input, *output, *remap;
  SPROF_VECTOR(const char *) binaries;
  enum sprof_format format; // SPROF_FORMATS until it is chosen
  bool for_gcc;             // as create_gcov would be called
  enum { STACKS_IF_ANY, STACKS_WANTED, STACKS_IGNORED } stacks;
};

enum { BINARY = 256, TO, PROFILE, GCOV, GCOV_VERSION, USE_LBR, NO_USE_LBR };

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "Write the profile to FILE; - is standard output", 0},
    {"binary", BINARY, "ELF", 0,
     "Use this program or library, and keep only the samples taken in those named; may be repeated",
     0},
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
  if (request->format != SPROF_FORMATS && request->format != format)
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
  if (!request->input && request->for_gcc)
    request->input = "perf.data";
  if (!request->input)
    argp_error(state, "no input given");
  if (!request->output)
    argp_error(state, "no output given; add -o FILE");
  if (request->format == SPROF_FORMATS)
    request->format = request->for_gcc ? SPROF_FORMAT_AFDO2 : SPROF_FORMAT_NATIVE;
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
  struct request *request = state->input;
  switch (key) {
  case ARGP_KEY_ARG:
  case PROFILE:
    set_once(state, &request->input, value, "input");
    return 0;
  case 'o':
  case GCOV:
    set_once(state, &request->output, value, "output");
    request->for_gcc = key == GCOV;
    return 0;
  case BINARY:
    sprof_push(&request->binaries, value);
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

static struct sprof_error *convert(const struct request *request) {
  bool prints = !strcmp(request->output, "-");
  if (!prints)
    SPROF_TRY(sprof_output_check(request->output, &sprof_profile_kind));
  SPROF_CLEANUP(renaming_deinit) struct renaming renaming;
  SPROF_TRY(renaming_init(&renaming, request->remap));
  // Left to the end of the process, since freeing a large profile takes a tenth of the time.
  static struct input input;
  SPROF_TRY(input_init(&input, request->input, request->stacks == STACKS_IGNORED));
  if (!input.recording && request->binaries.count)
    return sprof_error_create("%s: this is a profile, not a recording, so --binary has no samples "
                              "to choose from; leave it out",
                              input.name);
  if (input.is_perf && request->stacks == STACKS_WANTED && !input.perf.branches)
    print_notice("the recording has no branch stacks; using its plain samples");
  SPROF_TRY(input_symbolize(&input, request->binaries.items, request->binaries.count));
  renaming_apply(&renaming, input.name, &input.profile);
  return prints ? print_profile(input.profile, request->format)
                : sprof_profile_write(input.profile, request->format, request->output);
}

static int run(int argc, char **argv) {
  static const struct argp parser = {
      .options = options,
      .parser = parse_option,
      .args_doc = "INPUT -o FILE",
      .doc = "Turn a recording or a profile into a profile of any format.\v"
             "INPUT is a perf.data, callgrind's output, or a profile made for sprof, GCC or LLVM; "
             "its contents tell which. '-' is standard input."};
  struct request request = {.format = SPROF_FORMATS};
  int status = argp_parse(&parser, argc, argv, ARGP_LONG_ONLY | ARGP_IN_ORDER, NULL, &request)
                   ? STATUS_USAGE
                   : conclude(convert(&request));
  free(request.binaries.items);
  return status;
}

COMMAND("convert", "Turn a perf.data or another profile into a profile", run);
