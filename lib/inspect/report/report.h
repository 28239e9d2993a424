// A profile as one self-contained HTML page (docs/report.md).
#ifndef SPROF_INSPECT_REPORT_REPORT_H
#define SPROF_INSPECT_REPORT_REPORT_H

#include "inspect/check/check.h"
#include "support/output.h"

struct sprof_report {
  const char *title;
  const struct sprof_profile *profile;
  const struct sprof_profile *earlier; // to compare with; may be NULL
  const char *earlier_title;
  const struct sprof_check *check; // of `profile`, with its decisions; may be NULL
  SPROF_VECTOR(const char *) source_folders;
  // Out: of the source files that the page would show.
  size_t files_wanted, files_found, changed_functions;
};

// A page may replace an earlier one, but no other HTML.
extern const struct sprof_output_kind sprof_page_kind;

// All that the page shows, for its script.
struct sprof_error *sprof_report_contents(struct sprof_report *report, json_t **ret);

// Appends the page to `out`.
struct sprof_error *sprof_report_write(struct sprof_report *report, struct sprof_buffer *out);

#endif
