// Tells the user about samples that found no place.
#include <libiberty/libiberty.h>

#include "dso.h"
#include "support/parameter.h"

enum { MAX_LISTED = 5 };

// Smaller losses are the start-up code and padding of any program.
static SPROF_PARAMETER(notable_share, "symbolize.notable-share", 0.01, 0, 1,
                       "the share of samples whose loss is worth a notice");

static SPROF_PARAMETER(least_unchanged, "symbolize.least-unchanged", 0.5, 0, 1,
                       "the share of a rewritten program's samples that must still find a place");

#define REMEDY "with the flags that `sprof flags` prints, or with -g"
#define CHANGE_REMEDY "record the program as it was linked"

struct losses {
  const struct sprof_dso **items;
  size_t count, capacity;
};

static double lost(const struct sprof_dso *dso) {
  return dso->share - dso->placed;
}

static int by_falling_loss(const void *left, const void *right) {
  const struct sprof_dso *const *a = left, *const *b = right;
  return lost(*a) != lost(*b) ? SPROF_ORDER(lost(*b), lost(*a)) : SPROF_ORDER(*a, *b);
}

// Like the vDSO and generated code: no build would help.
static bool is_fileless(const struct sprof_dso *dso) {
  return dso->object->path[0] == '[' && dso->object->addressing != SPROF_KERNEL_OFFSETS;
}

// A profile of the C library alone is not what the user came for, even if that library happens to
// have debug information. Nor is one of the lesser part of a program that was rewritten.
static bool justifies_profile(const struct sprof_dso *dso) {
  if (dso->placed <= 0 || (dso->change && dso->placed < least_unchanged * dso->share))
    return false;
  return dso->map || (!sprof_dso_is_runtime(dso) && dso->placed >= notable_share * dso->share);
}

static char *list_of(const struct losses *losses) {
  char *list = xstrdup("");
  for (size_t i = 0; i < losses->count && i < MAX_LISTED; i++) {
    const struct sprof_dso *dso = losses->items[i];
    SPROF_AUTO char *item =
        sprof_asprintf("%s%s%s (%.1f%% of the samples)", i ? ", " : "",
                       dso->placed > 0 ? "part of " : "", sprof_dso_path(dso), 100 * lost(dso));
    list = reconcat(list, list, item, NULL);
  }
  return losses->count > MAX_LISTED ? reconcat(list, list, " and others", NULL) : list;
}

static char *missing_debug_information(const struct losses *losses) {
  SPROF_AUTO char *list = list_of(losses);
  const char *them = losses->count > 1 ? "them" : "it";
  return sprof_asprintf("no block map or debug information for %s; build %s " REMEDY
                        ", and keep or install the debug files of what is stripped",
                        list, them);
}

static struct sprof_error *refuse(const struct sprof_dsos *dsos) {
  SPROF_AUTO struct losses own = {0}, all = {0};
  sprof_foreach (dso, dsos) {
    if (dso->share > 0 && !is_fileless(dso) && !sprof_dso_is_runtime(dso))
      sprof_push(&own, dso);
    if (dso->share > 0)
      sprof_push(&all, dso);
  }
  sprof_sort(&own, by_falling_loss);
  sprof_sort(&all, by_falling_loss);
  if (!all.count)
    return sprof_error_create("no samples to make a profile of; record a longer run of the "
                              "program that you want to optimize");
  if (!own.count && all.items[0]->problem && !is_fileless(all.items[0]))
    return sprof_error_create("%s", all.items[0]->problem->message);
  if (!own.count)
    return sprof_error_create("no sample fell in the program's own code, only in %s and the like; "
                              "record a longer run, of a program built " REMEDY,
                              sprof_dso_path(all.items[0]));
  if (own.items[0]->change)
    return sprof_error_create("%s; " CHANGE_REMEDY, own.items[0]->change);
  if (own.items[0]->problem)
    return sprof_error_create("%s", own.items[0]->problem->message);
  size_t kept = 0;
  sprof_foreach (dso, &own)
    if (!(*dso)->problem && !(*dso)->change && (!kept || lost(*dso) >= notable_share))
      own.items[kept++] = *dso;
  own.count = kept;
  SPROF_AUTO char *cause = missing_debug_information(&own);
  return sprof_error_create("nothing to map the samples by: %s", cause);
}

static bool deserves_notice(const struct sprof_dso *dso) {
  if (dso->share <= 0 || is_fileless(dso))
    return false;
  bool is_unreadable = dso->binary && dso->problem;
  if (is_unreadable || dso->change || (dso->named && dso->placed <= 0))
    return true;
  return lost(dso) >= notable_share && !dso->is_minor;
}

static char *explain_loss(const struct sprof_dso *dso) {
  if (dso->change && lost(dso) < notable_share * dso->share)
    return sprof_asprintf("%s; %sfor the best profile, " CHANGE_REMEDY, dso->change,
                          dso->by_dwarf ? "DWARF is used where it still fits, but " : "");
  return sprof_asprintf("%.1f%% of the samples are left out: %s%s", 100 * lost(dso),
                        dso->change ? dso->change : dso->problem->message,
                        dso->change ? "; " CHANGE_REMEDY : "");
}

// In a fleet, many builds with a small share each may hold much in all.
static void notify_of_small_absences(const struct sprof_dsos *dsos, void (*notice)(const char *)) {
  enum { MAX_ABSENCES = 20 };
  SPROF_AUTO struct losses absent = {0};
  double share = 0;
  sprof_foreach (dso, dsos) {
    if (dso->share > 0 && !dso->binary && dso->object->build_id_size && !is_fileless(dso) &&
        !dso->is_minor && !deserves_notice(dso)) {
      sprof_push(&absent, dso);
      share += dso->share;
    }
  }
  if (share < notable_share / 10)
    return;
  sprof_sort(&absent, by_falling_loss);
  SPROF_AUTO char *message = sprof_asprintf(
      "%.1f%% of the samples are left out, in %zu more that %s not found:", 100 * share,
      absent.count, absent.count > 1 ? "were" : "was");
  for (size_t i = 0; i < absent.count && i < MAX_ABSENCES; i++) {
    const struct sprof_object *object = absent.items[i]->object;
    SPROF_AUTO char *id = sprof_build_id_text(sprof_object_build_id(object));
    SPROF_AUTO char *line =
        sprof_asprintf("\n  %.2f%%  %s %s", 100 * absent.items[i]->share, id, object->path);
    message = reconcat(message, message, line, NULL);
  }
  notice(message);
}

static void notify(const struct sprof_dsos *dsos, void (*notice)(const char *)) {
  SPROF_AUTO struct losses losses = {0};
  sprof_foreach (dso, dsos) {
    if (!deserves_notice(dso))
      continue;
    if (dso->change || dso->problem) {
      SPROF_AUTO char *message = explain_loss(dso);
      notice(message);
    } else {
      sprof_push(&losses, dso);
    }
  }
  sprof_sort(&losses, by_falling_loss);
  SPROF_AUTO char *message = missing_debug_information(&losses);
  if (losses.count)
    notice(message);
  notify_of_small_absences(dsos, notice);
}

struct sprof_error *sprof_dsos_report_losses(const struct sprof_dsos *dsos,
                                             const struct sprof_symbolize_options *options) {
  bool justified = false;
  sprof_foreach (dso, dsos)
    justified |= justifies_profile(dso);
  if (!justified)
    return refuse(dsos);
  if (options->notice)
    notify(dsos, options->notice);
  return NULL;
}
