#include "source.h"

#include <libiberty/libiberty.h>

#include "support/file.h"

enum { MAX_HOPS = 8 };

Dwarf_Die sprof_dwarf_original(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  Dwarf_Die origin;
  for (int hops = 0;
       hops < MAX_HOPS &&
       dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &origin);
       hops++)
    die = origin;
  return die;
}

// The unit whose source defined the function. dwz lets several share one entry.
static Dwarf_Die defining_unit(const struct dwarf_unit *unit, Dwarf_Die *original) {
  Dwarf_Die holder;
  return dwarf_diecu(original, &holder, NULL, NULL) && dwarf_tag(&holder) == DW_TAG_compile_unit
             ? holder
             : unit->die;
}

struct dwarf_source *sprof_dwarf_source_slot(struct sprof_dwarf *dwarf,
                                             const struct dwarf_unit *unit, Dwarf_Die *die) {
  Dwarf_Die original = sprof_dwarf_original(*die);
  const void *key[] = {original.addr, defining_unit(unit, &original).addr};
  return sprof_table_get(dwarf->sources, key, sizeof key, NULL);
}

const char *sprof_dwarf_path(struct sprof_dwarf *dwarf, const char *path, Dwarf_Die *unit) {
  const char *folder = die_text(unit, DW_AT_comp_dir);
  folder = folder ? folder : "/";
  // A prefix map can make the folder relative, and libdw still puts it before the file's name.
  size_t length = strlen(folder);
  if (folder[0] != '/' && !strncmp(path, folder, length) && path[length] == '/')
    path += length + 1;
  SPROF_AUTO char *portable = sprof_path_portable(path, folder);
  return sprof_pool_string(dwarf->input.profile->pool, portable, strlen(portable));
}

// File numbers belong to the unit that holds the attribute, which LTO and dwz make another one.
const char *sprof_dwarf_declared_path(struct sprof_dwarf *dwarf, struct dwarf_unit *unit,
                                      Dwarf_Die *die) {
  Dwarf_Attribute attribute;
  Dwarf_Word number;
  Dwarf_Die holder;
  Dwarf_Files *files;
  if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &number) ||
      !dwarf_cu_die(attribute.cu, &holder, NULL, NULL, NULL, NULL, NULL, NULL))
    return NULL;
  if (holder.addr == unit->die.addr)
    holder = unit->skeleton;
  const char *path =
      dwarf_getsrcfiles(&holder, &files, NULL) ? NULL : dwarf_filesrc(files, number, NULL, NULL);
  bool has_folder = dwarf_hasattr(&holder, DW_AT_comp_dir);
  return path ? sprof_dwarf_path(dwarf, path, has_folder ? &holder : &unit->skeleton) : NULL;
}

static uint32_t inherited_number(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value;
  return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) ? 0 : (uint32_t)value;
}

// "" if no function begins there.
static const char *symbol_at(const struct sprof_dwarf *dwarf, uint64_t entry) {
  const struct sprof_elf_function *function =
      sprof_elf_function_entered(dwarf->input.functions, entry);
  return function ? function->name : "";
}

bool sprof_dwarf_is_part(const struct sprof_dwarf *dwarf, uint64_t entry) {
  return strstr(symbol_at(dwarf, entry), ".part.");
}

// GCC gives no linkage name to a C++ function with internal linkage, but a copy's symbol has it.
static char *name_of(const struct sprof_dwarf *dwarf, Dwarf_Die *die, uint64_t entry) {
  const char *name = die_linkage_name(die), *symbol = entry ? symbol_at(dwarf, entry) : "";
  if (!name && !strncmp(symbol, "_Z", 2))
    name = symbol;
  name = name ? name : dwarf_diename(die);
  return name ? xstrndup(name, sprof_name_stem(name)) : NULL;
}

// Lambdas, implicit members and outlined bodies state no position, but their first row has it.
static void take_first_row(struct sprof_dwarf *dwarf, struct dwarf_unit *unit, Dwarf_Die *die,
                           uint64_t entry, struct sprof_symbol *symbol, uint32_t *column) {
  struct dwarf_rows rows = sprof_dwarf_rows(unit, entry, 0);
  uint64_t view = die_number(die, DW_AT_GNU_entry_view);
  const struct sprof_line_row *row = view < rows.count ? &rows.items[view] : NULL;
  const char *path = row && row->address == entry ? sprof_dwarf_row_path(unit, row) : NULL;
  if (!path)
    return;
  symbol->path = sprof_dwarf_path(dwarf, path, &unit->skeleton);
  symbol->line = row->line;
  *column = row->column;
}

const struct dwarf_source *sprof_dwarf_source(struct sprof_dwarf *dwarf, struct dwarf_unit *unit,
                                              Dwarf_Die *die, uint64_t entry) {
  struct dwarf_source *source = sprof_dwarf_source_slot(dwarf, unit, die);
  if (source->symbol)
    return source;
  SPROF_AUTO char *name = name_of(dwarf, die, source->entry);
  struct sprof_symbol symbol = {.name = name,
                                .path = sprof_dwarf_declared_path(dwarf, unit, die),
                                .line = inherited_number(die, DW_AT_decl_line),
                                .keys = unit->producer.keys};
  source->column = inherited_number(die, DW_AT_decl_column);
  if (!symbol.line && symbol.keys == SPROF_KEYS_GCC)
    take_first_row(dwarf, unit, die, entry, &symbol, &source->column);
  if (!name || !*name || !symbol.line)
    return source;
  Dwarf_Die original = sprof_dwarf_original(*die), holder = defining_unit(unit, &original);
  symbol.owner = die_is_external(die) ? "" : sprof_dwarf_owner(dwarf, unit, &holder);
  source->symbol = sprof_pool_symbol(dwarf->input.profile->pool, &symbol);
  source->file = lbasename(source->symbol->path);
  return source;
}
