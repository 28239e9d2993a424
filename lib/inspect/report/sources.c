#include "sources.h"

#include <fts.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "fit.h"
#include "inspect/printable.h"
#include "support/file.h"
#include "support/lines.h"
#include "support/table.h"

enum { MAX_LINES = 20000, MAX_LINE_LENGTH = 400 };

struct source {
  char *found;    // NULL if nothing is
  unsigned tail;  // how many components of the path it has
  bool ambiguous; // another file has as many
  struct sprof_file file;
  struct source_text text;
};

void sprof_sources_init(struct sources *sources) {
  *sources = (struct sources){.by_path = sprof_table_create(sizeof(struct source))};
}

void sprof_sources_deinit(struct sources *sources) {
  for (size_t i = 0; i < sprof_table_count(sources->by_path); i++) {
    struct source *source = sprof_table_value(sources->by_path, i);
    free(source->found);
    free(source->text.starts.items);
    sprof_file_deinit(&source->file);
  }
  sprof_table_destroy(sources->by_path);
}

void sprof_sources_want(struct sources *sources, const char *path) {
  if (*path)
    sprof_table_get(sources->by_path, path, strlen(path), NULL);
}

static void offer_file(struct sources *sources, const char *file) {
  for (size_t i = 0; i < sprof_table_count(sources->by_path); i++) {
    struct source *source = sprof_table_value(sources->by_path, i);
    unsigned tail = sprof_path_common_tail(sprof_table_key(sources->by_path, source), file);
    if (tail > source->tail) {
      free(source->found);
      *source = (struct source){.found = xstrdup(file), .tail = tail};
    } else if (tail && tail == source->tail && strcmp(file, source->found) != 0) {
      source->ambiguous = true;
    }
  }
}

static struct sprof_error *search_folder(struct sources *sources, const char *folder) {
  SPROF_AUTO char *root = realpath(folder, NULL);
  FTS *walk = root ? fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL) : NULL;
  if (!walk)
    return sprof_error_system("%s: cannot look for source files there", folder);
  for (const FTSENT *entry; (entry = fts_read(walk));)
    if (entry->fts_info == FTS_F)
      offer_file(sources, entry->fts_path);
  fts_close(walk);
  return NULL;
}

static bool is_file_below(const char *path) {
  struct stat status;
  return *path != '/' && strncmp(path, "../", 3) != 0 && !strstr(path, "/../") &&
         !stat(path, &status) && S_ISREG(status.st_mode);
}

static struct sprof_error *load(struct source *source, const char *path) {
  SPROF_TRY(sprof_file_init(&source->file, path));
  const uint8_t *data = source->file.data;
  source->text.data = (const char *)data;
  size_t size = source->file.size, start = size >= 3 && !memcmp(data, "\xef\xbb\xbf", 3) ? 3 : 0;
  while (start < size) {
    sprof_push(&source->text.starts, start);
    start += sprof_line_size(data + start, size - start);
  }
  sprof_push(&source->text.starts, size);
  return NULL;
}

struct sprof_error *sprof_sources_find(struct sources *sources, struct sprof_report *report) {
  sprof_foreach (folder, &report->source_folders)
    SPROF_TRY(search_folder(sources, *folder));
  report->files_wanted = sprof_table_count(sources->by_path);
  report->files_found = 0;
  for (size_t i = 0; i < report->files_wanted; i++) {
    struct source *source = sprof_table_value(sources->by_path, i);
    const char *path = sprof_table_key(sources->by_path, source);
    if (source->found && !source->ambiguous)
      path = source->found;
    else if (!is_file_below(path))
      continue;
    SPROF_TRY(load(source, path));
    report->files_found++;
  }
  return NULL;
}

// Without white space at its end, and with tabs expanded.
static json_t *quote_line(const struct source *source, size_t number) {
  char text[MAX_LINE_LENGTH + 8];
  size_t length = 0, at = source->text.starts.items[number - 1],
         end = source->text.starts.items[number];
  for (; at < end && length < MAX_LINE_LENGTH; at++) {
    char byte = (char)source->file.data[at];
    size_t width = byte == '\t' ? 8 - length % 8 : 1;
    memset(text + length, byte == '\t' || !byte ? ' ' : byte, width);
    length += width;
  }
  while (length && strchr(" \f\r\n", text[length - 1]))
    length--;
  text[length] = 0;
  return sprof_json_text(sprof_printable, text);
}

struct span {
  int64_t first, last;
};

static void cover(struct span *span, int32_t offset) {
  if (offset < span->first && offset >= -MAX_LINES_BEFORE)
    span->first = offset;
  if (offset > span->last && offset < MAX_LINES)
    span->last = offset;
}

// The lines of a unit's static initializers are those of many files.
static bool is_made_by_compiler(const struct sprof_symbol *symbol) {
  return strstr(symbol->name, "__static_initialization_and_destruction_") ||
         strstr(symbol->name, "_GLOBAL__sub_");
}

json_t *sprof_sources_quote(struct sources *sources, const struct sprof_instance *instance,
                            struct sprof_shape_line *positions) {
  const struct sprof_symbol *symbol = instance->symbol;
  const struct source *source =
      sprof_table_find(sources->by_path, symbol->path, strlen(symbol->path));
  if (!source || !symbol->line || is_made_by_compiler(symbol) || !source->text.starts.count)
    return NULL;
  struct fit fit = sprof_fit_function(&source->text, instance);
  struct span span = {0};
  sprof_foreach (record, &instance->records)
    cover(&span, record->key.line);
  sprof_foreach (child, &instance->children)
    cover(&span, (*child)->site.line);
  if (symbol->shape && positions) {
    sprof_place_conditionals(&source->text, symbol->shape, fit, positions);
    sprof_foreach (line, &symbol->shape->lines)
      cover(&span, line->line);
  }

  int64_t first = fit.line + span.first > 0 ? fit.line + span.first : 1;
  int64_t last = fit.line + (span.last < fit.misfit ? span.last : fit.misfit - 1);
  json_t *lines = json_array();
  for (int64_t number = first; number <= last && number < (int64_t)source->text.starts.count;
       number++)
    json_array_append_new(lines, quote_line(source, (size_t)number));
  sources->changed_functions += fit.misfit != FITS_THROUGHOUT;
  return json_pack("{sI sI so so*}", "line", (json_int_t)fit.line, "first", (json_int_t)first,
                   "lines", lines, "changed",
                   fit.misfit != FITS_THROUGHOUT ? json_integer(fit.misfit) : NULL);
}
