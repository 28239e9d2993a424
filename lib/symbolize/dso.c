#include "dso.h"

#include <libiberty/libiberty.h>

#include "binary/addresses.h"
#include "map/count.h"

bool sprof_dso_address(const struct sprof_dso *dso, uint64_t offset, uint64_t *ret) {
  if (dso->object->addressing == SPROF_FILE_OFFSETS)
    return sprof_binary_address(dso->binary, offset, ret);
  *ret = dso->base + offset;
  return sprof_binary_has_code(dso->binary, *ret, 1);
}

// Drops what lies outside the code.
static void translate(struct sprof_dso *dso, enum sprof_tally_kind kind) {
  struct sprof_tallies *tallies = &dso->tallies[kind];
  size_t kept = 0;
  sprof_foreach (tally, tallies) {
    uint64_t length = tally->to - tally->from;
    if (!sprof_dso_address(dso, sprof_address_offset(tally->from), &tally->from))
      continue;
    tally->to = tally->from + length;
    tallies->items[kept++] = *tally;
  }
  dso->outside += tallies->count - kept;
  tallies->count = kept;
  sprof_sort(tallies, by_address);
}

static struct sprof_error *load_map(struct sprof_dso *dso) {
  struct sprof_cursor section;
  SPROF_TRY(sprof_binary_section(dso->binary, SPROF_BLOCKMAP_SECTION, &section));
  if (!sprof_cursor_left(&section))
    return NULL;
  return sprof_error_prefix(sprof_blockmap_read(section, dso->profile->pool, &dso->map), "%s",
                            dso->binary->file->path);
}

struct sprof_error *sprof_dso_load(struct sprof_dso *dso) {
  struct sprof_binary *binary = dso->binary;
  dso->profile = sprof_profile_create();
  SPROF_TRY(load_map(dso));
  const char *origin = dso->object->from_stext ? "_stext" : "_text";
  if (dso->object->addressing == SPROF_KERNEL_OFFSETS &&
      !sprof_elf_symbol_value(binary->file, binary->debug, origin, &dso->base))
    return sprof_error_create("%s: no symbol %s; give the kernel's vmlinux, not stripped",
                              binary->file->path, origin);
  translate(dso, SPROF_RANGE);
  translate(dso, SPROF_TICK);
  dso->loaded = true;
  return NULL;
}

const struct sprof_elf_functions *sprof_dso_functions(struct sprof_dso *dso) {
  const struct sprof_binary *binary = dso->binary;
  if (!dso->has_functions)
    dso->functions =
        sprof_elf_functions_read(binary->file, dso->is_minor && !dso->map ? NULL : binary->debug);
  dso->has_functions = true;
  return &dso->functions;
}

const char *sprof_dso_path(const struct sprof_dso *dso) {
  return dso->named ? dso->binary->file->path : dso->object->path;
}

static void list_branches(struct sprof_dso *dso, const struct sprof_dsos *dsos) {
  sprof_foreach (tally, &dso->tallies[SPROF_BRANCH]) {
    struct sprof_branch branch = {.count = tally->count, .object = sprof_address_object(tally->to)};
    if (!sprof_dso_address(dso, sprof_address_offset(tally->from), &branch.from))
      continue;
    if (branch.object >= dsos->count || !dsos->items[branch.object].loaded ||
        !sprof_dso_address(&dsos->items[branch.object], sprof_address_offset(tally->to),
                           &branch.to))
      branch.object = 0;
    branch.stays = branch.object == dso->number;
    sprof_push(&dso->branches, branch);
  }
  sprof_sort(&dso->branches, by_address);
}

static struct sprof_address_notes list_notes(const struct sprof_dso *dso) {
  struct sprof_address_notes notes = {0};
  uint64_t address;
  sprof_foreach (seen, &dso->notes)
    if (sprof_dso_address(dso, sprof_address_offset(seen->address), &address))
      sprof_push(&notes, {address, seen->note});
  return notes;
}

// The part of the DSO's samples that its block map, or its DWARF if that is open, accounts for.
// The linker's stubs have no source.
static double explained_part(const struct sprof_dso *dso) {
  double all = 0, explained = 0;
  bool is_entry;
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++) {
    sprof_foreach (tally, &dso->tallies[kind]) {
      if (!sprof_is_span(kind) || sprof_binary_is_stub(dso->binary, tally->from))
        continue;
      all += sprof_tally_weight(tally);
      if ((dso->map && sprof_blockmap_function_at(dso->map, tally->from, &is_entry)) ||
          (dso->dwarf && sprof_dwarf_explains(dso->dwarf, tally->from)))
        explained += sprof_tally_weight(tally);
    }
  }
  return explained > 0 ? explained / all : 0;
}

// BOLT updates the DWARF that it keeps. After any other change, only instructions of varying size
// can show whether the rows still fit.
static bool may_trust_dwarf(struct sprof_dso *dso) {
  const struct sprof_elf *debug = sprof_binary_debug_file(dso->binary);
  if (sprof_binary_is_from_bolt(dso->binary))
    return sprof_elf_is_from_bolt(debug);
  unsigned machine = debug->header.e_machine;
  return !dso->change || machine == EM_X86_64 || machine == EM_386;
}

