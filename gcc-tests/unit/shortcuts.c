#include "apply/shortcuts.h"

#include "check.h"

#define PERCENT(share) ((share)*SPROF_ALL_CALLS / 100)
#define CHOOSE(family, methods, price, ...)                                                        \
  sprof_choose_shortcuts(&(struct sprof_call_site){                                                \
      family, (struct sprof_note[]){__VA_ARGS__},                                                  \
      sizeof(struct sprof_note[]){__VA_ARGS__} / sizeof(struct sprof_note), methods, price})

static const unsigned any = ~0U;
static const double hottest = 1e-5, warm = 0.05;

static void tests_stop_where_the_comparisons_end(void) {
  struct sprof_shortcuts chosen =
      CHOOSE(SPROF_COMPARING_STRINGS, any, warm, {SPROF_NOTE_ENDING, 1, PERCENT(70)},
             {SPROF_NOTE_ENDING, 3, PERCENT(30)});
  CHECK(chosen.count == 1 && chosen.items[0].method == SPROF_BY_BYTES);
  CHECK_EQUAL(chosen.items[0].high, 3);
}

static void what_would_not_pay_is_left_alone(void) {
  const struct sprof_note early = {SPROF_NOTE_ENDING, 1, PERCENT(100)};
  CHECK_EQUAL(CHOOSE(SPROF_COMPARING_STRINGS, any, warm, early).count, 1);
  CHECK_EQUAL(CHOOSE(SPROF_COMPARING_STRINGS, any, 100, early).count, 0);
  CHECK_EQUAL(CHOOSE(SPROF_COMPARING_STRINGS, 1U << SPROF_BY_ADDRESS, warm, early).count, 0);
  CHECK_EQUAL(
      CHOOSE(SPROF_COMPARING_STRINGS, any, hottest, {SPROF_NOTE_ENDING, 1, PERCENT(5)}).count, 0);
  // The library finds these lengths without a branch.
  CHECK_EQUAL(CHOOSE(SPROF_MEASURING_STRINGS, any, hottest, {SPROF_NOTE_LENGTH, 1, PERCENT(25)},
                     {SPROF_NOTE_LENGTH, 3, PERCENT(25)}, {SPROF_NOTE_LENGTH, 5, PERCENT(25)},
                     {SPROF_NOTE_LENGTH, 7, PERCENT(25)})
                  .count,
              0);
}

static void only_the_hottest_copies_provide_for_unseen_sizes(void) {
  const struct sprof_note size = {SPROF_NOTE_SIZE, 64, PERCENT(100)};
  CHECK_EQUAL(CHOOSE(SPROF_COPYING, any, warm, size).count, 1);
  struct sprof_shortcuts chosen = CHOOSE(SPROF_COPYING, any, hottest, size);
  unsigned highest = 0;
  sprof_foreach (shortcut, &chosen)
    highest = shortcut->high > highest ? shortcut->high : highest;
  CHECK_EQUAL(chosen.items[0].method, SPROF_BY_USUAL_SIZE);
  CHECK_EQUAL(highest, 128);
}

static void any_notes_give_shares_that_add_up(void) {
  uint64_t seed = 1;
  for (int round = 0; round < 5000; round++) {
    struct sprof_note notes[8];
    for (size_t i = 0; i < 8; i++) {
      notes[i].kind = (uint32_t)random_below(&seed, 18);
      notes[i].value = random_below(&seed, UINT64_C(2) << random_below(&seed, 9));
      notes[i].count = random_below(&seed, PERCENT(200));
    }
    struct sprof_shortcuts chosen = sprof_choose_shortcuts(
        &(struct sprof_call_site){round % (SPROF_RAISING + 1), notes, 8, any, hottest});
    double sum = 0;
    sprof_foreach (shortcut, &chosen) {
      CHECK(shortcut->share > 0);
      sum += shortcut->share;
    }
    if (!CHECK(sum < 1.000001))
      return;
  }
}

int main(void) {
  RUN(tests_stop_where_the_comparisons_end);
  RUN(what_would_not_pay_is_left_alone);
  RUN(only_the_hottest_copies_provide_for_unseen_sizes);
  RUN(any_notes_give_shares_that_add_up);
}
