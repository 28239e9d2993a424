// Opens DWARF, and finds the units and functions that ran.
#include "dwarf.h"

#include <elfutils/libdwelf.h>

#include "binary/addresses.h"
#include "source.h"

enum { MAX_NESTING = 200 };

static bool is_needed(const char *section) {
  static const char *const names[] = {"info",     "abbrev", "line",  "line_str",    "str", "ranges",
                                      "rnglists", "addr",   "types", "str_offsets", NULL};
  for (const char *const *name = names; *name; name++)
    if (!strcmp(section, *name))
      return true;
  return false;
}

// libdw would unpack every section, and the largest ones only say where variables are.
static struct sprof_error *begin(struct sprof_elf *file, Dwarf **ret) {
  struct sprof_cursor data;
  sprof_foreach_section (section, header, file) {
    const char *name = sprof_elf_section_name(file, &header);
    if (strncmp(name, ".debug_", strlen(".debug_")) != 0 || !(header.sh_flags & SHF_COMPRESSED))
      continue;
    header.sh_type = SHT_NOBITS;
    if (is_needed(name + strlen(".debug_")))
      SPROF_TRY(sprof_elf_unpack(file, section, &data));
    else
      gelf_update_shdr(section, &header);
  }
  *ret = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
  return *ret ? NULL
              : sprof_error_create("%s: cannot read its debug information (%s); copy or build it "
                                   "again",
                                   file->path, dwarf_errmsg(-1));
}

static struct sprof_error *attach_shared(struct sprof_dwarf *dwarf, const struct sprof_elf *file) {
  const char *name;
  const void *id;
  ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf->main, &name, &id);
  if (size <= 0)
    return NULL;
  dwarf->shared_file = sprof_lookup_shared(file, name, (struct sprof_build_id){id, (size_t)size});
  if (!dwarf->shared_file)
    return sprof_error_create("%s: dwz moved part of its debug information to %s, which is missing "
                              "or from another build; install that file",
                              file->path, name);
  SPROF_TRY(begin(dwarf->shared_file, &dwarf->shared));
  dwarf_setalt(dwarf->main, dwarf->shared);
  return NULL;
}

static bool is_mapped(const struct sprof_dwarf *dwarf, uint64_t address) {
  bool is_entry;
  return dwarf->input.map && sprof_blockmap_function_at(dwarf->input.map, address, &is_entry);
}

static bool ran_unmapped(const struct sprof_dwarf *dwarf, const struct sprof_spans *spans) {
  sprof_foreach (span, spans)
    if (sprof_address_counts_touches(dwarf->input.counted, span->address, span->end, NULL) &&
        !is_mapped(dwarf, span->address))
      return true;
  return false;
}

static void explain(struct sprof_dwarf *dwarf, const struct sprof_spans *spans) {
  sprof_foreach (span, spans)
    if (span->address < span->end)
      sprof_push(&dwarf->explained, *span);
}

static void add_function(struct sprof_dwarf *dwarf, struct dwarf_unit *unit, Dwarf_Die *die) {
  SPROF_AUTO struct sprof_spans spans = {0};
  uint64_t entry = sprof_dwarf_spans(die, &spans);
  if (!sprof_dwarf_is_live(unit, dwarf->input.functions, &spans))
    return;
  struct dwarf_source *source = sprof_dwarf_source_slot(dwarf, unit, die);
  source->entry = source->entry ? source->entry : entry;
  // That a part never ran is a fact about the function that it was split off.
  bool is_part = sprof_dwarf_is_part(dwarf, entry) && !is_mapped(dwarf, entry);
  source->is_split |= is_part;
  if (is_part || ran_unmapped(dwarf, &spans))
    sprof_push(&dwarf->functions, (struct dwarf_function){entry, *die, unit});
}

// A class holds only the declarations of its methods, unless it is local to a function.
static void find_functions(struct sprof_dwarf *dwarf, struct dwarf_unit *unit, Dwarf_Die *parent,
                           bool is_local, unsigned depth) {
  Dwarf_Die die;
  for_each_child (&die, parent) {
    int tag = dwarf_tag(&die);
    if (tag == DW_TAG_subprogram && dwarf_hasattr(&die, DW_AT_declaration))
      continue;
    if (tag == DW_TAG_subprogram)
      add_function(dwarf, unit, &die);
    bool is_class =
        tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
    bool may_hold_code = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
                         tag == DW_TAG_namespace || tag == DW_TAG_module ||
                         (is_class && (is_local || unit->producer.keys != SPROF_KEYS_GCC));
    if (may_hold_code && depth < MAX_NESTING)
      find_functions(dwarf, unit, &die, is_local || tag == DW_TAG_subprogram, depth + 1);
  }
}

