// Picks the subcommand.
#include <libiberty/libiberty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "support/memory.h"
#include "support/parameter.h"
#include "support/version.h"

// argp looks for this among the exported symbols.
__attribute__((visibility("default"))) const char *argp_program_version = "sprof " SPROF_VERSION;

// The linker gathers the entries that COMMAND makes.
extern const struct command *const first_command[] __asm__("__start_sprof_commands");
extern const struct command *const end_of_commands[] __asm__("__stop_sprof_commands");

struct choice {
  const struct command *command;
  int argc;
  char **argv;
};

enum { OPTION_PARAMETER = 256 };

static error_t set_parameters(const char *assignments, struct argp_state *state) {
  if (!strcmp(assignments, "help")) {
    sprof_parameters_print(stdout);
    exit(EXIT_SUCCESS);
  }
  struct sprof_error *error = sprof_parameters_set(assignments);
  if (error)
    argp_error(state, "%s", error->message);
  return 0;
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
  struct choice *choice = state->input;
  if (key == OPTION_PARAMETER)
    return set_parameters(value, state);
  if (key == ARGP_KEY_NO_ARGS)
    argp_error(state, "no command given");
  if (key != ARGP_KEY_ARG)
    return ARGP_ERR_UNKNOWN;
  for (const struct command *const *command = first_command; command < end_of_commands; command++)
    if (!strcmp(value, (*command)->name))
      *choice =
          (struct choice){*command, state->argc - state->next + 1, state->argv + state->next - 1};
  if (!choice->command)
    argp_error(state, "unknown command '%s'", value);
  state->next = state->argc;
  return 0;
}

static struct choice choose(int argc, char **argv) {
  SPROF_AUTO SPROF_VECTOR(struct argp_option) help = {0};
  sprof_push(&help, {.doc = "Commands:"});
  for (const struct command *const *command = first_command; command < end_of_commands; command++)
    sprof_push(&help, {.name = (*command)->name,
                       .flags = OPTION_DOC | OPTION_NO_USAGE,
                       .doc = (*command)->summary});
  sprof_push(&help, {.doc = "Options:", .group = -1});
  sprof_push(&help, {.name = "param",
                     .key = OPTION_PARAMETER,
                     .arg = "NAME=VALUE",
                     .doc = "Set a tuning constant, for an experiment; 'help' lists them"});
  sprof_push(&help, {0});
  const struct argp parser = {
      .options = help.items,
      .parser = parse_option,
      .args_doc = "COMMAND [ARGUMENT...]",
      .doc = "Sample a program, and have GCC optimize it by how it really runs.\v"
             "'sprof COMMAND --help' describes a command. Exit status: 0 done, 1 failed, 2 wrong "
             "usage."};
  struct choice choice = {0};
  if (argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &choice) || !choice.command)
    exit(STATUS_USAGE);
  return choice;
}

// Output that could not be written must not look like success.
static void flush_output(void) {
  if (fflush(stdout) || ferror(stdout))
    _exit(conclude(sprof_error_system("cannot write standard output")));
}

int main(int argc, char **argv) {
  argp_err_exit_status = STATUS_USAGE;
  xmalloc_set_program_name("sprof");
  atexit(flush_output);
  struct choice choice = choose(argc, argv);
  SPROF_AUTO char *name = sprof_asprintf("sprof %s", choice.command->name);
  choice.argv[0] = name;
  return choice.command->run(choice.argc, choice.argv);
}
