// Decides which file each recorded object is.
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "module.h"
#include "support/file.h"

// Reading the C library's DWARF alone takes longer than all the rest.
#define MINOR_SHARE 0.05

static bool starts_with_any(const char *text, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (!strncmp(text, *prefixes, strlen(*prefixes)))
      return true;
  return false;
}

bool sprof_module_is_runtime(const struct sprof_module *module) {
  static const char *const names[] = {"[",           "ld-linux",     "ld-2.",      "ld-musl",
                                      "ld.so",       "ld64.so",      "libc.so",    "libc-2.",
                                      "libm.so",     "libm-2.",      "libmvec.so", "libpthread",
                                      "libgcc_s.so", "libstdc++.so", "libgomp.so", "libgfortran.so",
                                      "libc++.so",   "libc++abi.so", NULL};
  return !module->named && starts_with_any(lbasename(module->object->path), names);
}

// However few samples it has, the busiest one beside the run-time libraries is what was recorded.
static void mark_minor(struct sprof_modules *modules) {
  static const char *const folders[] = {"/usr/lib", "/usr/bin/", "/usr/sbin/", "/lib",
                                        "/bin/",    "/sbin/",    NULL};
  double most = 0;
  sprof_foreach (module, modules)
    if (!sprof_module_is_runtime(module) && module->share > most)
      most = module->share;
  sprof_foreach (module, modules) {
    bool is_system = sprof_module_is_runtime(module) ||
                     (module->share < most && starts_with_any(module->object->path, folders));
    module->is_minor =
        !module->named && (module->share <= 0 || (is_system && module->share < MINOR_SHARE));
  }
}

static struct sprof_build_id recorded_id(const struct sprof_module *module) {
  return (struct sprof_build_id){module->object->build_id, module->object->build_id_size};
}

static struct sprof_error *wrong_build(const struct sprof_elf *file,
                                       const struct sprof_module *module) {
  SPROF_AUTO char *has = sprof_build_id_text(file->build_id);
  SPROF_AUTO char *needs = sprof_build_id_text(recorded_id(module));
  return sprof_error_create("%s is not the build that was recorded: its build ID is %s, and %s ran "
                            "with %s; give that build with --binary, or record again",
                            file->path, *has ? has : "missing", lbasename(module->object->path),
                            needs);
}

static enum sprof_reach reach_for(const struct sprof_module *module) {
  return module->is_minor ? SPROF_REACH_LOCAL : SPROF_REACH_SERVERS;
}

static struct sprof_error *open_recorded(const struct sprof_module *module,
                                         struct sprof_elf **ret) {
  const struct sprof_object *object = module->object;
  if (object->addressing == SPROF_KERNEL_OFFSETS)
    return sprof_error_create("the kernel's vmlinux was not found; give it with --binary");
  if (object->fd < 0 && object->path[0] == '[')
    return sprof_error_create("%s is not a file", object->path);
  struct sprof_elf *file;
  struct sprof_error *error = sprof_elf_open(object->path, object->fd, &file);
  if (error) {
    struct sprof_error *advice = sprof_error_create(
        "%s; give the file that was recorded with --binary, or record again", error->message);
    sprof_error_destroy(error);
    return advice;
  }
  if (object->build_id_size && !sprof_build_id_equal(file->build_id, recorded_id(module))) {
    error = wrong_build(file, module);
    sprof_elf_destroy(file);
    return error;
  }
  *ret = file;
  return NULL;
}

static struct sprof_error *find_code(const struct sprof_module *module, struct sprof_elf **ret) {
  struct sprof_error *error = open_recorded(module, ret);
  if (error && (*ret = sprof_search_code(recorded_id(module), reach_for(module)))) {
    sprof_error_destroy(error);
    return NULL;
  }
  return error;
}

static bool has_same_name(const struct sprof_module *module, const struct sprof_elf *file) {
  if (module->object->addressing == SPROF_KERNEL_OFFSETS)
    return sprof_elf_section(file, "__ex_table") && file->header.e_type != ET_REL;
  SPROF_AUTO char *real = lrealpath(file->path);
  const char *name = lbasename(module->object->path);
  return !strcmp(name, lbasename(file->path)) || !strcmp(name, lbasename(real));
}

static bool is_same_file(const char *path, const struct sprof_elf *file) {
  struct stat status;
  return !fstat(file->fd, &status) && sprof_path_names(path, &status);
}

// How well a file that the user named fits an object. The best fit wins.
enum fit { FIT_NONE, FIT_VACANCY, FIT_NAME, FIT_CERTAIN };

