// Symbolizing takes a while, and held threads must not wait for it; so a copy of the worker does
// it.
#include <stdio.h>
#include <unistd.h>

#include "export/export.h"
#include "symbolize/symbolize.h"
#include "worker.h"

void sprof_report_error(struct sprof_report *report, struct sprof_error *error) {
  if (error && !*report->error)
    snprintf(report->error, sizeof report->error, "%s", error->message);
  sprof_error_destroy(error);
}

static struct sprof_error *write_profile(const struct sprof_assignment *assignment,
                                         const struct sprof_recording *recording, bool last) {
  const struct sprof_record_options *options = assignment->options;
  // Only the last save is worth putting elsewhere.
  if (!last)
    SPROF_TRY(sprof_output_check(options->output, &sprof_profile_kind));
  const struct sprof_symbolize_options symbolizing = {.notice = last ? options->notice : NULL};
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  SPROF_TRY(sprof_symbolize(recording, &symbolizing, &profile));
  // The command may yet fail.
  if (options->command)
    SPROF_TRY(sprof_backup_take(&assignment->report->result.backup, options->output,
                                &sprof_profile_kind));
  return sprof_profile_write(profile, SPROF_FORMAT_NATIVE, options->output);
}

pid_t sprof_save(const struct sprof_assignment *assignment, const struct sprof_recording *recording,
                 bool last) {
  pid_t pid = fork();
  if (pid)
    return pid;
  struct sprof_error *error = write_profile(assignment, recording, last);
  if (last) {
    sprof_report_error(assignment->report, error);
  } else if (error && assignment->options->pid && !assignment->report->warned) {
    // Better known now than after hours. A command may yet come to code that can be mapped.
    assignment->report->warned = true;
    assignment->options->notice(sprof_error_prefix(error, "nothing is saved so far")->message);
  }
  _exit(0);
}
