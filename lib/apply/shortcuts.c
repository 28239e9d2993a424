#include "shortcuts.h"

#include <math.h>
#include <stdlib.h>

#include "support/parameter.h"

static SPROF_PARAMETER(call_time, "shortcuts.call-time", 10, 0, 1000,
                       "The cycles of the quickest call into a library, with its caller's spills");
static SPROF_PARAMETER(instruction_time, "shortcuts.instruction-time", 0.3, 0, 100,
                       "The cycles of an instruction of a short cut");
static SPROF_PARAMETER(misprediction_time, "shortcuts.misprediction-time", 16, 0, 1000,
                       "The cycles that are lost if a short cut's test is mispredicted");
static SPROF_PARAMETER(usual_share, "sizes.usual-share", 0.5, 0.5, 1,
                       "A size is tested for if more than this share of the calls have it");
static SPROF_PARAMETER(unseen_share, "sizes.unseen-share", 0.02, 0, 0.4,
                       "The share of calls that other inputs are expected to give sizes from half "
                       "to twice those that were seen");

#define MAX_USUAL_SIZE 64

static const struct family {
  double work; // the cycles that the library takes beyond the quickest call
  // How much of the variety in a test's outcomes becomes new mispredictions. Little does where the
  // library has such tests too, or the caller branches on the result.
  double risk;
} families[] = {
    [SPROF_COPYING] = {1, 0},
    [SPROF_FILLING] = {0, 0.2},
    [SPROF_COMPARING_MEMORY] = {2, 0.4},
    [SPROF_COMPARING_STRINGS] = {4, 0.3},
    [SPROF_MEASURING_STRINGS] = {0, 1},
    [SPROF_SEARCHING_MEMORY] = {2, 1},
    [SPROF_SEARCHING_STRINGS] = {2, 1},
    [SPROF_CLASSIFYING] = {-3, 0.3},
    [SPROF_ROUNDING] = {-4, 1},
    [SPROF_ROUNDING_HALF_UP] = {0, 0.3},
    [SPROF_DIVIDING] = {50, 0.5},
    [SPROF_RAISING] = {20, 0.5},
};

#define IN(name) (1U << SPROF_##name)
#define MOVING (IN(COPYING) | IN(FILLING))
#define ROUNDING (IN(ROUNDING) | IN(ROUNDING_HALF_UP))
#define WHOLES (SPROF_X_IS_WHOLE | SPROF_Y_IS_WHOLE)
#define NUMBERS SPROF_NOTE_DOUBLES // stands for SPROF_NOTE_FLOATS too

