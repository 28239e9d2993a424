// sprof compare: is one command faster than another?
#include "compare/compare.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "listing.h"

enum { OPTION_JSON = 256, OPTION_PRECISION, OPTION_TIME_LIMIT, OPTION_ROUNDS, OPTION_TIMING };

struct request {
  struct sprof_comparison comparison;
  bool json;
};

static enum sprof_timing parse_timing(const struct argp_state *state, const char *text) {
  for (enum sprof_timing timing = 0; timing < SPROF_TIMINGS; timing++)
    if (!strcmp(text, sprof_timing_words[timing]))
      return timing;
  argp_error(state, "--timing takes auto, apart or together, not '%s'", text);
  return SPROF_TIMING_AUTO;
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
  struct request *request = state->input;
  struct sprof_comparison *comparison = &request->comparison;
  switch (key) {
  case OPTION_JSON:
    request->json = true;
    return 0;
  case OPTION_PRECISION:
    comparison->precision = parse_number(state, "--precision", value, 0.01, 100) / 100;
    return 0;
  case OPTION_TIME_LIMIT:
    comparison->time_limit = parse_number(state, "--time-limit", value, 0.001, 1e9);
    return 0;
  case OPTION_ROUNDS:
    comparison->wanted_rounds =
        (size_t)parse_number(state, "--rounds", value, 1, SPROF_MOST_ROUNDS);
    return 0;
  case OPTION_TIMING:
    comparison->timing = parse_timing(state, value);
    return 0;
  case ARGP_KEY_ARG:
    if (!value[strspn(value, " \t\r\n")])
      argp_error(state, "a command is empty");
    sprof_push(&comparison->contenders, {.command = value});
    return 0;
  case ARGP_KEY_END:
    if (comparison->contenders.count < 2)
      argp_error(state, "give two commands, each in quotes");
    return 0;
  default:
    return ARGP_ERR_UNKNOWN;
  }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"json", OPTION_JSON, NULL, 0, "Print JSON", 0},
            {"precision", OPTION_PRECISION, "PERCENT", 0,
             "Stop when the interval reaches no further to either side (default: 0.75)", 0},
            {"time-limit", OPTION_TIME_LIMIT, "SECONDS", 0,
             "Or stop after this time, but not before 8 rounds (default: 60)", 0},
            {"rounds", OPTION_ROUNDS, "N", 0, "Run just so many rounds instead", 0},
            {"timing", OPTION_TIMING, "HOW", 0,
             "apart (one after another, by wall time), together (at once on one processor, by CPU "
             "time), or auto (default)",
             0},
            {0}},
    .parser = parse_option,
    .args_doc = "'COMMAND A' 'COMMAND B'...",
    .doc = "Time shell commands, and give the speed-up over the first with its 95% interval.\v"
           "Each runs many times, with empty standard input. One that fails is an error, and "
           "differences in their standard output are reported."};

// The cursor is left at the start of the line, so that whatever comes next replaces it.
static void show_progress(const struct sprof_comparison *comparison, double share_done) {
  static const char bar[] = "####################";
  int width = sizeof bar - 1;
  fprintf(stderr, "\033[Ksprof: [%-*.*s] round %zu", width, (int)(share_done * width), bar,
          comparison->rounds + 1);
  if (comparison->rounds)
    fprintf(stderr, ", speed-up so far %.3f", comparison->contenders.items[1].speedup.estimate);
  fputc('\r', stderr);
}

static void show_nothing(const struct sprof_comparison *comparison, double share_done) {
  (void)comparison;
  (void)share_done;
}

static bool has_same_output(const struct sprof_contender *a, const struct sprof_contender *b) {
  return a->output == b->output && !a->output_varies && !b->output_varies;
}

static void report_doubts(const struct sprof_comparison *comparison) {
  const double shortest = 0.005;
  const struct sprof_contender *first = comparison->contenders.items;
  bool is_short = false;
  sprof_foreach (contender, &comparison->contenders) {
    is_short |= contender->seconds < shortest;
    if (contender->output_varies)
      fprintf(stderr, "sprof: the output of '%s' differs from run to run\n", contender->command);
    else if (!first->output_varies && contender->output != first->output)
      fprintf(stderr, "sprof: the output of '%s' differs from that of '%s'\n", contender->command,
              first->command);
  }
  if (is_short)
    print_notice("much of so short a run is the start of the shell; give the commands more work");
}

