// Finds out how far each line of a body without a shape has moved. Calls are the anchors; that a
// line has code, and at which column, decides the lines between them. The best sequence of shifts
// is a shortest path through a table of lines by shifts.
#include <math.h>
#include <stdlib.h>

#include "pairing.h"

static SPROF_PARAMETER(code_gain, "lines.code-gain", 1, 0, 1000,
                       "What a line of the profile earns at a shift where it finds code");
static SPROF_PARAMETER(column_gain, "lines.column-gain", 1, 0, 1000,
                       "What a shifted line earns if a column fits");
static SPROF_PARAMETER(named_call_gain, "lines.call-gain", 4, 0.001, 1000,
                       "What a shifted line earns if it finds its callee");
static SPROF_PARAMETER(other_call_gain, "lines.other-call-gain", 2, 0.001, 1000,
                       "What a line earns for an indirect call, or another callee in its column");
static SPROF_PARAMETER(change_cost, "lines.change-cost", 2.5, 0, 1000,
                       "The cost of changing the shift between two lines");
static SPROF_PARAMETER(cost_per_line, "lines.cost-per-line", 0.05, 0, 1000,
                       "The further cost of each line that the shift changes by");
static SPROF_PARAMETER(reach, "lines.reach", 48, 0, 30000,
                       "How many shifts are tried beyond the change in a function's length");
static SPROF_PARAMETER(least_gained, "lines.least-gained", 0.2, 0, 1,
                       "The share of lines that shifts must gain, if no call or column does");
static SPROF_PARAMETER(telling_columns, "lines.telling-columns", 4, 1, 1e9,
                       "So many lines with columns say something if few of them fit");
static SPROF_PARAMETER(fitting_columns, "lines.fitting-columns", 0.5, 0, 0.5,
                       "If this share of the columns fits, all lines count as fitting");
static SPROF_PARAMETER(call_weight, "lines.call-weight", 3, 0, 1000,
                       "The weight of calls in the similarity, where lines have 1");
static SPROF_PARAMETER(unchanged_calls, "lines.unchanged-calls", 0.9, 0, 1,
                       "The least share of calls that find their place in an unchanged body");
static SPROF_PARAMETER(unchanged_lines, "lines.unchanged-lines", 0.5, 0, 1,
                       "The least share of lines with code in an unchanged body. Declarations and "
                       "jumps have a line in a binary, but none in a shape");
static SPROF_PARAMETER(counted_confidence, "lines.confidence", 0.999, 0, 1,
                       "The confidence in runs that were counted by line");
static SPROF_PARAMETER(time_confidence, "lines.confidence-time", 0.9, 0, 1,
                       "The confidence in time, a poor measure of how often code ran");
static SPROF_PARAMETER(imported_confidence, "lines.confidence-imported", 0.98, 0, 1,
                       "The confidence in an imported profile, which may be of time");

enum { MOST_CELLS = 1 << 22 }; // bounds time and memory; a larger table is made narrower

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

struct aligner {
  struct sprof_pairing *pairing;
  struct sprof_names *names;
  SPROF_VECTOR(struct row) rows;
  SPROF_VECTOR(struct callee) callees;
};

static void aligner_deinit(struct aligner *aligner) {
  free(aligner->rows.items);
  free(aligner->callees.items);
}

// Libraries have reserved names for their own variants of a function, as in __strlen_avx2, and the
// compiler makes such calls of its own.
static void add_callee(struct aligner *aligner, struct row *row, const struct sprof_symbol *symbol,
                       uint32_t column) {
  row->is_anchor |= symbol->name[0] != '_' || sprof_name_is_mangled(symbol->name);
  row->callee_count++;
  sprof_push(&aligner->callees, {symbol, column});
}