// A row with a step stands for several, whose `high` goes down by that step.
static const struct candidate {
  unsigned families;
  enum sprof_method method;
  uint32_t kind;
  unsigned low, high, step, bits;
  unsigned test, body; // instructions that all calls run, and that those it serves run
  unsigned per_step;   // more of the latter
} candidates[] = {
    {MOVING, SPROF_BY_PIECES, SPROF_NOTE_SIZE, 0, 0, 0, 0, 2, 0, 0},
    {MOVING, SPROF_BY_PIECES, SPROF_NOTE_SIZE, 1, 1, 0, 0, 2, 2, 0},
    {MOVING, SPROF_BY_PIECES, SPROF_NOTE_SIZE, 1, 3, 0, 0, 3, 8, 0},
    {MOVING, SPROF_BY_PIECES, SPROF_NOTE_SIZE, 2, 4, 0, 0, 3, 4, 0},
    {MOVING, SPROF_BY_PIECES, SPROF_NOTE_SIZE, 2, 8, 0, 0, 3, 12, 0},
    {MOVING, SPROF_BY_PIECES, SPROF_NOTE_SIZE, 4, 8, 0, 0, 3, 4, 0},
    {MOVING, SPROF_BY_PIECES, SPROF_NOTE_SIZE, 4, 16, 0, 0, 3, 12, 0},
    {MOVING, SPROF_BY_PIECES, SPROF_NOTE_SIZE, 8, 16, 0, 0, 3, 4, 0},
    {MOVING, SPROF_BY_PIECES, SPROF_NOTE_SIZE, 8, 32, 0, 0, 3, 12, 0},
    {MOVING, SPROF_BY_PIECES, SPROF_NOTE_SIZE, 16, 32, 0, 0, 3, 4, 0},
    {MOVING, SPROF_BY_PIECES, SPROF_NOTE_SIZE, 16, 64, 0, 0, 3, 12, 0},
    {MOVING, SPROF_BY_PIECES, SPROF_NOTE_SIZE, 32, 64, 0, 0, 3, 8, 0},
    {MOVING, SPROF_BY_PIECES, SPROF_NOTE_SIZE, 64, 128, 0, 0, 3, 16, 0},
    {IN(COMPARING_MEMORY), SPROF_BY_WORDS, SPROF_NOTE_SIZE, 1, 3, 0, 0, 3, 13, 0},
    {IN(COMPARING_MEMORY), SPROF_BY_WORDS, SPROF_NOTE_SIZE, 2, 8, 0, 0, 3, 16, 0},
    {IN(COMPARING_MEMORY), SPROF_BY_WORDS, SPROF_NOTE_SIZE, 4, 8, 0, 0, 3, 6, 0},
    {IN(COMPARING_MEMORY), SPROF_BY_WORDS, SPROF_NOTE_SIZE, 4, 16, 0, 0, 3, 16, 0},
    {IN(COMPARING_MEMORY), SPROF_BY_WORDS, SPROF_NOTE_SIZE, 8, 16, 0, 0, 3, 6, 0},
    {IN(COMPARING_MEMORY), SPROF_BY_WORDS, SPROF_NOTE_SIZE, 8, 32, 0, 0, 3, 16, 0},
    {IN(COMPARING_MEMORY) | IN(COMPARING_STRINGS), SPROF_BY_ADDRESS, SPROF_NOTE_ENDING,
     SPROF_SAME_ADDRESS, SPROF_SAME_ADDRESS, 0, 0, 2, 0, 0},
    {IN(COMPARING_MEMORY), SPROF_BY_BYTES, SPROF_NOTE_ENDING, 1, 5, 2, 1, 0, 0, 6},
    {IN(COMPARING_STRINGS), SPROF_BY_BYTES, SPROF_NOTE_ENDING, 1, 8, 1, 0, 1, 0, 3},
    {IN(MEASURING_STRINGS), SPROF_BY_BYTES, SPROF_NOTE_LENGTH, 0, 7, 1, 0, 1, 0, 3},
    {IN(SEARCHING_MEMORY), SPROF_BY_BYTES, SPROF_NOTE_POSITION, 0, 7, 1, 0, 1, 0, 5},
    {IN(SEARCHING_STRINGS), SPROF_BY_BYTES, SPROF_NOTE_STRING_POSITION, 0, 7, 1, 0, 1, 0, 6},
    {IN(CLASSIFYING), SPROF_BY_LETTER, SPROF_NOTE_LETTER, 0, 0, 0, 0, 4, 0, 0},
    {ROUNDING, SPROF_BY_WHOLE, NUMBERS, 0, SPROF_MAX_NUMBERS, 0, SPROF_X_IS_WHOLE, 11, 0, 0},
    {IN(ROUNDING_HALF_UP), SPROF_BY_BITS, NUMBERS, 0, SPROF_MAX_NUMBERS, 0, SPROF_X_HAS_UNITS, 6, 8,
     0},
    {IN(DIVIDING), SPROF_BY_MAGNITUDE, NUMBERS, 0, SPROF_MAX_NUMBERS, 0, SPROF_X_IS_SMALLER, 8, 0,
     0},
    {IN(DIVIDING), SPROF_BY_WHOLE, NUMBERS, 0, SPROF_MAX_NUMBERS, 0, WHOLES | SPROF_X_IS_POSITIVE,
     20, 6, 0},
    {IN(DIVIDING), SPROF_BY_WHOLE, NUMBERS, 0, SPROF_MAX_NUMBERS, 0, WHOLES, 21, 10, 0},
    {IN(RAISING), SPROF_BY_WHOLE, NUMBERS, SPROF_EXPONENT_BIT, SPROF_MAX_NUMBERS,
     SPROF_EXPONENT_BIT, 0, 30, 6, 5},
};

// A kind and value of note, and the share of calls that will have it and are not yet served.
struct outlook {
  uint32_t kind;
  unsigned value;
  double share;
};

struct chooser {
  const struct sprof_call_site *site;
  SPROF_VECTOR(struct outlook) outlooks;
  double left; // the share of all calls that is not yet served
  unsigned methods;
  struct sprof_shortcuts chosen;
};

static bool serves(const struct sprof_shortcut *shortcut, const struct outlook *outlook) {
  return outlook->kind == shortcut->kind && outlook->value >= shortcut->low &&
         outlook->value <= shortcut->high && (outlook->value & shortcut->bits) == shortcut->bits;
}

// The cycles that it saves in an average call, less the price of its code. Sets its shares.
static double appraise(const struct chooser *chooser, const struct candidate *row,
                       struct sprof_shortcut *shortcut) {
  const struct sprof_call_site *site = chooser->site;
  const struct family *family = &families[site->family];
  bool has_exits = row->method == SPROF_BY_BYTES && row->step;
  unsigned steps = row->step ? (shortcut->high - row->low) / row->step + 1 : 0;
  unsigned size = row->test + row->body + steps * row->per_step;
  double instructions = 0, commonest = 0;
  sprof_foreach (outlook, &chooser->outlooks) {
    if (!serves(shortcut, outlook))
      continue;
    double share = fmin(outlook->share, chooser->left - shortcut->share);
    unsigned value = outlook->value;
    unsigned skipped = has_exits ? (shortcut->high - value) / row->step : 0;
    instructions += share * (size - skipped * row->per_step);
    shortcut->share += share;
    if (has_exits)
      shortcut->shares[value] += share;
    commonest = fmax(commonest, has_exits ? shortcut->shares[value] : shortcut->share);
  }
  double missed = chooser->left - shortcut->share;
  instructions += missed * (has_exits ? size : row->test);
  return shortcut->share * (call_time + family->work) - instructions * instruction_time -
         (chooser->left - fmax(commonest, missed)) * family->risk * misprediction_time -
         size * site->price;
}