static enum sprof_discriminators llvm_discriminators(const struct sprof_binary *binary) {
  uint64_t value;
  if (sprof_elf_section(binary->file, ".pseudo_probe_desc"))
    return SPROF_PSEUDO_PROBES;
  return sprof_elf_symbol_value(binary->file, binary->debug, "__llvm_fs_discriminator__", &value)
             ? SPROF_FLOW_SENSITIVE
             : SPROF_PREFIX_CODED;
}

static void report_missing_split(struct sprof_dwarf *dwarf, Dwarf_Die *skeleton) {
  const char *name = die_text(skeleton, DW_AT_dwo_name);
  name = name ? name : die_text(skeleton, DW_AT_GNU_dwo_name);
  if (!dwarf->problem)
    dwarf->problem = sprof_error_create(
        "%s: its debug information is split, and %s is missing or from another build; keep the "
        ".dwo files where they were compiled, or build without -gsplit-dwarf",
        dwarf->input.binary->file->path, name ? name : "a .dwo file");
}

static void read_unit(struct sprof_dwarf *dwarf, Dwarf_Die *skeleton, Dwarf_Die *die,
                      enum sprof_discriminators of_llvm) {
  SPROF_AUTO struct sprof_spans spans = {0};
  sprof_dwarf_spans(skeleton, &spans);
  const char *name = die->addr ? dwarf_diename(die) : NULL;
  bool is_assembly = die->addr && dwarf_srclang(die) == DW_LANG_Mips_Assembler;
  if (name && !is_assembly && strcmp(name, "<artificial>") != 0) {
    sprof_push(&dwarf->linked, (struct sprof_unit){sprof_dwarf_path(dwarf, name, skeleton), ""});
    sprof_push(&dwarf->linked_entries, {.die = *die, .skeleton = *skeleton});
  }
  if (!ran_unmapped(dwarf, &spans))
    return;
  if (!die->addr) {
    report_missing_split(dwarf, skeleton);
  } else if (is_assembly) {
    explain(dwarf, &spans);
  } else {
    struct dwarf_unit *unit = SPROF_NEW(struct dwarf_unit, 1);
    *unit = (struct dwarf_unit){.die = *die,
                                .skeleton = *skeleton,
                                .producer =
                                    sprof_producer_parse(die_text(die, DW_AT_producer), of_llvm)};
    sprof_push(&dwarf->units, unit);
    if (sprof_dwarf_read_rows(unit, dwarf->input.binary, dwarf->is_from_bolt, dwarf->line_section))
      find_functions(dwarf, unit, die, false, 0);
  }
}

static int by_entry_and_place(const void *left, const void *right) {
  struct dwarf_function a = *(const struct dwarf_function *)left,
                        b = *(const struct dwarf_function *)right;
  int order = by_address(&a, &b);
  order = order
              ? order
              : SPROF_ORDER(dwarf_dieoffset(&a.unit->skeleton), dwarf_dieoffset(&b.unit->skeleton));
  return order ? order : SPROF_ORDER(dwarf_dieoffset(&a.die), dwarf_dieoffset(&b.die));
}

static bool fits_code(struct sprof_dwarf *dwarf, struct dwarf_function *function,
                      const struct sprof_spans *spans) {
  sprof_foreach (span, spans) {
    if (sprof_dwarf_rows_fit(dwarf->input.binary, function->unit, *span))
      continue;
    if (!dwarf->misfit)
      dwarf->misfit = sprof_dwarf_source_slot(dwarf, function->unit, &function->die)->symbol->name;
    return false;
  }
  return true;
}

// Every unit with a copy of an inline function may describe the code; the linker kept the first.
static void keep_described(struct sprof_dwarf *dwarf) {
  sprof_sort(&dwarf->functions, by_entry_and_place);
  size_t kept = 0;
  sprof_foreach (function, &dwarf->functions) {
    if ((kept && dwarf->functions.items[kept - 1].entry == function->entry) ||
        !sprof_dwarf_source(dwarf, function->unit, &function->die, function->entry)->symbol)
      continue;
    SPROF_AUTO struct sprof_spans spans = {0};
    sprof_dwarf_spans(&function->die, &spans);
    if (!fits_code(dwarf, function, &spans))
      continue;
    explain(dwarf, &spans);
    dwarf->functions.items[kept++] = *function;
  }
  dwarf->functions.count = kept;
  sprof_sort(&dwarf->explained, by_address);
}

