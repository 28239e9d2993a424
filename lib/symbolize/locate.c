// Decides which file each recorded object is.
#include <libiberty/libiberty.h>
#include <sys/stat.h>

#include "dso.h"
#include "support/file.h"
#include "support/parameter.h"

// Reading the C library's DWARF alone takes longer than all the rest.
static SPROF_PARAMETER(minor_share, "symbolize.minor-share", 0.05, 0, 1,
                       "the share of samples below which a system file's DWARF is not read");

static bool starts_with_any(const char *text, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (!strncmp(text, *prefixes, strlen(*prefixes)))
      return true;
  return false;
}

bool sprof_dso_is_runtime(const struct sprof_dso *dso) {
  static const char *const names[] = {"[",           "ld-linux",     "ld-2.",      "ld-musl",
                                      "ld.so",       "ld64.so",      "libc.so",    "libc-2.",
                                      "libm.so",     "libm-2.",      "libmvec.so", "libpthread",
                                      "libgcc_s.so", "libstdc++.so", "libgomp.so", "libgfortran.so",
                                      "libc++.so",   "libc++abi.so", NULL};
  return !dso->named && starts_with_any(lbasename(dso->object->path), names);
}

// However few samples it has, the busiest one beside the run-time libraries is what was recorded.
static void mark_minor(struct sprof_dsos *dsos) {
  static const char *const folders[] = {"/usr/lib", "/usr/bin/", "/usr/sbin/", "/lib",
                                        "/bin/",    "/sbin/",    NULL};
  double most = 0;
  sprof_foreach (dso, dsos)
    if (!sprof_dso_is_runtime(dso) && dso->share > most)
      most = dso->share;
  sprof_foreach (dso, dsos) {
    bool is_system = sprof_dso_is_runtime(dso) ||
                     (dso->share < most && starts_with_any(dso->object->path, folders));
    dso->is_minor = !dso->named && (dso->share <= 0 || (is_system && dso->share < minor_share));
  }
}

static struct sprof_error *wrong_build(const struct sprof_elf *file, const struct sprof_dso *dso) {
  SPROF_AUTO char *has = sprof_build_id_text(file->build_id);
  SPROF_AUTO char *needs = sprof_build_id_text(sprof_object_build_id(dso->object));
  return sprof_error_create("%s is not the build that was recorded: its build ID is %s, and %s ran "
                            "with %s; give that build with --binary, or record again",
                            file->path, *has ? has : "missing", lbasename(dso->object->path),
                            needs);
}

static enum sprof_reach reach_for(const struct sprof_dso *dso) {
  return dso->is_minor ? SPROF_REACH_LOCAL : SPROF_REACH_SERVERS;
}

static struct sprof_error *open_recorded(const struct sprof_dso *dso, struct sprof_elf **ret) {
  const struct sprof_object *object = dso->object;
  if (object->addressing == SPROF_KERNEL_OFFSETS)
    return sprof_error_create("the kernel's vmlinux was not found; give it with --binary");
  if (object->fd < 0 && object->path[0] == '[')
    return sprof_error_create("%s is not a file", object->path);
  struct sprof_elf *file;
  struct sprof_error *error = sprof_elf_open(object->path, object->fd, &file);
  if (error) {
    SPROF_AUTO char *id = sprof_build_id_text(sprof_object_build_id(object));
    struct sprof_error *advice =
        sprof_error_create("%s; give the file that was recorded%s%s with --binary, or record again",
                           error->message, *id ? ", whose build ID is " : "", id);
    sprof_error_destroy(error);
    return advice;
  }
  if (object->build_id_size &&
      !sprof_build_id_equal(file->build_id, sprof_object_build_id(dso->object))) {
    error = wrong_build(file, dso);
    sprof_elf_destroy(file);
    return error;
  }
  *ret = file;
  return NULL;
}

static struct sprof_error *find_code(const struct sprof_dso *dso, struct sprof_elf **ret) {
  struct sprof_error *error = open_recorded(dso, ret);
  if (error && (*ret = sprof_lookup_code(sprof_object_build_id(dso->object), reach_for(dso)))) {
    sprof_error_destroy(error);
    return NULL;
  }
  return error;
}

static bool has_same_name(const struct sprof_dso *dso, const struct sprof_elf *file) {
  if (dso->object->addressing == SPROF_KERNEL_OFFSETS)
    return sprof_elf_section(file, "__ex_table") && file->header.e_type != ET_REL;
  SPROF_AUTO char *real = lrealpath(file->path);
  const char *name = lbasename(dso->object->path);
  return !strcmp(name, lbasename(file->path)) || !strcmp(name, lbasename(real));
}

static bool is_same_file(const char *path, const struct sprof_elf *file) {
  struct stat status;
  return !fstat(file->fd, &status) && sprof_path_names(path, &status);
}

// How well a file that the user named fits an object. The best fit wins.
enum fit { FIT_NONE, FIT_MISSING_FILE, FIT_NAME, FIT_CERTAIN };

