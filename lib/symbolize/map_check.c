// Compares a block map with the code that it claims to describe. Tools that rewrite a linked
// program leave the map as it was, and gold leaves the records of discarded code at addresses that
// live code may have. The linker's own edits move no label.

#include "binary/addresses.h"
#include "dso.h"
#include "support/parameter.h"

// The most machine instructions that GCC emits for one call or branch: a call for a thread-local
// variable, or a far branch.
enum { MAX_SEQUENCE = 5 };

// Hardly any block of sound code begins where no jump leads.
static SPROF_PARAMETER(least_unreached, "map-check.least-unreached", 3, 1, 1e9,
                       "blocks that no jump leads to, from which on a function's map may fail");
static SPROF_PARAMETER(unreached_share, "map-check.unreached-share", 0.25, 0, 1,
                       "the share of such blocks at which it does");

// Then the others have passed by chance.
static SPROF_PARAMETER(
    failing_share, "map-check.failing-share", 0.25, 0, 1,
    "the share of sampled functions whose failure, if they are several, drops the whole map");

struct checker {
  struct sprof_dso *dso;
  struct sprof_blockmap_labels labels; // of the current record
  struct sprof_table *named;           // a set: the addresses at which a record and a symbol agree
  size_t tried, failed;
  const struct sprof_symbol *example; // the first function that failed; may be NULL
};

// A linker may turn a call into padding, or into a read of the thread pointer.
static bool has_transfer(const struct checker *checker, const struct sprof_blockmap_label *label) {
  uint64_t address = label->address;
  for (int seen = 0; seen < MAX_SEQUENCE && address < label[1].address;) {
    struct sprof_instruction next = sprof_binary_decode(checker->dso->binary, address);
    if (next.control == SPROF_UNDECODED)
      return true;
    if (label->kind == SPROF_LABEL_BRANCH && next.control != SPROF_GOES_ON)
      return next.control == SPROF_BRANCHES;
    if (label->kind == SPROF_LABEL_CALL && (next.control != SPROF_GOES_ON || next.is_padding ||
                                            next.is_thread_local || next.is_vzeroupper))
      return next.control != SPROF_LEAVES;
    address += next.size;
    seen += !next.is_padding; // an assembler may pad before a branch
  }
  return false;
}

static bool fits_instructions(const struct checker *checker) {
  sprof_foreach (label, &checker->labels) {
    if (label->kind == SPROF_LABEL_END)
      continue;
    if (!sprof_binary_leads_to(checker->dso->binary, label->address, label[1].address) ||
        ((label->kind == SPROF_LABEL_CALL || label->kind == SPROF_LABEL_BRANCH) &&
         !has_transfer(checker, label)))
      return false;
  }
  return true;
}

// Where instructions have one size, any label fits them. But most blocks begin after a transfer or
// at its target, unless a table holds the targets.
static bool fits_blocks(const struct checker *checker, size_t record) {
  const struct sprof_dso *dso = checker->dso;
  SPROF_AUTO SPROF_VECTOR(uint64_t) starts = {0};
  uint64_t begin, end;
  for (size_t i = 0; sprof_blockmap_fragment(dso->map, record, i, &begin, &end); i++) {
    struct sprof_instructions code = sprof_binary_instructions(dso->binary, begin, end);
    sprof_foreach (at, &code) {
      if (at->control == SPROF_UNDECODED || (at->control == SPROF_JUMPS && !at->target))
        return true;
      if (at == code.items || at[-1].control != SPROF_GOES_ON || at[-1].is_padding)
        sprof_push(&starts, at->address);
      if (at->target)
        sprof_push(&starts, at->target);
    }
  }
  sprof_sort(&starts, by_address);
  double blocks = 0, unreached = 0;
  sprof_foreach (label, &checker->labels) {
    if (label->kind != SPROF_LABEL_BLOCK ||
        (label > checker->labels.items && label[-1].address == label->address))
      continue;
    blocks++;
    unreached += !item_at(&starts, label->address);
  }
  return unreached < least_unreached || unreached < unreached_share * blocks;
}

// Whether one of the symbols at that of `function` is the record's, or that of a copy of it.
static bool is_named_alike(const struct checker *checker, size_t record,
                           const struct sprof_elf_function *function) {
  const struct sprof_symbol *root = sprof_blockmap_root(checker->dso->map, record);
  const struct sprof_elf_functions *all = &checker->dso->functions;
  size_t length = root ? strlen(root->name) : 0;
  for (const struct sprof_elf_function *alias = function;
       root && alias < all->items + all->count && alias->address == function->address; alias++)
    if (!strncmp(alias->name, root->name, length) && strchr(".@", alias->name[length]))
      return true;
  return false;
}

