#include "module.h"

#include <libiberty/libiberty.h>

#include "addresses.h"

// Reading the C library's DWARF alone takes longer than all the rest.
#define MINOR_SHARE 0.05

static bool starts_with_any(const char *text, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (!strncmp(text, *prefixes, strlen(*prefixes)))
      return true;
  return false;
}

bool sprof_module_is_runtime(const struct sprof_module *module) {
  static const char *const names[] = {"libc.so",     "libc-2.",      "libm.so",      "libm-2.",
                                      "libmvec.so",  "ld-",          "ld.so",        "ld64.so",
                                      "libpthread",  "libstdc++.so", "libgcc_s.so",  "libgomp.so",
                                      "libgfortran", "libc++.so",    "libc++abi.so", "[",
                                      NULL};
  return !module->named && starts_with_any(lbasename(module->object->path), names);
}

bool sprof_module_is_minor(const struct sprof_module *module) {
  static const char *const folders[] = {"/usr/lib", "/usr/bin/", "/usr/sbin/", "/lib",
                                        "/bin/",    "/sbin/",    NULL};
  return !module->named && module->share < MINOR_SHARE &&
         (module->share <= 0 || sprof_module_is_runtime(module) ||
          starts_with_any(module->object->path, folders));
}

bool sprof_module_address(const struct sprof_module *module, uint64_t offset, uint64_t *ret) {
  if (module->object->addressing == SPROF_FILE_OFFSETS)
    return sprof_binary_address(module->binary, offset, ret);
  *ret = module->base + offset;
  struct sprof_cursor code = sprof_binary_code(module->binary, *ret);
  return sprof_cursor_left(&code) > 0;
}

// Drops what lies outside the code.
static void translate(struct sprof_module *module, enum sprof_tally_kind kind) {
  struct sprof_tallies *tallies = &module->tallies[kind];
  size_t kept = 0;
  sprof_foreach (tally, tallies) {
    uint64_t length = tally->to - tally->from;
    if (!sprof_module_address(module, sprof_address_offset(tally->from), &tally->from))
      continue;
    if (kind != SPROF_BRANCH)
      tally->to = tally->from + length;
    tallies->items[kept++] = *tally;
  }
  tallies->count = kept;
  sprof_sort(tallies, by_address);
}

static struct sprof_error *load_map(struct sprof_module *module) {
  struct sprof_cursor section;
  SPROF_TRY(sprof_binary_section(module->binary, SPROF_BLOCKMAP_SECTION, &section));
  if (!sprof_cursor_left(&section))
    return NULL;
  return sprof_error_prefix(sprof_blockmap_read(section, module->profile->pool, &module->map), "%s",
                            module->binary->file->path);
}

struct sprof_error *sprof_module_load(struct sprof_module *module) {
  struct sprof_binary *binary = module->binary;
  module->profile = sprof_profile_create();
  SPROF_TRY(load_map(module));
  const char *origin = module->object->from_stext ? "_stext" : "_text";
  if (module->object->addressing == SPROF_KERNEL_OFFSETS &&
      !sprof_elf_symbol_value(binary->file, binary->debug, origin, &module->base))
    return sprof_error_create("%s: no symbol %s; give the kernel's vmlinux, not stripped",
                              binary->file->path, origin);
  module->functions =
      sprof_elf_functions_read(binary->file, sprof_module_is_minor(module) ? NULL : binary->debug);
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++)
    translate(module, kind);
  return NULL;
}

static const struct sprof_symbol *callee_by_name(struct sprof_module *module, uint64_t address) {
  const struct sprof_elf_function *function = sprof_elf_function_at(&module->functions, address);
  if (!function || function->address != address || strstr(function->name, ".cold") ||
      strstr(function->name, ".part."))
    return NULL;
  SPROF_AUTO char *name = xstrndup(function->name, strcspn(function->name, "@"));
  name[sprof_name_stem(name)] = '\0';
  return sprof_pool_symbol(module->profile->pool, &(struct sprof_symbol){.name = name});
}

const struct sprof_symbol *sprof_module_callee(struct sprof_module *module, uint64_t address) {
  bool is_entry = false;
  const struct sprof_symbol *symbol =
      module->map ? sprof_blockmap_function_at(module->map, address, &is_entry) : NULL;
  if (symbol)
    return is_entry ? symbol : NULL;
  return callee_by_name(module, address);
}

static double placed_share(const struct sprof_module *module) {
  double all = 0, placed = 0;
  bool is_entry;
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++) {
    sprof_foreach (tally, &module->tallies[kind]) {
      if (kind == SPROF_BRANCH || sprof_binary_is_stub(module->binary, tally->from))
        continue;
      all += sprof_tally_weight(tally);
      if (sprof_blockmap_function_at(module->map, tally->from, &is_entry))
        placed += sprof_tally_weight(tally);
    }
  }
  return placed > 0 ? module->share * (placed / all) : 0;
}

static void label(struct sprof_module *module, const struct sprof_recording *recording) {
  const struct sprof_unit *units;
  size_t count = sprof_blockmap_units(module->map, &units);
  const char *name = lbasename(module->named ? module->binary->file->path : module->object->path);
  uint64_t program = sprof_profile_program(module->profile, name, units, count)->id;
  sprof_foreach (function, &module->profile->functions) {
    (*function)->sources = recording->source;
    (*function)->grain = recording->grain;
    if ((*function)->root->total)
      sprof_function_add_share(*function, program, (*function)->root->total);
  }
}

void sprof_module_count(struct sprof_module *module, struct sprof_modules *modules,
                        const struct sprof_recording *recording) {
  if (!module->map)
    return;
  const struct sprof_tallies *ranges = &module->tallies[SPROF_RANGE];
  struct sprof_coverage *coverage = sprof_coverage_create(ranges->items, ranges->count);
  sprof_module_calls(module, modules, coverage);
  sprof_blockmap_count(module->map, coverage, module->profile);
  sprof_coverage_destroy(coverage);
  if (!sprof_profile_total(module->profile))
    return;
  if (recording->source == SPROF_SOURCE_EXACT)
    sprof_blockmap_add_idle(module->map, module->profile);
  module->placed = placed_share(module);
  label(module, recording);
}

void sprof_module_deinit(struct sprof_module *module) {
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++)
    free(module->tallies[kind].items);
  free(module->functions.items);
  sprof_blockmap_destroy(module->map);
  sprof_profile_destroy(module->profile);
  sprof_binary_destroy(module->binary);
  sprof_error_destroy(module->problem);
}