// The notes of other kinds are taken to be spread evenly over the calls.
static void choose(struct chooser *chooser, const struct sprof_shortcut *shortcut) {
  double remaining = fmax(1 - shortcut->share / chooser->left, 0);
  sprof_foreach (outlook, &chooser->outlooks) {
    if (serves(shortcut, outlook))
      outlook->share = 0;
    else if (outlook->kind != shortcut->kind)
      outlook->share *= remaining;
  }
  chooser->left *= remaining;
  chooser->chosen.items[chooser->chosen.count++] = *shortcut;
  if (shortcut->method != SPROF_BY_PIECES && shortcut->method != SPROF_BY_WORDS)
    chooser->methods &= ~(1U << shortcut->method);
}

static bool choose_best(struct chooser *chooser) {
  struct sprof_shortcut best = {0};
  double most = 0;
  for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++) {
    const struct candidate *row = &candidates[i];
    if (!(row->families & 1U << chooser->site->family) || !(chooser->methods & 1U << row->method))
      continue;
    for (unsigned high = row->high;; high -= row->step) {
      struct sprof_shortcut shortcut = {row->method, row->kind, row->low, high, row->bits, 0, {0}};
      double gain = appraise(chooser, row, &shortcut);
      if (gain > most) {
        most = gain;
        best = shortcut;
      }
      if (!row->step || high < row->low + row->step)
        break;
    }
  }
  if (most > 0)
    choose(chooser, &best);
  return most > 0;
}

static void choose_usual_size(struct chooser *chooser) {
  sprof_foreach (size, &chooser->outlooks)
    if (size->kind == SPROF_NOTE_SIZE && size->value <= MAX_USUAL_SIZE &&
        size->share > usual_share && !chooser->chosen.count)
      choose(chooser, &(struct sprof_shortcut){SPROF_BY_USUAL_SIZE, SPROF_NOTE_SIZE, size->value,
                                               size->value, .share = size->share});
}

// Samples, and calls that share an instruction, can make a kind's shares add up to more than all.
static double share_of(const struct sprof_call_site *site, const struct sprof_note *note) {
  double sum = 0;
  for (size_t i = 0; i < site->note_count; i++)
    sum += site->notes[i].kind == note->kind ? (double)site->notes[i].count : 0;
  return (double)note->count / fmax(sum, SPROF_ALL_CALLS);
}

// Sizes follow the input more than the other notes do. So the hottest calls get short cuts for
// sizes near those that were seen, too.
static void expect_size(double *shares, unsigned seen, double share) {
  unsigned low = (seen + 1) / 2, high = 2 * seen;
  shares[seen] += share * (1 - unseen_share);
  for (unsigned size = low; size <= high && size <= SPROF_MAX_SIZE; size++)
    shares[size] += share * unseen_share / (high - low + 1);
}

static void foresee(struct chooser *chooser) {
  const struct sprof_call_site *site = chooser->site;
  double sizes[SPROF_MAX_SIZE + 1] = {0};
  for (size_t i = 0; i < site->note_count; i++) {
    const struct sprof_note *note = &site->notes[i];
    if (note->value > sprof_note_kind(note->kind)->max_value)
      continue;
    if (note->kind == SPROF_NOTE_SIZE)
      expect_size(sizes, (unsigned)note->value, share_of(site, note));
    else
      sprof_push(&chooser->outlooks, {note->kind == SPROF_NOTE_FLOATS ? NUMBERS : note->kind,
                                      (unsigned)note->value, share_of(site, note)});
  }
  for (unsigned size = 0; size <= SPROF_MAX_SIZE; size++)
    if (sizes[size] > 0)
      sprof_push(&chooser->outlooks, {SPROF_NOTE_SIZE, size, sizes[size]});
}

struct sprof_shortcuts sprof_choose_shortcuts(const struct sprof_call_site *site) {
  struct chooser chooser = {.site = site, .left = 1, .methods = site->methods};
  foresee(&chooser);
  if (MOVING & 1U << site->family && site->methods & 1U << SPROF_BY_USUAL_SIZE)
    choose_usual_size(&chooser);
  while (chooser.chosen.count < SPROF_MAX_SHORTCUTS && chooser.left > 0 && choose_best(&chooser))
    ;
  free(chooser.outlooks.items);
  return chooser.chosen;
}

bool sprof_saving_a_call_pays(unsigned instructions, double price) {
  return instructions * price < call_time;
}