static void list_rows(struct aligner *aligner, const struct sprof_instance *sum) {
  size_t record = 0, child = 0;
  while (record < sum->records.count || child < sum->children.count) {
    int32_t line = record < sum->records.count ? sum->records.items[record].key.line : INT32_MAX;
    if (child < sum->children.count && sum->children.items[child]->site.line < line)
      line = sum->children.items[child]->site.line;
    struct row row = {.line = line, .first_callee = aligner->callees.count};
    for (; record < sum->records.count && sum->records.items[record].key.line == line; record++) {
      const struct sprof_record *item = &sum->records.items[record];
      row.records = row.record_count++ ? row.records : item;
      row.samples = sprof_add(row.samples, item->count);
      sprof_foreach (target, &item->targets)
        add_callee(aligner, &row, target->callee, item->key.column);
    }
    for (; child < sum->children.count && sum->children.items[child]->site.line == line; child++) {
      const struct sprof_instance *item = sum->children.items[child];
      row.samples = sprof_add(row.samples, sprof_instance_entries(item));
      add_callee(aligner, &row, item->symbol, item->site.column);
    }
    sprof_push(&aligner->rows, row);
  }
}

static float call_gain(const struct aligner *aligner, const struct row *row, int64_t line) {
  enum { MOST_TRIED = 8 }; // an indirect call may have hundreds of targets
  float gain = 0;
  for (size_t i = 0; i < row->callee_count && i < MOST_TRIED; i++) {
    const struct callee *callee = &aligner->callees.items[row->first_callee + i];
    bool agrees;
    if (sprof_callees_find(aligner->pairing, aligner->names, line, callee->column, callee->symbol,
                           &agrees) != SPROF_NOWHERE)
      gain = (float)other_call_gain;
    if (agrees)
      return (float)named_call_gain;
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

static float gain_at(const struct aligner *aligner, const struct row *row, int64_t line) {
  struct sprof_places code = sprof_places_on_line(&aligner->pairing->lines, line);
  if (!code.count)
    return 0;
  return (float)code_gain + (shares_column(row, code) ? (float)column_gain : 0) +
         (row->callee_count ? call_gain(aligner, row, line) : 0);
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
  float per_change = (float)change_cost, per_line = (float)cost_per_line;
  for (size_t i = 0; i < width; i++) {
    ret[i] = (struct step){totals[i], (uint16_t)i};
    for (size_t fall = 1; gap < LONG_GAP && fall <= (size_t)gap && i + fall < width; fall++)
      consider(&ret[i], totals[i + fall] - per_change - per_line * (float)fall, i + fall);
  }
  for (int falling = 0; falling <= (gap >= LONG_GAP); falling++) {
    struct step carried = {-INFINITY, 0};
    for (size_t n = 0; n < width; n++) {
      size_t i = falling ? width - 1 - n : n;
      carried.total -= per_line;
      consider(&ret[i], carried.total, carried.from);
      consider(&carried, totals[i] - per_change, i);
    }
  }
}

// Tries the shifts from `least` on, of which one is 0.
static void find_shifts(struct aligner *aligner, int32_t least, size_t width) {
  size_t rows = aligner->rows.count;
  SPROF_AUTO float *totals = SPROF_NEW(float, width);
  SPROF_AUTO struct step *steps = SPROF_NEW(struct step, width);
  SPROF_AUTO uint16_t *from = SPROF_NEW(uint16_t, rows * width);
  for (size_t i = 0; i < width; i++)
    totals[i] = (int64_t)i + least ? -INFINITY : 0;
  for (size_t row = 0; row < rows; row++) {
    const struct row *item = &aligner->rows.items[row];
    choose_steps(totals, width, row ? (int64_t)item->line - item[-1].line : INT32_MAX, steps);
    for (size_t i = 0; i < width; i++) {
      from[row * width + i] = steps[i].from;
      totals[i] = steps[i].total + gain_at(aligner, item, (int64_t)item->line + least + (int64_t)i);
    }
  }
  size_t best = (size_t)-least;
  for (size_t i = 0; i < width; i++)
    best = totals[i] > totals[best] ? i : best;
  sprof_reserve(&aligner->pairing->shifts, rows);
  aligner->pairing->shifts.count = rows;
  for (size_t row = rows; row--; best = from[row * width + best])
    aligner->pairing->shifts.items[row] =
        (struct sprof_shift){aligner->rows.items[row].line, least + (int32_t)best};
}

static void align(struct aligner *aligner) {
  const struct sprof_places *lines = &aligner->pairing->lines;
  int64_t growth = (int64_t)lines->items[lines->count - 1].key.line -
                   aligner->rows.items[aligner->rows.count - 1].line;
  int64_t most = (int64_t)(MOST_CELLS / aligner->rows.count / 2);
  most = most < INT16_MAX ? most : INT16_MAX;
  int64_t down = (int64_t)reach - (growth < 0 ? growth : 0),
          up = (int64_t)reach + (growth > 0 ? growth : 0);
  down = down < most ? down : most;
  up = up < most ? up : most;
  find_shifts(aligner, (int32_t)-down, (size_t)(down + up + 1));
}

// How much of a body finds its place.
struct fit {
  struct sprof_placed lines, calls, columns;
};

static double share(struct sprof_placed placed) {
  return placed.of_records ? (double)placed.records / (double)placed.of_records : 1;
}

// Code from the braces around the body has no statement. An edit may leave any line beyond them.
static bool is_frame(const struct aligner *aligner, const struct row *row, int64_t line) {
  const struct sprof_places *lines = &aligner->pairing->lines;
  bool is_last = row == &aligner->rows.items[aligner->rows.count - 1];
  return !row->callee_count && (!lines->count || line < lines->items[0].key.line ||
                                (is_last && line > lines->items[lines->count - 1].key.line));
}

static struct fit measure(const struct aligner *aligner) {
  struct fit fit = {0};
  sprof_foreach (row, &aligner->rows) {
    int64_t line = sprof_pairing_line(aligner->pairing, row->line);
    if (is_frame(aligner, row, line))
      continue;
    struct sprof_places code = sprof_places_on_line(&aligner->pairing->lines, line);
    bool has_call = row->callee_count && call_gain(aligner, row, line) > 0;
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
         share(moved.lines) >= share(still.lines) + least_gained;
}

// Half the lines of any function have code, so calls and columns tell more.
static double similarity_of(struct fit fit) {
  double lines = fmax(0, 2 * share(fit.lines) - 1);
  // In a short body, every record may be of a statement's start, whose column no shape has.
  if (fit.columns.of_records && share(fit.columns) >= fitting_columns)
    lines = 1;
  else if (fit.columns.of_records >= (uint64_t)telling_columns)
    lines *= 0.5 + share(fit.columns);
  return fit.calls.of_records ? (call_weight * share(fit.calls) + lines) / (call_weight + 1)
                              : lines;
}

void sprof_linewise_pair(struct sprof_pairing *pairing, struct sprof_names *names,
                         const struct sprof_instance *sum, uint32_t sources) {
  pairing->first_alike = sprof_first_alike_calls(pairing->local->shape);
  sprof_callees_index(pairing, names);
  sprof_foreach (line, &pairing->local->shape->lines)
    sprof_push(&pairing->lines, {{line->line, 0, line->column}, line->block});
  sprof_places_sort(&pairing->lines);
  SPROF_CLEANUP(aligner_deinit) struct aligner aligner = {.pairing = pairing, .names = names};
  list_rows(&aligner, sum);

  struct fit fit = measure(&aligner);
  if ((share(fit.lines) < 1 || share(fit.columns) < 1) && pairing->lines.count) {
    align(&aligner);
    struct fit moved = measure(&aligner);
    if (is_better(moved, fit))
      fit = moved;
    else
      pairing->shifts.count = 0;
  }
  pairing->needs_guesses = true;
  pairing->similarity = similarity_of(fit);
  pairing->is_unchanged = !pairing->shifts.count && share(fit.calls) >= unchanged_calls &&
                          share(fit.lines) >= unchanged_lines;
  double at_best = sources & SPROF_SOURCE_TIME       ? time_confidence
                   : sources & SPROF_SOURCE_IMPORTED ? imported_confidence
                                                     : counted_confidence;
  pairing->confidence =
      at_best * (pairing->is_unchanged ? 1 : sprof_confidence_from(pairing->similarity));
}
