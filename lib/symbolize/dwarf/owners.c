// The owner of a unit's static functions: a public symbol that no other unit defines.
//
// The plugin takes the least such name, but link-time optimization and --gc-sections remove
// symbols. Matching also accepts any public function of the unit's main file, so those come first.
#include "binary/addresses.h"
#include "parts.h"

enum { MAX_NESTING = 32 };

// From the worst to the best.
enum merit { SHARED, UNIQUE, UNIQUE_FUNCTION };

struct election {
  struct sprof_dwarf *dwarf;
  struct dwarf_unit *unit;
  const char *path; // of the holder's main file; may be NULL
  const char *owner;
  enum merit merit;
};

typedef void visitor(struct election *election, Dwarf_Die *definition);

static void visit_public(struct election *election, Dwarf_Die *parent, visitor *visit,
                         unsigned depth) {
  Dwarf_Die die;
  for_each_child (&die, parent) {
    int tag = dwarf_tag(&die);
    if ((tag == DW_TAG_namespace || tag == DW_TAG_module) && depth < MAX_NESTING)
      visit_public(election, &die, visit, depth + 1);
    if ((tag == DW_TAG_subprogram || tag == DW_TAG_variable) &&
        !dwarf_hasattr(&die, DW_AT_declaration) && die_is_external(&die))
      visit(election, &die);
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

static void note_definer(struct election *election, Dwarf_Die *die) {
  const char *name = public_name(die);
  if (!name)
    return;
  Dwarf_Die original = sprof_dwarf_original(*die), holder;
  if (!dwarf_diecu(&original, &holder, NULL, NULL))
    return;
  bool added;
  struct definer *definer = sprof_table_get(election->dwarf->definers, name, strlen(name), &added);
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
      visit_public(&(struct election){.dwarf = dwarf}, type == DW_UT_skeleton ? &split : &die,
                   note_definer, 0);
}

static void nominate(struct election *election, Dwarf_Die *die, const char *name) {
  if (election->merit == UNIQUE_FUNCTION && strcmp(name, election->owner) >= 0)
    return;
  bool is_here = dwarf_tag(die) == DW_TAG_subprogram && election->path &&
                 sprof_dwarf_declared_path(election->dwarf, election->unit, die) == election->path;
  enum merit merit = is_here ? UNIQUE_FUNCTION : UNIQUE;
  if (merit > election->merit || (merit == election->merit && strcmp(name, election->owner) < 0)) {
    election->owner = name;
    election->merit = merit;
  }
}

static void nominate_if_strong(struct election *election, Dwarf_Die *die, const char *name) {
  if (name && sprof_table_find(election->dwarf->public_names, name, strlen(name)))
    nominate(election, die, name);
}

// Aliases, such as a constructor's, have no entries of their own.
static void nominate_by_symbols(struct election *election, Dwarf_Die *die) {
  if (dwarf_tag(die) != DW_TAG_subprogram) {
    nominate_if_strong(election, die, public_name(die));
    return;
  }
  const struct sprof_elf_functions *functions = election->dwarf->input.functions;
  SPROF_AUTO struct sprof_spans spans = {0};
  uint64_t entry = sprof_dwarf_spans(die, &spans);
  if (!sprof_dwarf_is_live(election->dwarf, election->unit, &spans))
    return;
  const char *name = public_name(die);
  // A linker may have folded another unit's function into this one.
  if (name && sprof_table_find(election->dwarf->public_names, name, strlen(name))) {
    nominate(election, die, name);
    return;
  }
  for (size_t i = count_below(functions, entry);
       i < functions->count && functions->items[i].address == entry; i++)
    nominate_if_strong(election, die, functions->items[i].name);
}

static void nominate_by_definers(struct election *election, Dwarf_Die *die) {
  const char *name = public_name(die);
  const struct definer *definer =
      name ? sprof_table_find(election->dwarf->definers, name, strlen(name)) : NULL;
  if (definer && !definer->is_shared)
    nominate(election, die, name);
}

static const char *elect(struct sprof_dwarf *dwarf, struct dwarf_unit *unit, Dwarf_Die *holder) {
  // A unit as it was before link-time optimization has no code.
  bool has_code = holder->addr == unit->die.addr;
  const char *file = dwarf_diename(holder);
  struct election election = {
      dwarf, unit, file ? sprof_dwarf_path(dwarf, file, has_code ? &unit->skeleton : holder) : NULL,
      "", SHARED};
  if (has_code) {
    const struct sprof_binary *binary = dwarf->input.binary;
    if (!dwarf->public_names)
      dwarf->public_names = sprof_elf_strong_names(binary->file, binary->debug);
    visit_public(&election, holder, nominate_by_symbols, 0);
  }
  if (election.merit == UNIQUE_FUNCTION)
    return election.owner;
  // This reads every unit, and so is the second choice.
  if (!dwarf->definers)
    find_definers(dwarf);
  struct election second = election;
  visit_public(&second, holder, nominate_by_definers, 0);
  return second.merit > election.merit ? second.owner : election.owner;
}

const char *sprof_dwarf_owner(struct sprof_dwarf *dwarf, struct dwarf_unit *unit,
                              Dwarf_Die *holder) {
  bool added;
  const char **owner = sprof_table_get(dwarf->owners, &holder->addr, sizeof holder->addr, &added);
  if (added)
    *owner = elect(dwarf, unit, holder);
  return *owner;
}