// How a record stands to the symbol table.
enum symbol_fit {
  NAMED,     // it lies in its own symbol
  OVERLONG,  // it begins there, and runs past the end
  NAMELESS,  // its symbol may have been stripped or renamed
  DISCARDED, // other code is there, or none
};

static enum symbol_fit fit_to_symbols(const struct checker *checker, size_t record, uint64_t begin,
                                      uint64_t end, bool is_sampled) {
  const struct sprof_elf_functions *functions = sprof_dso_functions(checker->dso);
  if (!sprof_binary_has_code(checker->dso->binary, begin, end - begin) ||
      sprof_binary_is_stub(checker->dso->binary, begin))
    return DISCARDED;
  const struct sprof_elf_function *function = sprof_elf_function_at(functions, begin);
  if (!function)
    return count_below(functions, begin + 1) < count_below(functions, end) ? DISCARDED : NAMELESS;
  bool is_exact = begin == function->address && end == begin + function->size;
  // A name costs the decoding of a body.
  if ((is_sampled || !is_exact) && is_named_alike(checker, record, function))
    return end > function->address + function->size ? OVERLONG : NAMED;
  return is_exact ? NAMELESS : DISCARDED;
}

static bool was_sampled(const struct checker *checker, size_t record) {
  const struct sprof_dso *dso = checker->dso;
  uint64_t begin, end;
  for (size_t i = 0; sprof_blockmap_fragment(dso->map, record, i, &begin, &end); i++)
    for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++)
      if (sprof_is_span(kind) &&
          count_below(&dso->tallies[kind], begin) < count_below(&dso->tallies[kind], end))
        return true;
  return false;
}

static bool has_symbols(const struct sprof_binary *binary) {
  return sprof_elf_section(binary->file, ".symtab") ||
         (binary->debug && sprof_elf_section(binary->debug, ".symtab"));
}

static bool fits(void *context, size_t record) {
  struct checker *checker = context;
  const struct sprof_blockmap *map = checker->dso->map;
  uint64_t begin, end;
  if (!sprof_blockmap_fragment(map, record, 0, &begin, &end))
    return false;
  bool is_sampled = was_sampled(checker, record);
  enum symbol_fit fit = fit_to_symbols(checker, record, begin, end, is_sampled);
  if (fit == DISCARDED || !is_sampled)
    return fit == NAMED || fit == NAMELESS;
  sprof_blockmap_labels(map, record, &checker->labels);
  bool is_sound = fit != OVERLONG && fits_instructions(checker) && fits_blocks(checker, record);
  // Without its symbol, a misfit is rather discarded code, unless all symbols were stripped.
  if (fit == NAMELESS && has_symbols(checker->dso->binary))
    return is_sound;
  checker->tried++;
  if (!is_sound && !checker->failed++)
    checker->example = sprof_blockmap_root(map, record);
  if (fit == NAMED)
    sprof_table_get(checker->named, &begin, sizeof begin, NULL);
  return is_sound;
}

// Of the records at one address, those that have their symbols there come first.
static bool is_preferred(void *context, size_t record) {
  const struct checker *checker = context;
  uint64_t begin, end;
  return sprof_blockmap_fragment(checker->dso->map, record, 0, &begin, &end) &&
         (!sprof_table_find(checker->named, &begin, sizeof begin) ||
          fit_to_symbols(checker, record, begin, end, true) == NAMED);
}

static void drop_map(struct sprof_dso *dso) {
  sprof_blockmap_destroy(dso->map);
  dso->map = NULL;
}

void sprof_dso_check_map(struct sprof_dso *dso) {
  // BOLT can swap two blocks of one size and invert their branch, which no label would show.
  if (dso->map && sprof_binary_is_from_bolt(dso->binary)) {
    dso->change = sprof_asprintf(
        "BOLT rewrote %s after linking, so its block map no longer describes its code",
        dso->binary->file->path);
    drop_map(dso);
  }
  if (!dso->map)
    return;
  struct checker checker = {.dso = dso, .named = sprof_table_create(0)};
  sprof_blockmap_filter(dso->map, fits, &checker);
  sprof_blockmap_filter(dso->map, is_preferred, &checker);
  sprof_table_destroy(checker.named);
  free(checker.labels.items);
  if (!checker.failed)
    return;
  const char *example = checker.example ? checker.example->name : "a function";
  bool fails_whole =
      checker.failed > 1 && (double)checker.failed >= failing_share * (double)checker.tried;
  dso->change =
      sprof_asprintf("%s was changed after linking, so its block map no longer describes %s%s",
                     dso->binary->file->path, fails_whole ? "its code" : example,
                     !fails_whole && checker.failed > 1 ? " and other functions" : "");
  if (fails_whole)
    drop_map(dso);
}
