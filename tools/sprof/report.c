// sprof report: a profile as a web page.
#include "inspect/report/report.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "command.h"
#include "format/store.h"

enum { OPTION_BINARY = 256, OPTION_SOURCE };

struct request {
  const char *earlier, *profile, *output;
  SPROF_VECTOR(const char *) binaries;
  struct sprof_report report;
};

static error_t parse_option(int key, char *value, struct argp_state *state) {
  struct request *request = state->input;
  switch (key) {
  case 'o':
    request->output = output_path(value);
    return 0;
  case OPTION_BINARY:
    sprof_push(&request->binaries, value);
    return 0;
  case OPTION_SOURCE:
    sprof_push(&request->report.source_folders, value);
    return 0;
  case ARGP_KEY_ARG:
    if (request->earlier)
      argp_error(state, "one profile too many: '%s'", value);
    request->earlier = request->profile;
    request->profile = value;
    return 0;
  case ARGP_KEY_END:
    if (!request->profile || !request->output)
      argp_error(state, "name a profile, and the page to write with -o");
    return 0;
  default:
    return ARGP_ERR_UNKNOWN;
  }
}

static struct sprof_error *write_page(const struct request *request) {
  SPROF_TRY(sprof_output_check(request->output, &sprof_page_kind));
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL, *earlier = NULL;
  uint64_t checksum;
  SPROF_TRY(sprof_store_read(request->profile, &checksum, &profile));
  struct sprof_report report = request->report;
  report.title = lbasename(request->profile);
  report.profile = profile;
  if (request->earlier) {
    SPROF_TRY(sprof_profile_read(request->earlier, &earlier));
    report.earlier = earlier;
    report.earlier_title = lbasename(request->earlier);
  }
  SPROF_AUTO struct sprof_decisions decisions = {0};
  SPROF_CLEANUP(sprof_check_deinit) struct sprof_check check;
  sprof_check_init(&check, profile, checksum);
  if (request->binaries.count) {
    check.decisions = &decisions;
    SPROF_TRY(sprof_check_files(&check, request->binaries.items, request->binaries.count));
    report.check = &check;
  }
  SPROF_AUTO struct sprof_buffer page = {0};
  SPROF_TRY(sprof_report_write(&report, &page));
  SPROF_TRY(sprof_output_write(request->output, &sprof_page_kind, page.items, page.count));
  if (report.files_found < report.files_wanted) {
    SPROF_AUTO char *notice = sprof_asprintf(
        "%s: %zu of %zu source files were not found; name their folder with --source",
        request->output, report.files_wanted - report.files_found, report.files_wanted);
    print_notice(notice);
  }
  if (report.changed_functions) {
    SPROF_AUTO char *notice = sprof_asprintf(
        "%s: the source of %zu functions has changed, and is shown only as far as it fits; record "
        "again, or name the profiled version with --source",
        request->output, report.changed_functions);
    print_notice(notice);
  }
  return NULL;
}

static int run(int argc, char **argv) {
  static const struct argp_option options[] = {
      {"output", 'o', "FILE", .doc = "Write the page to FILE"},
      {"binary", OPTION_BINARY, "ELF",
       .doc = "Show what the build of ELF did with the profile, line by line; may be repeated"},
      {"source", OPTION_SOURCE, "FOLDER",
       .doc = "Look for source files anywhere under FOLDER; may be repeated"},
      {0}};
  static const struct argp parser = {
      options, parse_option, "[EARLIER] PROFILE -o FILE",
      .doc = "Write one self-contained HTML page with the hottest functions, call sites and "
             "variables, their source and their graphs. With an EARLIER profile, it also shows "
             "what grew and shrank.\vWithout --source, source files are found "
             "from the current folder. The page quotes them, so share it as you would share them."};
  struct request request = {0};
  if (argp_parse(&parser, argc, argv, 0, NULL, &request))
    return STATUS_USAGE;
  struct sprof_error *error = write_page(&request);
  free(request.binaries.items);
  free(request.report.source_folders.items);
  return conclude(error);
}

COMMAND("report", "Show a profile as a web page", run);
