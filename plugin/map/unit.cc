// The state of one compile, and the unit's part of the block map.
#include "map.h"

#include "function_options.h"

compilation unit;

static sprof_blockmap_body *find_local(uint64_t id) {
  return static_cast<sprof_blockmap_body *>(sprof_table_find(unit.locals_by_id, &id, sizeof id));
}

// At link time the unit's own shapes are out of reach, and the profile's serve where they are
// equal.
static const sprof_symbol *find_body(void *, uint64_t id) {
  if (const sprof_blockmap_body *local = find_local(id))
    return local->symbol;
  SPROF_AUTO sprof_bodies bodies{};
  if (unit.store)
    sprof_store_find_id(unit.store, id, &bodies);
  const sprof_symbol *symbol =
      bodies.count ? sprof_store_symbol(unit.store, bodies.items[0]) : nullptr;
  return symbol && symbol->shape ? symbol : nullptr;
}

bool open_unit() {
  if (settings.profile && !succeeded(sprof_store_open(settings.profile, &unit.store)))
    return false;
  if (settings.remap && !succeeded(sprof_remap_read(settings.remap, &unit.remap)))
    return false;
  unit.pool = unit.store ? sprof_store_pool(unit.store) : sprof_pool_create();
  unit.map.profile = unit.store ? sprof_store_checksum(unit.store) : 0;
  unit.locals_by_id = sprof_table_create(sizeof(sprof_blockmap_body));
  unit.unoptimized = sprof_table_create(1);
  unit.catalog = sprof_catalog_create(find_body, nullptr);
  return true;
}

void begin_marking() {
  unit.map.unit = describe_unit(unit.pool);
  unit.marking = true;
  enable_markers();
  // Set only now, or GCC would look for a .gcda file. It also defers the splitting of functions
  // until they have counts.
  if (unit.store)
    enable_function_flag(&cl_optimization::x_flag_branch_probabilities, &flag_branch_probabilities);
}

static bool has_new_conditions(const sprof_symbol *symbol) {
  SPROF_AUTO sprof_bodies bodies{};
  if (unit.store && flag_generate_lto)
    sprof_store_find_id(unit.store, symbol->id, &bodies);
  sprof_foreach (body, &bodies) {
    const sprof_symbol *old = sprof_store_symbol(unit.store, *body);
    if (old && !sprof_symbol_same_code(old, symbol))
      return true;
  }
  return false;
}

unsigned mark_function(function *fn) {
  if (!unit.marking || gimple_in_ssa_p(fn))
    return 0;
  const sprof_symbol *symbol = describe_function(fn, unit.pool, unit.map.unit.owner);
  sprof_blockmap_body body{symbol, false, has_new_conditions(symbol)};
  uint64_t id = sprof_blockmap_body_id(&body);
  bool added;
  void *local = sprof_table_get(unit.locals_by_id, &id, sizeof id, &added);
  if (added) {
    *static_cast<sprof_blockmap_body *>(local) = body;
    push(&unit.locals, symbol);
  }
  if (!opt_for_fn(fn->decl, optimize) || opt_for_fn(fn->decl, optimize_debug))
    sprof_table_get(unit.unoptimized, &symbol->id, sizeof symbol->id, nullptr);
  place_markers(fn, id);
  return 0;
}

static void survey_markers(cgraph_node *node, sbitmap used) {
  basic_block block;
  FOR_EACH_BB_FN (block, DECL_STRUCT_FUNCTION(node->decl)) {
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      marker seen;
      sprof_blockmap_body *body =
          read_marker(gsi_stmt(at), &seen) ? find_local(seen.body) : nullptr;
      if (!body)
        continue;
      bitmap_set_bit(used, (int)sprof_table_index(body));
      if (!is_inlined(gsi_stmt(at)))
        body->split |= node->split_part;
      else if (!seen.early)
        flag_as_early(gsi_stmt(at));
    }
  }
}

// A marker's location stands for its body and block, and the next one for the same inlined early.
static location_t block_location(const gimple *statement, const marker &seen) {
  return LOCATION_LOCUS(gimple_location(statement)) - seen.early;
}

using location_set = hash_set<int_hash<location_t, UNKNOWN_LOCATION>>;

static void list_markers(function *fn, location_set *ret) {
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      marker seen;
      if (read_marker(gsi_stmt(at), &seen))
        ret->add(block_location(gsi_stmt(at), seen));
    }
  }
}

// Splitting may leave a part's first marker at the call too, where it would count a second time.
static void drop_leftover_markers(cgraph_node *part) {
  location_set held;
  list_markers(DECL_STRUCT_FUNCTION(part->decl), &held);
  for (cgraph_edge *call = part->callers; call; call = call->next_caller) {
    gimple *before = call->call_stmt ? call->call_stmt->prev : nullptr;
    marker seen;
    // The first statement's `prev` is the last, whose `next` is null.
    while (before && before->next && is_gimple_debug(before) && !read_marker(before, &seen))
      before = before->prev;
    if (before && before->next && read_marker(before, &seen) &&
        held.contains(block_location(before, seen))) {
      push_cfun(DECL_STRUCT_FUNCTION(call->caller->decl));
      remove_marker(before);
      pop_cfun();
    }
  }
}

// As top-level assembly, the record also travels through link-time optimization.
unsigned end_marking(function *) {
  if (!unit.marking)
    return 0;
  unit.marking = false;
  auto_sbitmap used((unsigned)unit.locals.count + 1);
  bitmap_clear(used);
  cgraph_node *node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
    if (!DECL_STRUCT_FUNCTION(node->decl) || !DECL_STRUCT_FUNCTION(node->decl)->cfg)
      continue;
    if (node->split_part)
      drop_leftover_markers(node);
    survey_markers(node, used);
  }
  for (size_t i = 0; i < unit.locals.count; i++)
    if (bitmap_bit_p(used, (int)i))
      push(&unit.map.bodies,
           *static_cast<sprof_blockmap_body *>(sprof_table_value(unit.locals_by_id, i)));

  SPROF_AUTO sprof_buffer text{};
  push_map_section(&text, nullptr);
  sprof_blockmap_write_unit(&unit.map, &text);
  pop_map_section(&text);
  write_remarks(&text);
  symtab->finalize_toplevel_asm(build_string((unsigned)text.count, (const char *)text.items));
  return 0;
}
