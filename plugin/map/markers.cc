// Debug markers ride through optimization and change no code. A marker holds only a location, so
// each body gets an imaginary file, named by its id, whose lines stand for its blocks. That much
// survives link-time optimization, where columns may not.
#include "map.h"

#include "function_options.h"

// The slash keeps the link-time reader from treating the name as a relative path.
static const char file_prefix[] = "/<sprof ";

static const unsigned max_nodes = 1U << 20;
static location_t first_node_location;

// The first of the consecutive locations of a new file's lines; UNKNOWN_LOCATION if GCC has run
// out.
static location_t invent_file(const char *name, unsigned lines) {
  // A map without columns gives each line one location.
  const unsigned too_wide = UINT_MAX;
  linemap_add(line_table, LC_ENTER, false, name, 1);
  location_t first = linemap_line_start(line_table, 1, too_wide);
  bool fits = first && linemap_line_start(line_table, lines, too_wide) == first + lines - 1;
  linemap_add(line_table, LC_LEAVE, false, nullptr, 0);
  return fits ? first : UNKNOWN_LOCATION;
}

void insert_marker(basic_block block, tree scope, location_t location) {
  gimple_stmt_iterator at = gsi_after_labels(block);
  // GCC wants a call that returns twice to stay first in its block, and the dispatcher to be alone.
  if (!gsi_end_p(at) && is_gimple_call(gsi_stmt(at)) &&
      ((gimple_call_flags(gsi_stmt(at)) & ECF_RETURNS_TWICE) ||
       gimple_call_internal_p(gsi_stmt(at), IFN_ABNORMAL_DISPATCHER)))
    return;
  gsi_insert_before(&at, gimple_build_debug_begin_stmt(scope, location), GSI_SAME_STMT);
}

void place_markers(function *fn, uint64_t body) {
  tree scope = DECL_INITIAL(fn->decl);
  if (!scope || TREE_CODE(scope) != BLOCK)
    return;
  char name[sizeof file_prefix + 20];
  int length = snprintf(name, sizeof name, "%s%016" PRIx64 ">", file_prefix, body);
  // Each block has two lines, the second for "early".
  location_t entry = invent_file(ggc_alloc_string(name, length), 2 * n_basic_blocks_for_fn(fn));
  if (!entry)
    return;
  fn->debug_nonbind_markers = true;
  location_t location = entry;
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    insert_marker(block, scope, location += 2);
  basic_block first = single_succ(ENTRY_BLOCK_PTR_FOR_FN(fn));
  if (single_pred_p(first))
    insert_marker(first, scope, entry);
}

static const line_map_ordinary *map_of(location_t location) {
  const line_map *map = linemap_lookup(line_table, location);
  return map && !linemap_macro_expansion_map_p(map) ? linemap_check_ordinary(map) : nullptr;
}

bool read_marker(const gimple *statement, marker *ret) {
  if (!gimple_debug_begin_stmt_p(statement))
    return false;
  location_t location = LOCATION_LOCUS(gimple_location(statement));
  const line_map_ordinary *map = map_of(location);
  const char *file = map ? LINEMAP_FILE(map) : nullptr;
  // A prefix map may have rewritten the slash.
  const char *name = file ? strchr(file, file_prefix[1]) : nullptr;
  if (!name || !startswith(name, file_prefix + 1))
    return false;
  unsigned index = SOURCE_LINE(map, location) - 1;
  *ret = {strtoull(name + strlen(file_prefix + 1), nullptr, 16), index / 2, index % 2 == 1};
  return true;
}

void flag_as_early(gimple *statement) {
  location_t next = LOCATION_LOCUS(gimple_location(statement)) + 1;
  gimple_set_location(statement, set_block(next, gimple_block(statement)));
}

void enable_markers() {
  enable_function_flag(&cl_optimization::x_debug_nonbind_markers_p, &debug_nonbind_markers_p);
  lang_hooks.emits_begin_stmt = true;
  // The link-time reader spends locations on all the lines that it skips, and in a long file would
  // soon have to do without columns. It has no use for ranges, which take 31 in every 32.
  if (in_lto_p)
    line_table->default_range_bits = 0;
  first_node_location = invent_file("<sprof>", max_nodes);
}

location_t node_location(unsigned node) {
  return first_node_location && node < max_nodes ? first_node_location + node : UNKNOWN_LOCATION;
}

bool read_node_location(location_t location, unsigned *node) {
  location_t offset = LOCATION_LOCUS(location) - first_node_location;
  *node = (unsigned)offset;
  return first_node_location && offset < max_nodes;
}

void remove_marker(gimple *statement) {
  gimple_stmt_iterator at = gsi_for_stmt(statement);
  gsi_remove(&at, true);
}
