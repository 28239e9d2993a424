#include "command.h"

#include <stdio.h>
#include <stdlib.h>

#include "profile/coverage.h"

void print_notice(const char *message) {
  fprintf(stderr, "sprof: %s\n", message);
}

int conclude(struct sprof_error *error) {
  if (!error)
    return STATUS_DONE;
  print_notice(error->message);
  sprof_error_destroy(error);
  return STATUS_FAILED;
}

double parse_number(const struct argp_state *state, const char *option, const char *text,
                    double least, double most) {
  char *end;
  double value = strtod(text, &end);
  if (end == text || *end || !(value >= least && value <= most))
    argp_error(state, "%s takes a number from %.10g to %.10g, not '%s'", option, least, most, text);
  return value;
}

struct sprof_error *skip_if_bad(struct skipping *skipping, struct sprof_error *error) {
  if (!error || !skipping->is_wanted)
    return error;
  print_notice(sprof_error_prefix(error, "skipped")->message);
  sprof_error_destroy(error);
  return ++skipping->skipped < skipping->inputs
             ? NULL
             : sprof_error_create("no input could be read, so nothing was written");
}

char *advise_longer_recording(double coverage, double wanted) {
  if (wanted >= 100)
    return sprof_asprintf("only --exact reaches %g%%", wanted);
  double times = sprof_times_as_long(coverage, wanted) + 0.05;
  return sprof_asprintf("record about %.*f times as long for %g%%", times < 10, times, wanted);
}

enum sprof_format parse_format(const struct argp_state *state, const char *text) {
  for (enum sprof_format format = 0; format < SPROF_OUTPUT_FORMATS; format++)
    if (!strcmp(text, sprof_format_name(format)))
      return format;
  argp_error(state, "--to takes " FORMAT_HELP ", not '%s'", text);
  return SPROF_FORMAT_NATIVE;
}
