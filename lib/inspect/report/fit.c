#include "fit.h"

#include <libiberty/demangle.h>
#include <libiberty/libiberty.h>
#include <libiberty/safe-ctype.h>
#include <stdlib.h>

#include "support/search.h"

enum { MAX_CANDIDATES = 1000, MAX_CONDITIONAL_SIZE = 4000, NEAR_EDGES = 32 };

static bool has_line(const struct source_text *text, int64_t line) {
  return line >= 1 && line < (int64_t)text->starts.count;
}

static int64_t line_at(const struct source_text *text, size_t at) {
  return (int64_t)sprof_lower_bound(start, &text->starts, *start <= at);
}

static bool is_in_word(char byte) {
  return ISIDNUM(byte) || byte & 0x80;
}

// NULL if there is no such place.
static const char *byte_at(const struct source_text *text, int64_t line, uint32_t column) {
  if (!has_line(text, line) || !column)
    return NULL;
  size_t at = text->starts.items[line - 1] + column - 1;
  return at < text->starts.items[line] ? text->data + at : NULL;
}

// Without a column, any text on the line will do.
static bool has_token(const struct source_text *text, int64_t line, uint32_t column) {
  const char *at;
  if (!column) {
    while ((at = byte_at(text, line, ++column)) && ISSPACE(*at))
      continue;
    return at;
  }
  at = byte_at(text, line, column);
  return at && !ISSPACE(*at) && !(column > 1 && is_in_word(*at) && is_in_word(at[-1]));
}

static void try_position(const struct source_text *text, struct fit *fit, int32_t offset,
                         uint32_t column) {
  if (offset >= -MAX_LINES_BEFORE && offset < fit->misfit &&
      !has_token(text, fit->line + offset, column))
    fit->misfit = offset;
}

static struct fit fit_at(const struct source_text *text, const struct sprof_instance *instance,
                         int64_t line) {
  struct fit fit = {line, FITS_THROUGHOUT};
  const struct sprof_shape *shape = instance->symbol->shape;
  try_position(text, &fit, 0, 0);
  if (shape)
    sprof_foreach (position, &shape->lines)
      try_position(text, &fit, position->line, position->column);
  else
    sprof_foreach (record, &instance->records)
      try_position(text, &fit, record->key.line, 0);
  return fit;
}

// The last word of the name, outside template arguments; "" for an operator. The caller frees it.
static char *word_in_source(const char *linkage_name) {
  SPROF_AUTO char *stem = xstrndup(linkage_name, sprof_name_stem(linkage_name));
  SPROF_AUTO char *demangled = cplus_demangle_v3(stem, 0);
  const char *name = demangled ? demangled : stem, *word = name;
  int depth = 0;
  for (const char *at = name; *at; at++) {
    depth += (*at == '<' || *at == '[') - (*at == '>' || *at == ']');
    if (!depth && (*at == ':' || *at == '~'))
      word = at + 1;
  }
  size_t length = 0;
  while (is_in_word(word[length]))
    length++;
  return xstrndup(word, demangled && strstr(name, "operator") ? 0 : length);
}

// The next whole `word` in the bytes from `at` to `end`; or `end`.
static size_t find_word(const struct source_text *text, size_t at, size_t end, const char *word) {
  size_t length = strlen(word);
  for (const char *found; length && (found = memmem(text->data + at, end - at, word, length));) {
    size_t start = (size_t)(found - text->data);
    at = start + length;
    if (!(start && is_in_word(found[-1])) && !(at < end && is_in_word(found[length])))
      return start;
  }
  return end;
}

static bool is_on_line(const struct source_text *text, int64_t line, const char *word) {
  if (!has_line(text, line))
    return false;
  size_t end = text->starts.items[line];
  return find_word(text, text->starts.items[line - 1], end, word) < end;
}

