// From the entry of a copy or an inline instance to the symbol of its source function.
#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "addresses.h"
#include "dwarf_parts.h"
#include "sprof/file.h"

enum { MAX_HOPS = 8 };

static Dwarf_Die original_of(Dwarf_Die die) {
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
static Dwarf_Die home_of(const struct dwarf_unit *unit, Dwarf_Die *original) {
  Dwarf_Die holder;
  return dwarf_diecu(original, &holder, NULL, NULL) && dwarf_tag(&holder) == DW_TAG_compile_unit
             ? holder
             : unit->die;
}

struct dwarf_source *sprof_dwarf_source_slot(struct sprof_dwarf *dwarf,
                                             const struct dwarf_unit *unit, Dwarf_Die *die) {
  Dwarf_Die original = original_of(*die);
  const void *key[] = {original.addr, home_of(unit, &original).addr};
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
static const char *path_of(struct sprof_dwarf *dwarf, struct dwarf_unit *unit, Dwarf_Die *die) {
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

static const char *linkage_name(Dwarf_Die *die) {
  const char *name = die_text(die, DW_AT_linkage_name);
  return name ? name : die_text(die, DW_AT_MIPS_linkage_name);
}

static bool is_external(Dwarf_Die *die) {
  return dwarf_hasattr_integrate(die, DW_AT_external);
}

struct election {
  struct sprof_dwarf *dwarf;
  bool has_code; // false for a unit as it was before link-time optimization
  const char *owner;
};

static void nominate(struct election *election, const char *name) {
  if (name && (!*election->owner || strcmp(name, election->owner) < 0) &&
      sprof_table_find(election->dwarf->public_names, name, strlen(name)))
    election->owner = name;
}

// Aliases, such as a constructor's, have no entries of their own.
static void nominate_code(struct election *election, Dwarf_Die *die) {
  const struct sprof_elf_functions *functions = election->dwarf->input.functions;
  SPROF_AUTO struct sprof_spans spans = {0};
  uint64_t entry = sprof_dwarf_spans(die, &spans);
  for (size_t i = count_below(functions, entry);
       entry && i < functions->count && functions->items[i].address == entry; i++)
    nominate(election, functions->items[i].name);
}

static void find_owner(struct election *election, Dwarf_Die *parent, unsigned depth) {
  Dwarf_Die die;
  for_each_child (&die, parent) {
    int tag = dwarf_tag(&die);
    if ((tag == DW_TAG_namespace || tag == DW_TAG_module) && depth < MAX_HOPS)
      find_owner(election, &die, depth + 1);
    if ((tag != DW_TAG_subprogram && tag != DW_TAG_variable) ||
        dwarf_hasattr(&die, DW_AT_declaration) || !is_external(&die))
      continue;
    if (tag == DW_TAG_subprogram && election->has_code)
      nominate_code(election, &die);
    else
      nominate(election, linkage_name(&die) ? linkage_name(&die) : dwarf_diename(&die));
  }
}

// As the plugin chooses it: the least name among the strong symbols that the unit defines.
static const char *owner_of(struct sprof_dwarf *dwarf, struct dwarf_unit *unit, Dwarf_Die *die) {
  Dwarf_Die original = original_of(*die), holder = home_of(unit, &original);
  bool added;
  const char **owner = sprof_table_get(dwarf->owners, &holder.addr, sizeof holder.addr, &added);
  if (added) {
    const struct sprof_binary *binary = dwarf->input.binary;
    if (!dwarf->public_names)
      dwarf->public_names = sprof_elf_strong_names(binary->file, binary->debug);
    struct election election = {dwarf, holder.addr == unit->die.addr, ""};
    find_owner(&election, &holder, 0);
    *owner = election.owner;
  }
  return *owner;
}

static const char *symbol_at(const struct sprof_dwarf *dwarf, uint64_t entry) {
  const struct sprof_elf_function *function = sprof_elf_function_at(dwarf->input.functions, entry);
  return function && function->address == entry ? function->name : NULL;
}

bool sprof_dwarf_is_part(const struct sprof_dwarf *dwarf, uint64_t entry) {
  const char *name = symbol_at(dwarf, entry);
  return name && strstr(name, ".part.");
}

// GCC gives no linkage name to a C++ function with internal linkage, but a copy's symbol has it.
static char *name_of(const struct sprof_dwarf *dwarf, Dwarf_Die *die, uint64_t entry) {
  const char *name = linkage_name(die), *symbol = entry ? symbol_at(dwarf, entry) : NULL;
  if (!name && symbol && !strncmp(symbol, "_Z", 2))
    name = symbol;
  name = name ? name : dwarf_diename(die);
  return name ? xstrndup(name, sprof_name_stem(name)) : NULL;
}

// Lambdas, implicit members and outlined bodies state no position, but their first row has it.
static void take_first_row(struct sprof_dwarf *dwarf, struct dwarf_unit *unit, Dwarf_Die *die,
                           uint64_t entry, struct sprof_symbol *symbol, uint32_t *column) {
  size_t index = sprof_dwarf_first_row(unit, entry);
  while (index < unit->row_count && sprof_dwarf_row(unit, index).ends_sequence)
    index++;
  index += die_number(die, DW_AT_GNU_entry_view);
  if (index >= unit->row_count)
    return;
  struct dwarf_row row = sprof_dwarf_row(unit, index);
  if (row.address != entry || !row.path)
    return;
  symbol->path = sprof_dwarf_path(dwarf, row.path, &unit->skeleton);
  symbol->line = row.line;
  *column = row.column;
}

const struct dwarf_source *sprof_dwarf_source(struct sprof_dwarf *dwarf, struct dwarf_unit *unit,
                                              Dwarf_Die *die, uint64_t entry) {
  struct dwarf_source *source = sprof_dwarf_source_slot(dwarf, unit, die);
  if (source->symbol)
    return source;
  SPROF_AUTO char *name = name_of(dwarf, die, source->entry);
  struct sprof_symbol symbol = {
      .name = name, .path = path_of(dwarf, unit, die), .keys = unit->producer.keys};
  symbol.line = inherited_number(die, DW_AT_decl_line);
  source->column = inherited_number(die, DW_AT_decl_column);
  if (!symbol.line && symbol.keys == SPROF_KEYS_GCC)
    take_first_row(dwarf, unit, die, entry, &symbol, &source->column);
  if (!name || !*name || !symbol.line)
    return source;
  symbol.owner = is_external(die) ? "" : owner_of(dwarf, unit, die);
  source->symbol = sprof_pool_symbol(dwarf->input.profile->pool, &symbol);
  source->file = lbasename(source->symbol->path);
  return source;
}
