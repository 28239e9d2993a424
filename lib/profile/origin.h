// When a profile was recorded, and from which builds. No compile reads this.
#ifndef SPROF_PROFILE_ORIGIN_H
#define SPROF_PROFILE_ORIGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// In seconds from 1970; zeros if it is unknown.
struct sprof_period {
  uint64_t since, until;
};

#define SPROF_LATEST_TIME UINT64_C(253402300799) // the end of the year 9999

static inline bool sprof_period_is_possible(struct sprof_period period) {
  return period.since <= period.until && period.until <= SPROF_LATEST_TIME &&
         (period.since || !period.until);
}

// `since` is 0 for now.
struct sprof_period sprof_period_until_now(uint64_t since);

// The shortest that holds both.
struct sprof_period sprof_period_join(struct sprof_period a, struct sprof_period b);

// As in 2027-01-31T23:59:59Z.
struct sprof_time_text {
  char text[sizeof "2027-01-31T23:59:59Z"];
};

struct sprof_time_text sprof_time_format(uint64_t time);

// 0 for any other text.
uint64_t sprof_time_parse(const char *text);

// One linked file. The strings are from the profile's pool.
struct sprof_build {
  const char *name; // without folders
  const char *id;   // its build ID, in hexadecimal
  uint64_t total;   // the counts that it gave
};

struct sprof_builds {
  struct sprof_build *items;
  size_t count, capacity;
};

// By name, then ID.
int sprof_build_order(const void *left, const void *right);

#endif
