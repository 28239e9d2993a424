// Makes a profile small enough to keep with a package.
#include <stdlib.h>

#include "profile.h"
#include "support/table.h"

struct trimming {
  struct sprof_table *cold; // symbol -> its function, or NULL once it is kept
  SPROF_VECTOR(struct sprof_function *) kept;
};

static int by_total(const void *left, const void *right) {
  const struct sprof_instance *a = (*(struct sprof_function *const *)left)->root;
  const struct sprof_instance *b = (*(struct sprof_function *const *)right)->root;
  return a->total != b->total ? SPROF_ORDER(a->total, b->total)
                              : sprof_symbol_compare(a->symbol, b->symbol);
}

// Without its outline copy, the counts of such a function would look complete and be too low.
static void keep_inlined(struct trimming *work, const struct sprof_instance *instance) {
  sprof_foreach (child, &instance->children) {
    struct sprof_function **function =
        sprof_table_find(work->cold, &(*child)->symbol, sizeof(void *));
    if (function && *function) {
      sprof_push(&work->kept, *function);
      *function = NULL;
    }
    keep_inlined(work, *child);
  }
}

static void find_coldest(struct trimming *work, struct sprof_profile *profile, double percent) {
  sprof_sort(&profile->functions, by_total);
  long double total = 0, dropped = 0;
  sprof_foreach (function, &profile->functions)
    total += (*function)->root->total;
  sprof_foreach (function, &profile->functions) {
    const struct sprof_instance *root = (*function)->root;
    dropped += root->total;
    if (dropped * 100 <= total * percent)
      *(struct sprof_function **)sprof_table_get(work->cold, &root->symbol, sizeof(void *), NULL) =
          *function;
    else
      sprof_push(&work->kept, *function);
  }
}

void sprof_trim(struct sprof_profile *profile, double percent) {
  struct trimming work = {.cold = sprof_table_create(sizeof(struct sprof_function *))};
  find_coldest(&work, profile, percent);
  for (size_t i = 0; i < work.kept.count; i++)
    keep_inlined(&work, work.kept.items[i]->root);
  sprof_profile_keep(profile, work.kept.items, work.kept.count);
  profile->listed_names.count = 0;
  sprof_table_destroy(work.cold);
  free(work.kept.items);
}

// Rounding keeps the last few counts from ever reaching 0.
void sprof_profile_drop_faded(struct sprof_profile *profile) {
  enum { NEGLIGIBLE = 1000000000 };
  uint64_t least = sprof_profile_total(profile) / NEGLIGIBLE;
  SPROF_AUTO SPROF_VECTOR(struct sprof_function *) kept = {0};
  sprof_foreach (function, &profile->functions)
    if ((*function)->root->total > least || (*function)->sources & SPROF_SOURCE_EXACT)
      sprof_push(&kept, *function);
  sprof_profile_keep(profile, kept.items, kept.count);
  sprof_foreach (build, &profile->builds)
    build->total = build->total > least ? build->total : 0;
  sprof_profile_add_builds(profile, &(struct sprof_builds){0}, SPROF_ONE);
}