static bool needs_dwarf(struct sprof_dso *dso) {
  return !dso->is_minor && sprof_elf_has_dwarf(sprof_binary_debug_file(dso->binary)) &&
         (!dso->map || explained_part(dso) < 1) && may_trust_dwarf(dso);
}

struct sprof_error *sprof_dso_prepare(struct sprof_dso *dso, const struct sprof_dsos *dsos) {
  list_branches(dso, dsos);
  if (dso->share <= 0)
    return NULL;
  // Another build's map would only seem to be stale.
  if (dso->map || needs_dwarf(dso))
    SPROF_TRY(sprof_dso_verify(dso));
  sprof_dso_check_map(dso);
  dso->by_dwarf = needs_dwarf(dso);
  dso->is_mappable = dso->map || dso->by_dwarf;
  if (!dso->is_mappable && !dso->is_minor && !dso->change && sprof_binary_is_from_bolt(dso->binary))
    dso->change = sprof_asprintf("BOLT rewrote %s after linking, and it has no debug information "
                                 "that describes the new code",
                                 dso->binary->file->path);
  return NULL;
}

struct sprof_error *sprof_dso_index(struct sprof_dso *dso) {
  sprof_foreach (range, &dso->tallies[SPROF_RANGE])
    sprof_push(&dso->ranges, *range);
  dso->counted = sprof_address_counts_create(dso->ranges.items, dso->ranges.count);
  sprof_foreach (branch, &dso->branches)
    sprof_address_counts_add_taken(dso->counted, branch->from, branch->count);
  sprof_address_counts_set_notes(dso->counted, list_notes(dso));
  if (!dso->by_dwarf)
    return NULL;
  SPROF_TRY(sprof_dwarf_open(&(struct sprof_dwarf_input){dso->binary, sprof_dso_functions(dso),
                                                         dso->counted, &dso->branches, dso->map,
                                                         dso->profile},
                             &dso->dwarf));
  dso->problem = dso->dwarf->problem;
  dso->dwarf->problem = NULL;
  if (dso->dwarf->misfit && !dso->change)
    dso->change = sprof_asprintf("%s was changed after linking, so its debug information no longer "
                                 "describes %s",
                                 dso->binary->file->path, dso->dwarf->misfit);
  return NULL;
}

// The time that an instruction takes is anyone's guess.
static void add_doubt(struct sprof_instance *instance) {
  sprof_foreach (record, &instance->records)
    record->doubt += (record->count - record->doubt) / 2;
  sprof_foreach (child, &instance->children)
    add_doubt(*child);
}

static void describe_functions(struct sprof_dso *dso, enum sprof_source source, uint64_t grain) {
  const struct sprof_unit *units = dso->map ? NULL : dso->dwarf->linked.items;
  size_t count = dso->map ? sprof_blockmap_units(dso->map, &units) : dso->dwarf->linked.count;
  uint64_t program =
      sprof_profile_program(dso->profile, lbasename(sprof_dso_path(dso)), units, count)->id;
  SPROF_AUTO char *id = sprof_build_id_text(dso->binary->file->build_id);
  struct sprof_build build = {lbasename(sprof_dso_path(dso)), id,
                              sprof_profile_total(dso->profile)};
  if (*id)
    sprof_profile_add_builds(dso->profile, &(struct sprof_builds){&build, 1, 1}, SPROF_ONE);
  sprof_foreach (function, &dso->profile->functions) {
    (*function)->sources = source;
    (*function)->grain = grain;
    if ((*function)->root->total)
      sprof_function_add_share(*function, program, (*function)->root->total);
    if (source == SPROF_SOURCE_TIME)
      add_doubt((*function)->root);
  }
}

void sprof_dso_count(struct sprof_dso *dso, enum sprof_source source, uint64_t grain) {
  if (dso->map)
    sprof_map_count(dso->map, dso->counted, source == SPROF_SOURCE_EXACT, dso->profile);
  if (dso->dwarf)
    sprof_dwarf_count(dso->dwarf);
  if (!sprof_profile_total(dso->profile))
    return;
  // A function whose record was removed may well have run.
  if (dso->map && !dso->change && source == SPROF_SOURCE_EXACT)
    sprof_map_add_idle(dso->map, dso->profile);
  dso->placed = dso->share * explained_part(dso);
  describe_functions(dso, source, grain);
}

void sprof_dso_deinit(struct sprof_dso *dso) {
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++)
    free(dso->tallies[kind].items);
  free(dso->notes.items);
  free(dso->change);
  free(dso->ranges.items);
  free(dso->functions.items);
  free(dso->branches.items);
  sprof_dwarf_destroy(dso->dwarf);
  sprof_address_counts_destroy(dso->counted);
  sprof_blockmap_destroy(dso->map);
  sprof_profile_destroy(dso->profile);
  sprof_binary_destroy(dso->binary);
  sprof_error_destroy(dso->problem);
}
