// The owner of a unit's static functions: a public symbol that no other unit defines.
//
// The plugin takes the least such name, but link-time optimization and --gc-sections remove
// symbols. Matching also accepts any public function of the unit's main file, so those come first.
#include "binary/addresses.h"
#include "source.h"

enum { MAX_NESTING = 32 };

// From the worst to the best.
enum preference { SHARED, UNIQUE, UNIQUE_FUNCTION };

struct owner_search {
  struct sprof_dwarf *dwarf;
  struct dwarf_unit *unit;
  const char *path; // of the holder's main file; may be NULL
  const char *owner;
  enum preference preference;
};

typedef void visitor(struct owner_search *search, Dwarf_Die *definition);

static void visit_public(struct owner_search *search, Dwarf_Die *parent, visitor *visit,
                         unsigned depth) {
  Dwarf_Die die;
  for_each_child (&die, parent) {
    int tag = dwarf_tag(&die);
    if ((tag == DW_TAG_namespace || tag == DW_TAG_module) && depth < MAX_NESTING)
      visit_public(search, &die, visit, depth + 1);
    if ((tag == DW_TAG_subprogram || tag == DW_TAG_variable) &&
        !dwarf_hasattr(&die, DW_AT_declaration) && die_is_external(&die))
      visit(search, &die);
  }
}

static const char *public_name(Dwarf_Die *die) {
  const char *name = die_linkage_name(die);
  return name ? name : dwarf_diename(die);
}

// Where a name is defined.
struct definer {
  const void *unit;
  bool is_shared;
};

static void add_definer(struct owner_search *search, Dwarf_Die *die) {
  const char *name = public_name(die);
  if (!name)
    return;
  Dwarf_Die original = sprof_dwarf_original(*die), holder;
  if (!dwarf_diecu(&original, &holder, NULL, NULL))
    return;
  bool added;
  struct definer *definer = sprof_table_get(search->dwarf->definers, name, strlen(name), &added);
  definer->is_shared |= !added && definer->unit != holder.addr;
  definer->unit = holder.addr;
}

static void find_definers(struct sprof_dwarf *dwarf) {
  dwarf->definers = sprof_table_create(sizeof(struct definer));
  Dwarf_CU *cursor = NULL;
  Dwarf_Die die, split;
  uint8_t type;
  while (!dwarf_get_units(dwarf->main, cursor, &cursor, NULL, &type, &die, &split))
    if (type == DW_UT_compile || (type == DW_UT_skeleton && split.addr))
      visit_public(&(struct owner_search){.dwarf = dwarf}, type == DW_UT_skeleton ? &split : &die,
                   add_definer, 0);
}

static void consider(struct owner_search *search, Dwarf_Die *die, const char *name) {
  if (search->preference == UNIQUE_FUNCTION && strcmp(name, search->owner) >= 0)
    return;
  bool is_here = dwarf_tag(die) == DW_TAG_subprogram && search->path &&
                 sprof_dwarf_declared_path(search->dwarf, search->unit, die) == search->path;
  enum preference preference = is_here ? UNIQUE_FUNCTION : UNIQUE;
  if (preference > search->preference ||
      (preference == search->preference && strcmp(name, search->owner) < 0)) {
    search->owner = name;
    search->preference = preference;
  }
}

static bool consider_if_strong(struct owner_search *search, Dwarf_Die *die, const char *name) {
  bool is_strong = name && sprof_table_find(search->dwarf->public_names, name, strlen(name));
  if (is_strong)
    consider(search, die, name);
  return is_strong;
}

// Aliases, such as a constructor's, have no entries of their own.
static void consider_by_symbols(struct owner_search *search, Dwarf_Die *die) {
  if (dwarf_tag(die) != DW_TAG_subprogram) {
    consider_if_strong(search, die, public_name(die));
    return;
  }
  const struct sprof_elf_functions *functions = search->dwarf->input.functions;
  SPROF_AUTO struct sprof_spans spans = {0};
  uint64_t entry = sprof_dwarf_spans(die, &spans);
  if (!sprof_dwarf_is_live(search->unit, functions, &spans))
    return;
  // A linker may have folded another unit's function into this one.
  if (consider_if_strong(search, die, public_name(die)))
    return;
  for (size_t i = count_below(functions, entry);
       i < functions->count && functions->items[i].address == entry; i++)
    consider_if_strong(search, die, functions->items[i].name);
}

static void consider_by_definers(struct owner_search *search, Dwarf_Die *die) {
  const char *name = public_name(die);
  const struct definer *definer =
      name ? sprof_table_find(search->dwarf->definers, name, strlen(name)) : NULL;
  if (definer && !definer->is_shared)
    consider(search, die, name);
}

static const char *find_owner(struct sprof_dwarf *dwarf, struct dwarf_unit *unit,
                              Dwarf_Die *holder) {
  // A unit as it was before link-time optimization has no code.
  bool has_code = holder->addr == unit->die.addr;
  const char *file = dwarf_diename(holder);
  struct owner_search search = {
      dwarf, unit, file ? sprof_dwarf_path(dwarf, file, has_code ? &unit->skeleton : holder) : NULL,
      "", SHARED};
  if (has_code) {
    const struct sprof_binary *binary = dwarf->input.binary;
    if (!dwarf->public_names)
      dwarf->public_names = sprof_elf_strong_names(binary->file, binary->debug);
    visit_public(&search, holder, consider_by_symbols, 0);
  }
  if (search.preference == UNIQUE_FUNCTION)
    return search.owner;
  // This reads every unit, and so is the second choice.
  if (!dwarf->definers)
    find_definers(dwarf);
  struct owner_search second = search;
  visit_public(&second, holder, consider_by_definers, 0);
  return second.preference > search.preference ? second.owner : search.owner;
}

const char *sprof_dwarf_owner(struct sprof_dwarf *dwarf, struct dwarf_unit *unit,
                              Dwarf_Die *holder) {
  bool added;
  const char **owner = sprof_table_get(dwarf->owners, &holder->addr, sizeof holder->addr, &added);
  if (added)
    *owner = find_owner(dwarf, unit, holder);
  return *owner;
}