static enum fit fit_of(const struct sprof_dso *dso, const struct sprof_elf *file) {
  const char *path = dso->object->path;
  if (dso->share <= 0)
    return FIT_NONE;
  if (dso->object->build_id_size)
    return sprof_build_id_equal(file->build_id, sprof_object_build_id(dso->object)) ? FIT_CERTAIN
                                                                                    : FIT_NONE;
  struct sprof_elf *there = sprof_elf_try(path, (struct sprof_build_id){0});
  bool gone = !there && path[0] == '/' && path[1] != '/';
  bool same =
      there && (is_same_file(path, file) || sprof_build_id_equal(there->build_id, file->build_id));
  sprof_elf_destroy(there);
  if (same)
    return FIT_CERTAIN;
  return has_same_name(dso, file) ? FIT_NAME : gone ? FIT_MISSING_FILE : FIT_NONE;
}

// `file` may be the binary, or its separate debug file.
static struct sprof_error *assign(struct sprof_dso *dso, const struct sprof_elf *file) {
  struct sprof_elf *copy, *code = NULL;
  dso->named = true;
  if (!sprof_elf_has_code(file))
    SPROF_TRY(sprof_error_prefix(find_code(dso, &code), "%s holds no code", file->path));
  struct sprof_error *error = sprof_elf_open(file->path, file->fd, &copy);
  if (error) {
    sprof_elf_destroy(code);
    return error;
  }
  dso->binary = sprof_binary_create(code ? code : copy, code ? copy : NULL, SPROF_REACH_SERVERS);
  return NULL;
}

// The object that the user most likely took `file` for.
static struct sprof_error *explain_misfit(const struct sprof_dsos *dsos,
                                          const struct sprof_elf *file) {
  const struct sprof_dso *busiest = dsos->items;
  sprof_foreach (dso, dsos) {
    if (dso->share > 0 && dso->object->build_id_size && has_same_name(dso, file))
      return wrong_build(file, dso);
    if (dso->share > busiest->share)
      busiest = dso;
  }
  SPROF_AUTO char *id = sprof_build_id_text(file->build_id);
  return sprof_error_create("%s: no sample was taken in this binary (build ID %s); most are in %s, "
                            "so give that build with --binary, or leave the option out",
                            file->path, *id ? id : "missing", busiest->object->path);
}

// *misfit is set if the file is none of the objects.
static struct sprof_error *place_file(struct sprof_dsos *dsos, const struct sprof_elf *file,
                                      struct sprof_error **misfit) {
  SPROF_AUTO enum fit *fits = SPROF_NEW(enum fit, dsos->count);
  enum fit best = FIT_NONE;
  size_t missing = 0;
  for (size_t i = 0; i < dsos->count; i++) {
    fits[i] = fit_of(&dsos->items[i], file);
    best = fits[i] > best ? fits[i] : best;
    missing += fits[i] == FIT_MISSING_FILE;
  }
  if (best == FIT_NONE || (best == FIT_MISSING_FILE && missing > 1)) {
    *misfit = explain_misfit(dsos, file);
    return NULL;
  }
  for (size_t i = 0; i < dsos->count; i++) {
    struct sprof_dso *dso = &dsos->items[i];
    if (fits[i] == best && !dso->binary)
      SPROF_TRY(assign(dso, file));
  }
  return NULL;
}

// Of several files, some may just not have run; but one with the name of another build is a
// mistake.
static struct sprof_error *place_named(struct sprof_dsos *dsos, const char *path,
                                       const struct sprof_symbolize_options *options) {
  struct sprof_elf *file;
  SPROF_TRY(sprof_elf_open(path, -1, &file));
  struct sprof_error *misfit = NULL, *error = place_file(dsos, file, &misfit);
  bool mistaken = options->binary_count == 1;
  sprof_foreach (dso, dsos)
    mistaken |= misfit && dso->share > 0 && has_same_name(dso, file);
  sprof_elf_destroy(file);
  if (misfit && mistaken)
    return misfit;
  if (misfit && options->notice)
    options->notice(misfit->message);
  sprof_error_destroy(misfit);
  return error;
}

struct sprof_error *sprof_dsos_locate(struct sprof_dsos *dsos,
                                      const struct sprof_symbolize_options *options) {
  for (size_t i = 0; i < options->binary_count; i++)
    SPROF_TRY(place_named(dsos, options->binaries[i], options));
  sprof_foreach (dso, dsos)
    if (options->binary_count && !dso->named)
      dso->share = 0;
  mark_minor(dsos);
  // One that is left out still names the functions that the others call in it.
  sprof_foreach (dso, dsos) {
    struct sprof_elf *file = NULL, *debug = NULL;
    if (!dso->named && (dso->tallies[SPROF_RANGE].count || dso->tallies[SPROF_TICK].count))
      dso->problem = find_code(dso, &file);
    if (file && dso->object->debug_fd)
      sprof_error_destroy(sprof_elf_open(file->path, dso->object->debug_fd, &debug));
    if (file)
      dso->binary = sprof_binary_create(file, debug, reach_for(dso));
  }
  return NULL;
}
