// What the subcommands share.
#ifndef SPROF_COMMAND_H
#define SPROF_COMMAND_H

#include <argp.h>

#include "format/format.h"

enum { STATUS_DONE, STATUS_FAILED, STATUS_USAGE };

struct command {
  const char *name, *summary;
  int (*run)(int argc, char **argv); // argv[0] is "sprof NAME"; returns the exit status
};

// Each subcommand's file registers it.
#define COMMAND(name, summary, run)                                                                \
  static const struct command command_ = {name, summary, run};                                     \
  __attribute__((used, section("sprof_commands"))) static const struct command *const entry_ =     \
      &command_

// One line on standard error.
void print_notice(const char *message);

// The exit status for `error`, which is printed and destroyed. NULL is success.
int conclude(struct sprof_error *error);

// An option's value, which must be a number within the bounds; otherwise a usage error ends the
// run.
double parse_number(const struct argp_state *state, const char *option, const char *text,
                    double least, double most);

// For --skip-bad.
struct skipping {
  bool is_wanted;
  size_t inputs, skipped;
};

#define SKIP_BAD_HELP "Go on past inputs that cannot be read, and name them"

// Takes over an input's error, which may be NULL, and returns it unless the input is skipped. The
// last one cannot be.
struct sprof_error *skip_if_bad(struct skipping *skipping, struct sprof_error *error);

// How much longer to record for the wanted coverage, in words. The caller frees them.
char *advise_longer_recording(double coverage, double wanted);

#define FORMAT_HELP                                                                                \
  "sprof (default), text, afdo2 (GCC 12 to 15), afdo3 (GCC 16), llvm-text, llvm-binary, pprof "    \
  "or symbol-order"

// The path that the value of -o stands for.
static inline const char *output_path(const char *value) {
  return value[0] == '-' && !value[1] ? "/dev/stdout" : value;
}

// The format that the value of --to names; otherwise a usage error ends the run.
enum sprof_format parse_format(const struct argp_state *state, const char *text);

#endif
