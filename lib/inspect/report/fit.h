// Whether a source file is still the one that was profiled. A profile holds no text, but it has the
// line and column at which each statement begins, and a token must begin there.
#ifndef SPROF_INSPECT_REPORT_FIT_H
#define SPROF_INSPECT_REPORT_FIT_H

#include "profile/profile.h"

struct source_text {
  const char *data;
  SPROF_VECTOR(size_t) starts; // of the lines, and then the end
};

// A position that lies further before a function's name is from an #include or a #line.
enum { MAX_LINES_BEFORE = 4 };

#define FITS_THROUGHOUT INT32_MAX

struct fit {
  int64_t line;   // where the function's name now is
  int32_t misfit; // the offset of the first line that has changed
};

// Follows a function that has moved within its file.
struct fit sprof_fit_function(const struct source_text *text,
                              const struct sprof_instance *instance);

// GCC puts the test of `a ? b : c` and the ends of both arms at the colon. This moves each of them
// in `lines`, a copy of the shape's, to its own operand. An arm that cannot be told from the other
// goes to the test's line, with the column 0.
void sprof_place_conditionals(const struct source_text *text, const struct sprof_shape *shape,
                              struct fit fit, struct sprof_shape_line *lines);

#endif
