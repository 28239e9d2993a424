// Finds out how far each line of a body without a shape has moved. Calls are the anchors; that a
// line has code, and at which column, settles the lines between them. The best sequence of shifts
// is a shortest path through a table of lines by shifts.
#include <math.h>
#include <stdlib.h>

#include "pairing.h"

// What a line earns at a shift, and what it costs to change the shift from one line to the next.
#define CODE_GAIN 1.0F
#define COLUMN_GAIN 1.0F
#define CALL_GAIN 4.0F
#define NAMELESS_CALL_GAIN 2.0F // an indirect one, or another name in the same column
#define CHANGE_COST 2.5F
#define COST_PER_LINE 0.05F

enum {
  REACH = 48,          // shifts beyond the change in the function's length
  TELLING_COLUMNS = 4, // so many lines with columns say something if none of them fits
  MOST_CELLS = 1 << 22 // bounds time and memory; a larger table is made narrower
};

// A body is taken for unchanged if so many of its calls and lines find their place. Declarations,
// empty macros and jumps have a line in a binary, but no statement in a shape.
#define SNUG_CALLS 0.9
#define SNUG_LINES 0.5

// Without a call or a column to show for it, an alignment must place this share of the lines more.
#define LEAST_LINES_GAINED 0.2

// A line of the profile.
struct row {
  int32_t line;
  uint64_t samples;
  const struct sprof_record *records;
  size_t record_count;
  size_t first_callee, callee_count;
  bool is_anchor; // it has a callee that the source must name
};

struct callee {
  const struct sprof_symbol *symbol;
  uint32_t column;
};

struct survey {
  struct sprof_pairing *pairing;
  struct sprof_names *names;
  SPROF_VECTOR(struct row) rows;
  SPROF_VECTOR(struct callee) callees;
};

static void survey_deinit(struct survey *survey) {
  free(survey->rows.items);
  free(survey->callees.items);
}

// Libraries have reserved names for their own variants of a function, as in __strlen_avx2, and the
// compiler makes such calls of its own.
static void add_callee(struct survey *survey, struct row *row, const struct sprof_symbol *symbol,
                       uint32_t column) {
  row->is_anchor |= symbol->name[0] != '_' || symbol->name[1] == 'Z';
  row->callee_count++;
  sprof_push(&survey->callees, {symbol, column});
}

static void list_rows(struct survey *survey, const struct sprof_instance *sum) {
  size_t record = 0, child = 0;
  while (record < sum->records.count || child < sum->children.count) {
    int32_t line = record < sum->records.count ? sum->records.items[record].key.line : INT32_MAX;
    if (child < sum->children.count && sum->children.items[child]->site.line < line)
      line = sum->children.items[child]->site.line;
    struct row row = {.line = line, .first_callee = survey->callees.count};
    for (; record < sum->records.count && sum->records.items[record].key.line == line; record++) {
      const struct sprof_record *item = &sum->records.items[record];
      row.records = row.record_count++ ? row.records : item;
      row.samples = sprof_add(row.samples, item->count);
      sprof_foreach (target, &item->targets)
        add_callee(survey, &row, target->callee, item->key.column);
    }
    for (; child < sum->children.count && sum->children.items[child]->site.line == line; child++) {
      const struct sprof_instance *item = sum->children.items[child];
      row.samples = sprof_add(row.samples, sprof_instance_entries(item));
      add_callee(survey, &row, item->symbol, item->site.column);
    }
    sprof_push(&survey->rows, row);
  }
}

static float call_gain(const struct survey *survey, const struct row *row, int64_t line) {
  enum { MOST_TRIED = 8 }; // an indirect call may have hundreds of targets
  float gain = 0;
  for (size_t i = 0; i < row->callee_count && i < MOST_TRIED; i++) {
    const struct callee *callee = &survey->callees.items[row->first_callee + i];
    bool agrees;
    if (sprof_callees_find(survey->pairing, survey->names, line, callee->column, callee->symbol,
                           &agrees) != SPROF_NOWHERE)
      gain = NAMELESS_CALL_GAIN;
    if (agrees)
      return CALL_GAIN;
  }
  return gain;
}

