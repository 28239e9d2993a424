// Takes one line of `perf script` apart. Which fields it has depends on perf's option -F.
#ifndef SPROF_COLLECT_PERF_SCRIPT_LINE_H
#define SPROF_COLLECT_PERF_SCRIPT_LINE_H

#include "events.h"
#include "spaces.h"

// Strings point into the line, and are NULL if their field is absent.
struct script_line {
  enum { LINE_OTHER, LINE_SAMPLE, LINE_FRAME, LINE_MAPPING, LINE_OTHER_RECORD } kind;
  uint32_t pid; // or the thread's number, if that is all that the line has
  const char *event, *path, *symbol, *build_id;
  bool has_address, has_offset; // a sample with a call chain has its address in the first frame
  uint64_t address, offset;     // the latter from the symbol
  struct mapping mapping;       // without its object
};

struct branch_stack {
  struct branch_entry *items;
  size_t count, capacity;
};

// Changes the text. Empties `stack`, and fills it with the line's branch stack.
struct script_line sprof_script_line_parse(char *text, struct branch_stack *stack);

#endif