static enum fit fit_of(const struct sprof_module *module, const struct sprof_elf *file) {
  const char *path = module->object->path;
  if (module->share <= 0)
    return FIT_NONE;
  if (module->object->build_id_size)
    return sprof_build_id_equal(file->build_id, recorded_id(module)) ? FIT_CERTAIN : FIT_NONE;
  struct sprof_elf *there = sprof_elf_try(path, (struct sprof_build_id){0});
  bool gone = !there && path[0] == '/' && path[1] != '/';
  bool same =
      there && (is_same_file(path, file) || sprof_build_id_equal(there->build_id, file->build_id));
  sprof_elf_destroy(there);
  if (same)
    return FIT_CERTAIN;
  return has_same_name(module, file) ? FIT_NAME : gone ? FIT_VACANCY : FIT_NONE;
}

// `file` may be the binary, or its separate debug file.
static struct sprof_error *assign(struct sprof_module *module, const struct sprof_elf *file) {
  struct sprof_elf *copy, *code = NULL;
  module->named = true;
  if (!sprof_elf_has_code(file))
    SPROF_TRY(sprof_error_prefix(find_code(module, &code), "%s holds no code", file->path));
  struct sprof_error *error = sprof_elf_open(file->path, file->fd, &copy);
  if (error) {
    sprof_elf_destroy(code);
    return error;
  }
  module->binary = sprof_binary_create(code ? code : copy, code ? copy : NULL, SPROF_REACH_SERVERS);
  return NULL;
}

// The object that the user most likely took `file` for.
static struct sprof_error *explain_misfit(const struct sprof_modules *modules,
                                          const struct sprof_elf *file) {
  const struct sprof_module *busiest = modules->items;
  sprof_foreach (module, modules) {
    if (module->share > 0 && module->object->build_id_size && has_same_name(module, file))
      return wrong_build(file, module);
    if (module->share > busiest->share)
      busiest = module;
  }
  SPROF_AUTO char *id = sprof_build_id_text(file->build_id);
  return sprof_error_create("%s: no sample was taken in this binary (build ID %s); most are in %s, "
                            "so give that build with --binary, or leave the option out",
                            file->path, *id ? id : "missing", busiest->object->path);
}

// *misfit is set if the file is none of the objects.
static struct sprof_error *place_file(struct sprof_modules *modules, const struct sprof_elf *file,
                                      struct sprof_error **misfit) {
  SPROF_AUTO enum fit *fits = SPROF_NEW(enum fit, modules->count);
  enum fit best = FIT_NONE;
  size_t vacancies = 0;
  for (size_t i = 0; i < modules->count; i++) {
    fits[i] = fit_of(&modules->items[i], file);
    best = fits[i] > best ? fits[i] : best;
    vacancies += fits[i] == FIT_VACANCY;
  }
  if (best == FIT_NONE || (best == FIT_VACANCY && vacancies > 1)) {
    *misfit = explain_misfit(modules, file);
    return NULL;
  }
  for (size_t i = 0; i < modules->count; i++) {
    struct sprof_module *module = &modules->items[i];
    if (fits[i] == best && !module->binary)
      SPROF_TRY(assign(module, file));
  }
  return NULL;
}

// Of several files, some may just not have run; but one with the name of another build is a
// mistake.
static struct sprof_error *place_named(struct sprof_modules *modules, const char *path,
                                       const struct sprof_symbolize_options *options) {
  struct sprof_elf *file;
  SPROF_TRY(sprof_elf_open(path, -1, &file));
  struct sprof_error *misfit = NULL, *error = place_file(modules, file, &misfit);
  bool mistaken = options->binary_count == 1;
  sprof_foreach (module, modules)
    mistaken |= misfit && module->share > 0 && has_same_name(module, file);
  sprof_elf_destroy(file);
  if (misfit && mistaken)
    return misfit;
  if (misfit && options->notice)
    options->notice(misfit->message);
  sprof_error_destroy(misfit);
  return error;
}

struct sprof_error *sprof_modules_locate(struct sprof_modules *modules,
                                         const struct sprof_symbolize_options *options) {
  for (size_t i = 0; i < options->binary_count; i++)
    SPROF_TRY(place_named(modules, options->binaries[i], options));
  sprof_foreach (module, modules)
    if (options->binary_count && !module->named)
      module->share = 0;
  mark_minor(modules);
  // One that is left out still names the functions that the others call in it.
  sprof_foreach (module, modules) {
    struct sprof_elf *file = NULL;
    if (!module->named && (module->tallies[SPROF_RANGE].count || module->tallies[SPROF_TICK].count))
      module->problem = find_code(module, &file);
    if (file)
      module->binary = sprof_binary_create(file, NULL, reach_for(module));
  }
  return NULL;
}