static bool shares_column(const struct row *row, struct sprof_places code) {
  for (size_t i = 0; i < row->record_count; i++) {
    struct sprof_key key = {code.items[0].key.line, 0, row->records[i].key.column};
    size_t found = sprof_places_search(&code, key);
    if (key.column && found < code.count && code.items[found].key.column == key.column)
      return true;
  }
  return false;
}

static float gain_at(const struct survey *survey, const struct row *row, int64_t line) {
  struct sprof_places code = sprof_places_on_line(&survey->pairing->lines, line);
  if (!code.count)
    return 0;
  return CODE_GAIN + (shares_column(row, code) ? COLUMN_GAIN : 0) +
         (row->callee_count ? call_gain(survey, row, line) : 0);
}

// The best way to each shift, given the totals of the row before.
struct step {
  float total;
  uint16_t from;
};

static void consider(struct step *best, float total, size_t from) {
  if (total > best->total)
    *best = (struct step){total, (uint16_t)from};
}

// Lines keep their order, so the shift falls by at most the `gap` between the rows. A long gap is
// taken for endless.
static void choose_steps(const float *totals, size_t width, int64_t gap, struct step *ret) {
  enum { LONG_GAP = 16 };
  for (size_t i = 0; i < width; i++) {
    ret[i] = (struct step){totals[i], (uint16_t)i};
    for (size_t fall = 1; gap < LONG_GAP && fall <= (size_t)gap && i + fall < width; fall++)
      consider(&ret[i], totals[i + fall] - CHANGE_COST - COST_PER_LINE * (float)fall, i + fall);
  }
  for (int falling = 0; falling <= (gap >= LONG_GAP); falling++) {
    struct step carried = {-INFINITY, 0};
    for (size_t n = 0; n < width; n++) {
      size_t i = falling ? width - 1 - n : n;
      carried.total -= COST_PER_LINE;
      consider(&ret[i], carried.total, carried.from);
      consider(&carried, totals[i] - CHANGE_COST, i);
    }
  }
}

// Tries the shifts from `least` on, of which one is 0.
static void find_shifts(struct survey *survey, int32_t least, size_t width) {
  size_t rows = survey->rows.count;
  SPROF_AUTO float *totals = SPROF_NEW(float, width);
  SPROF_AUTO struct step *steps = SPROF_NEW(struct step, width);
  SPROF_AUTO uint16_t *from = SPROF_NEW(uint16_t, rows * width);
  for (size_t i = 0; i < width; i++)
    totals[i] = (int64_t)i + least ? -INFINITY : 0;
  for (size_t row = 0; row < rows; row++) {
    const struct row *item = &survey->rows.items[row];
    choose_steps(totals, width, row ? (int64_t)item->line - item[-1].line : INT32_MAX, steps);
    for (size_t i = 0; i < width; i++) {
      from[row * width + i] = steps[i].from;
      totals[i] = steps[i].total + gain_at(survey, item, (int64_t)item->line + least + (int64_t)i);
    }
  }
  size_t best = (size_t)-least;
  for (size_t i = 0; i < width; i++)
    best = totals[i] > totals[best] ? i : best;
  sprof_reserve(&survey->pairing->shifts, rows);
  survey->pairing->shifts.count = rows;
  for (size_t row = rows; row--; best = from[row * width + best])
    survey->pairing->shifts.items[row] =
        (struct sprof_shift){survey->rows.items[row].line, least + (int32_t)best};
}

static void align(struct survey *survey) {
  const struct sprof_places *lines = &survey->pairing->lines;
  int64_t growth = (int64_t)lines->items[lines->count - 1].key.line -
                   survey->rows.items[survey->rows.count - 1].line;
  int64_t most = (int64_t)(MOST_CELLS / survey->rows.count / 2);
  most = most < INT16_MAX ? most : INT16_MAX;
  int64_t down = REACH - (growth < 0 ? growth : 0), up = REACH + (growth > 0 ? growth : 0);
  down = down < most ? down : most;
  up = up < most ? up : most;
  find_shifts(survey, (int32_t)-down, (size_t)(down + up + 1));
}

