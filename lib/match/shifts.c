// Finds out how far each line of a body without a shape has moved. Calls are the anchors; that a
// line has code, and at which column, settles the lines between them. The best sequence of shifts
// is a shortest path through a table of lines by shifts.
#include <math.h>
#include <stdlib.h>

#include "mapping.h"

// What a line earns at a shift, and what it costs to change the shift from one line to the next.
#define CODE_GAIN 1.0F
#define COLUMN_GAIN 1.0F
#define CALL_GAIN 4.0F
#define INDIRECT_CALL_GAIN 2.0F
#define CHANGE_COST 2.5F
#define COST_PER_LINE 0.05F

enum {
  REACH = 48,          // shifts beyond the change in the function's length
  MOST_CELLS = 1 << 22 // bounds time and memory; a larger table is made narrower
};

// A body fits where it is if no more than this share of it is amiss. Compilers give some code to
// lines that have no statement.
#define TOLERANCE 0.05

// A line of the profile.
struct row {
  int32_t line;
  uint64_t samples;
  const struct sprof_record *records;
  size_t record_count;
  size_t first_callee, callee_count;
};

struct survey {
  struct sprof_mapping *mapping;
  struct sprof_names *names;
  SPROF_VECTOR(struct row) rows;
  SPROF_VECTOR(const struct sprof_symbol *) callees;
};

static void survey_deinit(struct survey *survey) {
  free(survey->rows.items);
  free(survey->callees.items);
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
        sprof_push(&survey->callees, target->callee);
    }
    for (; child < sum->children.count && sum->children.items[child]->site.line == line; child++) {
      row.samples = sprof_add(row.samples, sprof_instance_entries(sum->children.items[child]));
      sprof_push(&survey->callees, sum->children.items[child]->symbol);
    }
    row.callee_count = survey->callees.count - row.first_callee;
    sprof_push(&survey->rows, row);
  }
}

static float call_gain(const struct survey *survey, const struct row *row, int64_t line) {
  enum { MOST_TRIED = 8 }; // an indirect call may have hundreds of targets
  float gain = 0;
  struct sprof_places calls = sprof_places_on_line(&survey->mapping->calls, line);
  for (size_t i = 0; i < row->callee_count && i < MOST_TRIED; i++) {
    sprof_foreach (place, &calls) {
      const char *name = survey->mapping->local->shape->calls.items[place->index].callee;
      if (!*name)
        gain = INDIRECT_CALL_GAIN;
      else if (sprof_names_agree(survey->names, survey->callees.items[row->first_callee + i], name))
        return CALL_GAIN;
    }
  }
  return gain;
}

static bool shares_column(const struct row *row, struct sprof_places code) {
  for (size_t i = 0; i < row->record_count; i++)
    sprof_foreach (place, &code)
      if (place->key.column && place->key.column == row->records[i].key.column)
        return true;
  return false;
}

