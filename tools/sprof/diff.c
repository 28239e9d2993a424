// sprof diff: how far two profiles agree, and where they do not.
#include <stdlib.h>

#include "format/format.h"
#include "inspect/diff.h"
#include "listing.h"
#include "renaming.h"
#include "support/parameter.h"

static SPROF_PARAMETER(notable_drift, "diff.notable-drift", 10, 0, 100,
                       "The drift, in percent, from which a profile should be refreshed");

static void print_changes(const struct listing *listing, const struct sprof_diff *result) {
  printf("Overlap: %.2f%%\n", result->overlap);
  printf("Drift:   %.2f%%; %s\n", result->drift,
         result->drift < notable_drift ? "A is still good for the work in B"
                                       : "a build from A would miss part of the work in B");
  if (result->changes.count)
    printf("\nWhat moved\n%8s %8s %8s  %s\n", "moved", "in A", "in B",
           "function, and its line that changed most");
  for (size_t i = 0; i < listed_rows(listing, result->changes.count); i++) {
    const struct sprof_change *change = &result->changes.items[i];
    printf("%7.2f%% %7.2f%% %7.2f%%  ", change->moved, change->before, change->after);
    print_name(change->symbol->name);
    print_place(change->symbol, &change->place);
    printf(": %.2f%% -> %.2f%%\n", change->place_before, change->place_after);
  }
  print_remainder(listing, result->changes.count);
}

static json_t *json_changes(const struct listing *listing, const struct sprof_diff *result) {
  json_t *changes = json_array();
  for (size_t i = 0; i < listed_rows(listing, result->changes.count); i++) {
    const struct sprof_change *change = &result->changes.items[i];
    json_t *row = json_symbol(change->symbol), *place = json_key(change->place);
    json_object_update_new(
        place, json_pack("{sf sf}", "a", change->place_before, "b", change->place_after));
    json_object_update_new(row, json_pack("{sf sf sf so}", "moved", change->moved, "a",
                                          change->before, "b", change->after, "place", place));
    json_array_append_new(changes, row);
  }
  return json_pack("{sf sf sb so}", "overlap", result->overlap, "drift", result->drift, "refresh",
                   result->drift >= notable_drift, "changes", changes);
}

static struct sprof_error *diff(const struct listing *listing) {
  SPROF_CLEANUP(renaming_deinit) struct renaming renaming;
  SPROF_TRY(renaming_init(&renaming, listing->remap));
  SPROF_AUTO_PROFILE struct sprof_profile *before = NULL, *after = NULL;
  SPROF_TRY(sprof_profile_read(listing->inputs[0], &before));
  SPROF_TRY(sprof_profile_read(listing->inputs[1], &after));
  renaming_apply(&renaming, listing->inputs[0], &before);
  renaming_apply(&renaming, listing->inputs[1], &after);
  struct sprof_diff result = sprof_diff_of(before, after);
  if (listing->json)
    print_json(json_changes(listing, &result));
  else
    print_changes(listing, &result);
  free(result.changes.items);
  return NULL;
}

static int run(int argc, char **argv) {
  struct listing listing = {.inputs_wanted = 2, .takes_remap = true};
  parse_listing(
      argc, argv, "A B",
      "Compare two profiles of any format.\vThe overlap is the sum, over all locations, "
      "of the smaller of the two shares: 100% for profiles in proportion, 0% for those "
      "with nothing in common. What was inlined makes no difference. The drift is the share "
      "of B that is more than twice what A has at its location.",
      &listing);
  return conclude(diff(&listing));
}

COMMAND("diff", "Show what moved between two profiles", run);
