#include "module.h"

#include <libiberty/libiberty.h>

#include "binary/addresses.h"

// False if the recorded offset is not in the binary's code.
static bool address_of(const struct sprof_module *module, uint64_t offset, uint64_t *ret) {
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
    if (!address_of(module, sprof_address_offset(tally->from), &tally->from))
      continue;
    tally->to = tally->from + length;
    tallies->items[kept++] = *tally;
  }
  module->outside += tallies->count - kept;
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
  translate(module, SPROF_RANGE);
  translate(module, SPROF_TICK);
  module->loaded = true;
  return NULL;
}

const struct sprof_elf_functions *sprof_module_functions(struct sprof_module *module) {
  const struct sprof_binary *binary = module->binary;
  if (!module->has_functions)
    module->functions = sprof_elf_functions_read(
        binary->file, module->is_minor && !module->map ? NULL : binary->debug);
  module->has_functions = true;
  return &module->functions;
}

static void list_branches(struct sprof_module *module, const struct sprof_modules *modules) {
  sprof_foreach (tally, &module->tallies[SPROF_BRANCH]) {
    struct sprof_branch branch = {.count = tally->count, .object = sprof_address_object(tally->to)};
    if (!address_of(module, sprof_address_offset(tally->from), &branch.from))
      continue;
    if (branch.object >= modules->count || !modules->items[branch.object].loaded ||
        !address_of(&modules->items[branch.object], sprof_address_offset(tally->to), &branch.to))
      branch.object = 0;
    branch.stays = branch.object == module->number;
    sprof_push(&module->branches, branch);
  }
  sprof_sort(&module->branches, by_address);
}

static void add_tallies(struct sprof_module *module, enum sprof_tally_kind kind) {
  SPROF_AUTO struct sprof_tallies placed = {0};
  sprof_foreach (tally, &module->tallies[kind]) {
    struct sprof_tally copy = *tally;
    if (address_of(module, sprof_address_offset(tally->from), &copy.from))
      sprof_push(&placed, copy);
  }
  sprof_sort(&placed, by_address);
  sprof_foreach (tally, &placed)
    sprof_coverage_add_tally(module->coverage, kind, tally);
}

// The part of the module's samples that its block map, or its DWARF if that is open, accounts for.
// The linker's stubs have no source.
static double explained_part(const struct sprof_module *module) {
  double all = 0, explained = 0;
  bool is_entry;
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++) {
    sprof_foreach (tally, &module->tallies[kind]) {
      if (!sprof_is_span(kind) || sprof_binary_is_stub(module->binary, tally->from))
        continue;
      all += sprof_tally_weight(tally);
      if ((module->map && sprof_blockmap_function_at(module->map, tally->from, &is_entry)) ||
          (module->dwarf && sprof_dwarf_explains(module->dwarf, tally->from)))
        explained += sprof_tally_weight(tally);
    }
  }
  return explained > 0 ? explained / all : 0;
}

// BOLT updates the DWARF that it keeps. After any other change, only instructions of varying size
// can show whether the rows still fit.
static bool may_trust_dwarf(struct sprof_module *module) {
  const struct sprof_elf *debug = sprof_binary_debug_file(module->binary);
  if (sprof_binary_is_from_bolt(module->binary))
    return sprof_elf_is_from_bolt(debug);
  unsigned machine = debug->header.e_machine;
  return !module->change || machine == EM_X86_64 || machine == EM_386;
}

static bool needs_dwarf(struct sprof_module *module) {
  return !module->is_minor && sprof_elf_has_dwarf(sprof_binary_debug_file(module->binary)) &&
         (!module->map || explained_part(module) < 1) && may_trust_dwarf(module);
}

