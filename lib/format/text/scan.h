// The words of the text form. The first failure sticks: every later word is 0 or "", and there are
// no more lines.
#ifndef SPROF_FORMAT_TEXT_SCAN_H
#define SPROF_FORMAT_TEXT_SCAN_H

#include "profile/symbol.h"
#include "support/lines.h"

struct scanner {
  struct sprof_lines lines;
  const char *at, *end; // what is left of the line
  struct sprof_pool *pool;
  struct sprof_buffer scratch;
  struct sprof_error *error; // names the line
};

// Names go to `pool`. Deinitializing leaves the error to the caller.
void sprof_scan_init(struct scanner *in, const void *data, size_t size, struct sprof_pool *pool);
void sprof_scan_deinit(struct scanner *in);

// `complaint` finishes the sentence "line N: ".
void sprof_scan_fail(struct scanner *in, const char *complaint);

// Steps to the next line, once this one is used up. The end of the data is a failure.
bool sprof_scan_line(struct scanner *in);

// Fails unless only blank lines and comments are left.
void sprof_scan_finish(struct scanner *in);

// Takes the keyword, or the "name=" of an option, if it comes next.
bool sprof_scan_word(struct scanner *in, const char *word);

uint64_t sprof_scan_number(struct scanner *in, uint64_t most);
uint64_t sprof_scan_hex(struct scanner *in, uint64_t most);
struct sprof_key sprof_scan_key(struct scanner *in);

// Interned in the pool.
const char *sprof_scan_name(struct scanner *in);

// The index of the one of `words` that comes next.
unsigned sprof_scan_choice(struct scanner *in, const char *const *words, unsigned count);

// Words and numbers joined by commas. `words` names the bits from the lowest, and ends with NULL.
uint32_t sprof_scan_set(struct scanner *in, const char *const *words);

#endif