// An owner costs a walk through the unit, so only units that share a path get one.
static void tell_units_apart(struct sprof_dwarf *dwarf) {
  struct sprof_table *paths = sprof_table_create(sizeof(size_t));
  sprof_foreach (unit, &dwarf->linked)
    ++*(size_t *)sprof_table_get(paths, unit->path, strlen(unit->path), NULL);
  sprof_foreach (unit, &dwarf->linked) {
    struct dwarf_unit *entries = &dwarf->linked_entries.items[unit - dwarf->linked.items];
    if (*(size_t *)sprof_table_get(paths, unit->path, strlen(unit->path), NULL) > 1)
      unit->owner = sprof_dwarf_owner(dwarf, entries, &entries->die);
  }
  sprof_table_destroy(paths);
}

static struct sprof_error *load(struct sprof_dwarf *dwarf, struct sprof_elf *file) {
  SPROF_TRY(begin(file, &dwarf->main));
  SPROF_TRY(attach_shared(dwarf, file));
  dwarf->is_from_bolt = sprof_elf_is_from_bolt(file);
  Elf_Scn *lines = sprof_elf_section(file, ".debug_line");
  lines = lines ? lines : sprof_elf_section(file, ".zdebug_line"); // libdw has unpacked that
  dwarf->line_section = sprof_cursor_over("", 0);
  if (lines)
    SPROF_TRY(sprof_elf_unpack(file, lines, &dwarf->line_section));
  enum sprof_discriminators of_llvm = llvm_discriminators(dwarf->input.binary);
  Dwarf_CU *cursor = NULL;
  Dwarf_Die die, split;
  uint8_t type;
  int status;
  while (!(status = dwarf_get_units(dwarf->main, cursor, &cursor, NULL, &type, &die, &split)))
    if (type == DW_UT_compile || type == DW_UT_skeleton)
      read_unit(dwarf, &die, type == DW_UT_skeleton ? &split : &die, of_llvm);
  if (status < 0)
    return sprof_error_create("%s: its debug information is damaged (%s); copy or build it again",
                              file->path, dwarf_errmsg(-1));
  keep_described(dwarf);
  tell_units_apart(dwarf);
  return NULL;
}

struct sprof_error *sprof_dwarf_open(const struct sprof_dwarf_input *input,
                                     struct sprof_dwarf **ret) {
  struct sprof_dwarf *dwarf = SPROF_NEW(struct sprof_dwarf, 1);
  dwarf->input = *input;
  dwarf->sources = sprof_table_create(sizeof(struct dwarf_source));
  dwarf->owners = sprof_table_create(sizeof(const char *));
  struct sprof_error *error = load(dwarf, sprof_binary_debug_file(input->binary));
  if (error)
    sprof_dwarf_destroy(dwarf);
  else
    *ret = dwarf;
  return error;
}

void sprof_dwarf_destroy(struct sprof_dwarf *dwarf) {
  if (!dwarf)
    return;
  dwarf_end(dwarf->main);
  dwarf_end(dwarf->shared);
  sprof_elf_destroy(dwarf->shared_file);
  sprof_error_destroy(dwarf->problem);
  sprof_foreach (unit, &dwarf->units) {
    sprof_line_table_deinit(&(*unit)->lines);
    free(*unit);
  }
  free(dwarf->units.items);
  free(dwarf->linked.items);
  free(dwarf->linked_entries.items);
  free(dwarf->functions.items);
  free(dwarf->explained.items);
  sprof_table_destroy(dwarf->sources);
  sprof_table_destroy(dwarf->owners);
  sprof_table_destroy(dwarf->public_names);
  sprof_table_destroy(dwarf->definers);
  free(dwarf);
}

bool sprof_dwarf_explains(const struct sprof_dwarf *dwarf, uint64_t address) {
  const struct sprof_span *span = last_up_to(&dwarf->explained, address);
  return span && address < span->end;
}

const struct sprof_symbol *sprof_dwarf_callee(struct sprof_dwarf *dwarf, uint64_t address) {
  struct dwarf_function *function = item_at(&dwarf->functions, address);
  if (!function || sprof_dwarf_is_part(dwarf, address))
    return NULL;
  return sprof_dwarf_source(dwarf, function->unit, &function->die, address)->symbol;
}