struct sprof_error *sprof_module_prepare(struct sprof_module *module,
                                         const struct sprof_modules *modules) {
  list_branches(module, modules);
  if (module->share <= 0)
    return NULL;
  // Another build's map would only seem to be stale.
  if (module->map || needs_dwarf(module))
    SPROF_TRY(sprof_module_verify(module));
  sprof_module_check_map(module);
  module->by_dwarf = needs_dwarf(module);
  module->is_mappable = module->map || module->by_dwarf;
  if (!module->is_mappable && !module->is_minor && !module->change &&
      sprof_binary_is_from_bolt(module->binary))
    module->change =
        sprof_asprintf("BOLT rewrote %s after linking, and it has no debug information "
                       "that describes the new code",
                       module->binary->file->path);
  return NULL;
}

struct sprof_error *sprof_module_cover(struct sprof_module *module) {
  SPROF_AUTO struct sprof_tallies ranges = {0};
  sprof_foreach (range, &module->tallies[SPROF_RANGE])
    sprof_push(&ranges, *range);
  sprof_foreach (range, &module->estimated)
    sprof_push(&ranges, *range);
  module->coverage = sprof_coverage_create(ranges.items, ranges.count);
  sprof_foreach (branch, &module->branches)
    sprof_coverage_add_taken(module->coverage, branch->from, branch->count);
  add_tallies(module, SPROF_SIZE);
  add_tallies(module, SPROF_SURPRISE);
  if (!module->by_dwarf)
    return NULL;
  SPROF_TRY(sprof_dwarf_open(
      &(struct sprof_dwarf_input){module->binary, sprof_module_functions(module), module->coverage,
                                  &module->branches, module->map, module->profile},
      &module->dwarf));
  module->problem = sprof_dwarf_take_problem(module->dwarf);
  const char *misfit = sprof_dwarf_misfit(module->dwarf);
  if (misfit && !module->change)
    module->change =
        sprof_asprintf("%s was changed after linking, so its debug information no longer "
                       "describes %s",
                       module->binary->file->path, misfit);
  return NULL;
}

// The time that an instruction takes is anyone's guess.
static void add_doubt(struct sprof_instance *instance) {
  sprof_foreach (record, &instance->records)
    record->doubt += (record->count - record->doubt) / 2;
  sprof_foreach (child, &instance->children)
    add_doubt(*child);
}

static void label(struct sprof_module *module, const struct sprof_recording *recording) {
  const struct sprof_unit *units;
  size_t count = module->map ? sprof_blockmap_units(module->map, &units)
                             : sprof_dwarf_units(module->dwarf, &units);
  const char *name = lbasename(module->named ? module->binary->file->path : module->object->path);
  uint64_t program = sprof_profile_program(module->profile, name, units, count)->id;
  bool is_timed = recording->source == SPROF_SOURCE_TIME;
  sprof_foreach (function, &module->profile->functions) {
    (*function)->sources = recording->source;
    (*function)->grain = is_timed ? sprof_tick_grain(recording->grain) : recording->grain;
    if ((*function)->root->total)
      sprof_function_add_share(*function, program, (*function)->root->total);
    if (is_timed)
      add_doubt((*function)->root);
  }
}

void sprof_module_count(struct sprof_module *module, struct sprof_modules *modules,
                        const struct sprof_recording *recording) {
  sprof_module_find_calls(module, modules);
  if (module->map)
    sprof_blockmap_count(module->map, module->coverage, recording->source == SPROF_SOURCE_EXACT,
                         module->profile);
  if (module->dwarf)
    sprof_dwarf_count(module->dwarf);
  if (!sprof_profile_total(module->profile))
    return;
  // A function whose record was removed may well have run.
  if (module->map && !module->change && recording->source == SPROF_SOURCE_EXACT)
    sprof_blockmap_add_idle(module->map, module->profile);
  module->placed = module->share * explained_part(module);
  label(module, recording);
}

void sprof_module_deinit(struct sprof_module *module) {
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++)
    free(module->tallies[kind].items);
  free(module->change);
  free(module->estimated.items);
  free(module->functions.items);
  free(module->branches.items);
  sprof_dwarf_destroy(module->dwarf);
  sprof_coverage_destroy(module->coverage);
  sprof_blockmap_destroy(module->map);
  sprof_profile_destroy(module->profile);
  sprof_binary_destroy(module->binary);
  sprof_error_destroy(module->problem);
}