static json_t *json_bound(double bound) {
  return bound > 0 && isfinite(bound) ? json_real(bound) : json_null();
}

static json_t *json_result(const struct sprof_contender *first,
                           const struct sprof_contender *contender) {
  const struct sprof_interval *speedup = &contender->speedup;
  return json_pack("{sf so so sb}", "speedup", speedup->estimate, "low", json_bound(speedup->low),
                   "high", json_bound(speedup->high), "same_output",
                   has_same_output(first, contender));
}

static void print_as_json(const struct sprof_comparison *comparison) {
  const struct sprof_contender *first = comparison->contenders.items;
  json_t *root = json_result(first, first + 1), *commands = json_array();
  sprof_foreach (contender, &comparison->contenders) {
    json_t *row =
        json_pack("{so sf}", "command", sprof_json_text(sprof_as_utf8, contender->command),
                  "seconds", contender->seconds);
    json_object_update_new(row, json_result(first, contender));
    json_array_append_new(commands, row);
  }
  json_object_update_new(root,
                         json_pack("{so ss so}", "rounds", json_count(comparison->rounds), "timing",
                                   sprof_timing_words[comparison->timing], "commands", commands));
  print_json(root);
}

static void print_verdict(char label, struct sprof_interval speedup) {
  if (isinf(speedup.high)) {
    printf("Speed-up of %c: %.3f, from too few rounds to tell it from A\n", label,
           speedup.estimate);
    return;
  }
  printf("Speed-up of %c: %.3f, with 95%% confidence from %.3f to %.3f\n", label, speedup.estimate,
         speedup.low, speedup.high);
  if (sprof_interval_holds_one(speedup))
    printf("A and %c cannot be told apart.\n", label);
  else if (speedup.estimate > 1)
    printf("%c is %.1f%% faster than A.\n", label, 100 * (speedup.estimate - 1));
  else
    printf("%c is slower: it takes %.1f%% longer than A.\n", label,
           100 * (1 / speedup.estimate - 1));
}

static char label_of(size_t index) {
  return (char)('A' + index % 26);
}

static void print_as_text(const struct sprof_comparison *comparison) {
  const struct sprof_contender *contenders = comparison->contenders.items;
  for (size_t i = 0; i < comparison->contenders.count; i++) {
    SPROF_AUTO char *command = sprof_printable(contenders[i].command);
    printf("%c %10.1f ms  %s\n", label_of(i), 1000 * contenders[i].seconds, command);
  }
  printf("Rounds: %zu, timed %s\n", comparison->rounds,
         comparison->timing == SPROF_TIMING_TOGETHER ? "together on one processor, by CPU time"
                                                     : "apart, by wall time");
  for (size_t i = 1; i < comparison->contenders.count; i++)
    print_verdict(label_of(i), contenders[i].speedup);
  if (!comparison->is_precise && !comparison->wanted_rounds &&
      comparison->rounds < SPROF_MOST_ROUNDS)
    puts("The time ran out first. A greater --time-limit would narrow the interval.");
}

static int run(int argc, char **argv) {
  bool terminal = isatty(STDERR_FILENO);
  struct request request = {.comparison = {.precision = 0.0075,
                                           .time_limit = 60,
                                           .progress = terminal ? show_progress : show_nothing}};
  if (argp_parse(&parser, argc, argv, 0, NULL, &request))
    return STATUS_USAGE;
  signal(SIGCHLD, SIG_DFL); // if it was ignored, no child's status would be kept
  struct sprof_error *error = sprof_compare(&request.comparison);
  if (terminal)
    fputs("\033[K", stderr);
  if (!error) {
    report_doubts(&request.comparison);
    (request.json ? print_as_json : print_as_text)(&request.comparison);
  }
  sprof_comparison_deinit(&request.comparison);
  return conclude(error);
}

COMMAND("compare", "Tell whether one command is faster than another", run);