// A name that a macro makes is on no line.
struct fit sprof_fit_function(const struct source_text *text,
                              const struct sprof_instance *instance) {
  SPROF_AUTO char *word = word_in_source(instance->symbol->name);
  struct fit unmoved = fit_at(text, instance, instance->symbol->line);
  bool is_named = is_on_line(text, unmoved.line, word);
  if (is_named && unmoved.misfit == FITS_THROUGHOUT)
    return unmoved;
  struct fit best = is_named ? unmoved : (struct fit){0, INT32_MIN};
  size_t end = text->starts.items[text->starts.count - 1], at = 0;
  for (int i = 0; i < MAX_CANDIDATES && (at = find_word(text, at, end, word)) < end; i++) {
    struct fit moved = fit_at(text, instance, line_at(text, at++));
    if (moved.misfit > best.misfit ||
        (moved.misfit == best.misfit &&
         llabs(moved.line - unmoved.line) < llabs(best.line - unmoved.line)))
      best = moved;
  }
  if (!best.line)
    return unmoved;
  // Lines without columns fit nearly anywhere, so a call could be taken for the definition.
  if (!instance->symbol->shape)
    return (struct fit){unmoved.line, is_named ? unmoved.misfit : -MAX_LINES_BEFORE};
  return best.misfit == FITS_THROUGHOUT || unmoved.misfit != FITS_THROUGHOUT ? best : unmoved;
}

static bool is_lone_colon(const struct source_text *text, const char *at) {
  const char *end = text->data + text->starts.items[text->starts.count - 1];
  return *at == ':' && (at == text->data || at[-1] != ':') && (at + 1 == end || at[1] != ':');
}

// NULL if there is none.
static const char *question_mark_of(const struct source_text *text, const char *colon) {
  const char *at = colon;
  for (int open = 1; open;) {
    if (at == text->data || colon - at > MAX_CONDITIONAL_SIZE || *--at == ';')
      return NULL;
    open += is_lone_colon(text, at) - (*at == '?');
  }
  return at;
}

// The nearest byte in that direction that is no white space.
static const char *beside(const struct source_text *text, const char *from, int step) {
  size_t at = (size_t)(from - text->data), end = text->starts.items[text->starts.count - 1];
  do
    at += (size_t)step;
  while (at < end && ISSPACE(text->data[at]));
  return at < end ? text->data + at : from;
}

// The first position of another block that leads where `edge` does; NULL if none is near.
static const struct sprof_shape_line *other_arm(const struct sprof_shape *shape, size_t edge) {
  const struct sprof_shape_edge *edges = shape->edges.items;
  for (size_t i = edge > NEAR_EDGES ? edge - NEAR_EDGES : 0;
       i < edge + NEAR_EDGES && i < shape->edges.count; i++) {
    size_t first = sprof_lower_bound(line, &shape->lines, line->block < edges[i].from);
    if (i != edge && edges[i].to == edges[edge].to && first < shape->lines.count &&
        shape->lines.items[first].block == edges[i].from)
      return &shape->lines.items[first];
  }
  return NULL;
}

// For a block that has only the colon. GCC may have swapped the arms, so only the other one's
// position tells which this is. NULL if that cannot be told.
static const char *operand_of(const struct source_text *text, const struct sprof_shape *shape,
                              struct fit fit, uint32_t block, const char *mark, const char *colon) {
  size_t edge = sprof_lower_bound(item, &shape->edges, item->from < block);
  if (edge == shape->edges.count || shape->edges.items[edge].from != block ||
      shape->edges.items[edge].kind != SPROF_EDGE_PLAIN)
    return beside(text, mark, -1);
  const struct sprof_shape_line *other = other_arm(shape, edge);
  const char *taken = other ? byte_at(text, fit.line + other->line, other->column) : NULL;
  if (!taken || taken <= mark || taken == colon)
    return NULL;
  return beside(text, taken < colon ? colon : mark, 1);
}

void sprof_place_conditionals(const struct source_text *text, const struct sprof_shape *shape,
                              struct fit fit, struct sprof_shape_line *lines) {
  for (struct sprof_shape_line *at = lines, *end = lines + shape->lines.count; at < end; at++) {
    const char *colon =
        at->line < fit.misfit ? byte_at(text, fit.line + at->line, at->column) : NULL;
    const char *mark = colon && is_lone_colon(text, colon) ? question_mark_of(text, colon) : NULL;
    if (!mark)
      continue;
    bool is_first = at == lines || at[-1].block != at->block;
    bool is_last = at + 1 == end || at[1].block != at->block;
    if (!is_first) {
      *at = at[-1];
      continue;
    }
    const char *operand = is_last ? operand_of(text, shape, fit, at->block, mark, colon) : NULL;
    size_t place = (size_t)((operand ? operand : beside(text, mark, -1)) - text->data);
    int64_t line = line_at(text, place);
    if (line) {
      at->line = (int32_t)(line - fit.line);
      at->column = operand ? (uint32_t)(place - text->starts.items[line - 1] + 1) : 0;
    }
  }
}
