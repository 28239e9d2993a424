#include <sys/param.h>
#include <time.h>

#include "profile.h"

#define TIME_FORMAT "%Y-%m-%dT%H:%M:%SZ"

// The clock may have been set back.
struct sprof_period sprof_period_until_now(uint64_t since) {
  uint64_t now = (uint64_t)MAX(time(NULL), 1);
  return (struct sprof_period){sprof_earlier_run(since, now), now};
}

struct sprof_period sprof_period_join(struct sprof_period a, struct sprof_period b) {
  return (struct sprof_period){sprof_earlier_run(a.since, b.since), MAX(a.until, b.until)};
}

struct sprof_time_text sprof_time_format(uint64_t time) {
  struct sprof_time_text result = {""};
  struct tm parts;
  if (gmtime_r(&(time_t){(time_t)time}, &parts))
    strftime(result.text, sizeof result.text, TIME_FORMAT, &parts);
  return result;
}

uint64_t sprof_time_parse(const char *text) {
  struct tm parts = {0};
  const char *end = strptime(text, TIME_FORMAT, &parts);
  time_t time = end && !*end ? timegm(&parts) : 0;
  return time > 0 ? (uint64_t)time : 0;
}

int sprof_build_order(const void *left, const void *right) {
  const struct sprof_build *a = left, *b = right;
  int order = strcmp(a->name, b->name);
  return order ? order : strcmp(a->id, b->id);
}

void sprof_profile_add_builds(struct sprof_profile *profile, const struct sprof_builds *builds,
                              struct sprof_ratio weight) {
  struct sprof_builds *all = &profile->builds;
  sprof_foreach (build, builds)
    sprof_push(all, {sprof_pool_string(profile->pool, build->name, strlen(build->name)),
                     sprof_pool_string(profile->pool, build->id, strlen(build->id)),
                     sprof_scale(build->total, weight)});
  sprof_sort(all, sprof_build_order);
  size_t kept = 0;
  sprof_foreach (build, all) {
    struct sprof_build *last = kept ? &all->items[kept - 1] : NULL;
    if (last && !sprof_build_order(last, build))
      last->total = sprof_add(last->total, build->total);
    else if (build->total)
      all->items[kept++] = *build;
  }
  all->count = kept;
}
