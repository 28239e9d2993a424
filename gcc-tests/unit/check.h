// Unit tests. A test is a function without arguments; main calls RUN on each.
#ifndef SPROF_TESTS_CHECK_H
#define SPROF_TESTS_CHECK_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "support/error.h"

static bool test_failed;

static inline bool check(bool holds, const char *text, const char *file, int line) {
  if (!holds) {
    printf("%s:%d: not true: %s\n", file, line, text);
    test_failed = true;
  }
  return holds;
}

static inline bool equal(uint64_t actual, uint64_t expected) {
  if (actual != expected)
    printf("got %" PRIu64 ", not %" PRIu64 "\n", actual, expected);
  return actual == expected;
}

// Whether `error` is NULL, if `phrase` is; otherwise whether its message holds that phrase.
static inline bool ends_as(struct sprof_error *error, const char *phrase) {
  bool as_expected = phrase ? error && strstr(error->message, phrase) : !error;
  if (!as_expected)
    printf("got: %s\n", error ? error->message : "success");
  sprof_error_destroy(error);
  return as_expected;
}

// Each is true if the check held.
#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define CHECK_EQUAL(actual, expected) CHECK(equal((actual), (expected)))
#define CHECK_OK(call) CHECK(ends_as((call), NULL))
#define CHECK_ERROR(call, phrase) CHECK(ends_as((call), (phrase)))

static inline void run_test(void (*test)(void), const char *name) {
  test_failed = false;
  test();
  printf("%s: %s\n", test_failed ? "FAIL" : "PASS", name);
  fflush(stdout);
}

#define RUN(test) run_test(test, #test)

// A reproducible number below `limit`; *seed is the generator's state (SplitMix64).
static inline uint64_t random_below(uint64_t *seed, uint64_t limit) {
  uint64_t bits = *seed += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return (bits ^ bits >> 31) % limit;
}

#endif