// How much of a body finds its place.
struct fit {
  struct sprof_placed lines, calls, columns;
};

static double share(struct sprof_placed placed) {
  return placed.of_records ? (double)placed.records / (double)placed.of_records : 1;
}

// Code from the braces around the body has no statement. An edit may leave any line beyond them.
static bool is_frame(const struct survey *survey, const struct row *row, int64_t line) {
  const struct sprof_places *lines = &survey->pairing->lines;
  bool is_last = row == &survey->rows.items[survey->rows.count - 1];
  return !row->callee_count && (!lines->count || line < lines->items[0].key.line ||
                                (is_last && line > lines->items[lines->count - 1].key.line));
}

static struct fit measure(const struct survey *survey) {
  struct fit fit = {0};
  sprof_foreach (row, &survey->rows) {
    int64_t line = sprof_pairing_line(survey->pairing, row->line);
    if (is_frame(survey, row, line))
      continue;
    struct sprof_places code = sprof_places_on_line(&survey->pairing->lines, line);
    bool has_call = row->callee_count && call_gain(survey, row, line) > 0;
    sprof_placed_add(&fit.lines, row->samples, code.count && (has_call || !row->is_anchor));
    if (row->is_anchor || has_call)
      sprof_placed_add(&fit.calls, row->samples, has_call);
    if (code.count && row->record_count && row->records->key.column)
      sprof_placed_add(&fit.columns, row->samples, shares_column(row, code));
  }
  return fit;
}

static bool is_better(struct fit moved, struct fit still) {
  uint64_t anchors = moved.calls.records + moved.columns.records;
  if (anchors > still.calls.records + still.columns.records)
    return (double)moved.lines.samples + (double)moved.columns.samples >
           (double)still.lines.samples + (double)still.columns.samples;
  return moved.lines.samples > still.lines.samples &&
         share(moved.lines) >= share(still.lines) + LEAST_LINES_GAINED;
}

// Half the lines of any function have code, so calls and columns tell more.
static double similarity_of(struct fit fit) {
  double lines = fmax(0, 2 * share(fit.lines) - 1);
  // In a short body, every record may be of a statement's start, whose column no shape has.
  if (fit.columns.of_records && share(fit.columns) >= 0.5)
    lines = 1;
  else if (fit.columns.of_records >= TELLING_COLUMNS)
    lines *= 0.5 + share(fit.columns);
  return fit.calls.of_records ? (3 * share(fit.calls) + lines) / 4 : lines;
}

// Time is a poor measure of how often code ran, and an imported profile may be of time.
static double confidence_in(uint32_t sources) {
  return sources & SPROF_SOURCE_TIME ? 0.9 : sources & SPROF_SOURCE_IMPORTED ? 0.98 : 0.999;
}

void sprof_linewise_pair(struct sprof_pairing *pairing, struct sprof_names *names,
                         const struct sprof_instance *sum, uint32_t sources) {
  pairing->first_alike = sprof_first_alike_calls(pairing->local->shape);
  sprof_callees_index(pairing, names);
  sprof_foreach (line, &pairing->local->shape->lines)
    sprof_push(&pairing->lines, {{line->line, 0, line->column}, line->block});
  sprof_places_sort(&pairing->lines);
  SPROF_CLEANUP(survey_deinit) struct survey survey = {.pairing = pairing, .names = names};
  list_rows(&survey, sum);

  struct fit fit = measure(&survey);
  if ((share(fit.lines) < 1 || share(fit.columns) < 1) && pairing->lines.count) {
    align(&survey);
    struct fit moved = measure(&survey);
    if (is_better(moved, fit))
      fit = moved;
    else
      pairing->shifts.count = 0;
  }
  pairing->has_gaps = true;
  pairing->similarity = similarity_of(fit);
  pairing->is_unchanged =
      !pairing->shifts.count && share(fit.calls) >= SNUG_CALLS && share(fit.lines) >= SNUG_LINES;
  pairing->confidence =
      confidence_in(sources) * (pairing->is_unchanged ? 1 : sprof_confidence(pairing->similarity));
}