static float gain_at(const struct survey *survey, const struct row *row, int64_t line) {
  struct sprof_places code = sprof_places_on_line(&survey->mapping->lines, line);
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

static void choose_steps(const float *totals, size_t width, struct step *ret) {
  for (size_t i = 0; i < width; i++)
    ret[i] = (struct step){totals[i], (uint16_t)i};
  for (int backward = 0; backward < 2; backward++) {
    struct step carried = {-INFINITY, 0};
    for (size_t n = 0; n < width; n++) {
      size_t i = backward ? width - 1 - n : n;
      carried.total -= COST_PER_LINE;
      if (carried.total > ret[i].total)
        ret[i] = carried;
      if (totals[i] - CHANGE_COST > carried.total)
        carried = (struct step){totals[i] - CHANGE_COST, (uint16_t)i};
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
    choose_steps(totals, width, steps);
    for (size_t i = 0; i < width; i++) {
      from[row * width + i] = steps[i].from;
      totals[i] = steps[i].total + gain_at(survey, item, (int64_t)item->line + least + (int64_t)i);
    }
  }
  size_t best = (size_t)-least;
  for (size_t i = 0; i < width; i++)
    best = totals[i] > totals[best] ? i : best;
  sprof_reserve(&survey->mapping->shifts, rows);
  survey->mapping->shifts.count = rows;
  for (size_t row = rows; row--; best = from[row * width + best])
    survey->mapping->shifts.items[row] =
        (struct sprof_shift){survey->rows.items[row].line, least + (int32_t)best};
}

static void align(struct survey *survey) {
  const struct sprof_places *lines = &survey->mapping->lines;
  int64_t growth = (int64_t)lines->items[lines->count - 1].key.line -
                   survey->rows.items[survey->rows.count - 1].line;
  int64_t most = (int64_t)(MOST_CELLS / survey->rows.count / 2);
  most = most < INT16_MAX ? most : INT16_MAX;
  int64_t down = REACH - (growth < 0 ? growth : 0), up = REACH + (growth > 0 ? growth : 0);
  down = down < most ? down : most;
  up = up < most ? up : most;
  find_shifts(survey, (int32_t)-down, (size_t)(down + up + 1));
}

struct fit {
  double samples, lines, calls; // the shares that find their place; 1 if there are none
  size_t line_count, call_count;
};

// Code from the braces around the body has no statement. An edit may leave any line beyond them.
static bool is_frame(const struct survey *survey, const struct row *row, int64_t line) {
  const struct sprof_places *lines = &survey->mapping->lines;
  bool is_last = row == &survey->rows.items[survey->rows.count - 1];
  return !row->callee_count && (!lines->count || line < lines->items[0].key.line ||
                                (is_last && line > lines->items[lines->count - 1].key.line));
}

static bool is_called(const struct survey *survey, const struct row *row, int64_t line) {
  return row->callee_count && call_gain(survey, row, line) > 0;
}

static struct fit measure(const struct survey *survey) {
  double samples = 0, placed = 0, lines = 0, calls = 0;
  struct fit fit = {0};
  sprof_foreach (row, &survey->rows) {
    int64_t line = sprof_mapping_line(survey->mapping, row->line);
    if (is_frame(survey, row, line))
      continue;
    bool has_code = sprof_places_on_line(&survey->mapping->lines, line).count;
    bool has_call = is_called(survey, row, line);
    fit.line_count++;
    fit.call_count += row->callee_count > 0;
    lines += has_code;
    calls += has_call;
    samples += (double)row->samples;
    placed += has_code && (has_call || !row->callee_count) ? (double)row->samples : 0;
  }
  fit.samples = samples > 0 ? placed / samples : 1;
  fit.lines = fit.line_count ? lines / (double)fit.line_count : 1;
  fit.calls = fit.call_count ? calls / (double)fit.call_count : 1;
  return fit;
}

static bool is_snug(struct fit fit) {
  return fit.samples >= 1 - TOLERANCE && fit.lines >= 1 - TOLERANCE && fit.calls >= 1 - TOLERANCE;
}

static bool moves_any(const struct sprof_mapping *mapping) {
  sprof_foreach (shift, &mapping->shifts)
    if (shift->by)
      return true;
  return false;
}

void sprof_linewise_map(struct sprof_mapping *mapping, struct sprof_names *names,
                        const struct sprof_instance *sum, uint32_t sources) {
  sprof_mapping_index_calls(mapping);
  sprof_foreach (line, &mapping->local->shape->lines)
    sprof_push(&mapping->lines, {{line->line, 0, line->column}, line->block});
  sprof_places_sort(&mapping->lines);
  SPROF_CLEANUP(survey_deinit) struct survey survey = {.mapping = mapping, .names = names};
  list_rows(&survey, sum);

  struct fit fit = measure(&survey);
  if ((fit.lines < 1 || fit.calls < 1) && mapping->lines.count) {
    align(&survey);
    struct fit moved = measure(&survey);
    if (moves_any(mapping) && moved.samples > fit.samples)
      fit = moved;
    else
      mapping->shifts.count = 0;
  }
  mapping->is_unchanged = !mapping->shifts.count && is_snug(fit);
  // Most lines of any function have code, so only calls tell much.
  double beyond_chance = fmax(0, 2 * fit.lines - 1);
  mapping->similarity = fit.call_count ? (3 * fit.calls + beyond_chance) / 4 : beyond_chance;
  mapping->confidence = sprof_confidence(fit.samples) * (sources & SPROF_SOURCE_TIME ? 0.5 : 0.99);
}
