// Describes a function that has not been optimized: its name, graph, lines and hashes.
#include "map.h"

const char *linkage_name(tree decl) {
  const char *name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl));
  return name + (*name == '*');
}

// As debug information has the path, after -ffile-prefix-map or -fdebug-prefix-map.
static char *mapped_portable_path(const char *path) {
  const char *folder = remap_debug_filename(get_src_pwd()), *mapped = remap_debug_filename(path);
  // A way up from the build folder spells out folders that a map names by their absolute paths.
  SPROF_AUTO char *absolute = sprof_path_absolute(path, get_src_pwd());
  if (mapped == path && strstr(path, "../") && remap_debug_filename(absolute) != absolute)
    mapped = remap_debug_filename(path = absolute);
  bool only_path_is_mapped = mapped != path && folder == get_src_pwd();
  return sprof_path_portable(mapped,
                             only_path_is_mapped || !IS_ABSOLUTE_PATH(folder) ? "/" : folder);
}

static const char *portable_path(const char *path, sprof_pool *pool) {
  static const char *last_path, *last_result;
  if (!path)
    return "";
  if (path != last_path) {
    SPROF_AUTO char *portable = mapped_portable_path(path);
    last_result = sprof_pool_string(pool, portable, strlen(portable));
    last_path = path;
  }
  return last_result;
}

// No two units of a program define the same strong symbol.
sprof_unit describe_unit(sprof_pool *pool) {
  const char *owner = "";
  symtab_node *node;
  FOR_EACH_DEFINED_SYMBOL (node) {
    tree decl = node->decl;
    if (!TREE_PUBLIC(decl) || DECL_EXTERNAL(decl) || DECL_WEAK(decl) || DECL_COMDAT(decl) ||
        DECL_ONE_ONLY(decl) || DECL_ARTIFICIAL(decl) || (VAR_P(decl) && DECL_COMMON(decl)))
      continue;
    const char *name = linkage_name(decl);
    if (!*owner || strcmp(name, owner) < 0)
      owner = name;
  }
  return {portable_path(main_input_filename, pool), sprof_pool_string(pool, owner, strlen(owner))};
}

namespace {

// GCC's numbers for operations change between releases, and their names do not.
struct block_hash {
  uint64_t exact = 0, operations = 0;

  void add_number(uint64_t number) {
    exact = sprof_hash(&number, sizeof number, exact);
  }

  void add_operation(const char *name) {
    uint64_t hash = sprof_hash(name, strlen(name), 0);
    add_number(hash);
    operations |= UINT64_C(1) << hash % 64;
  }

  void add_operand(tree operand) {
    if (!operand)
      return;
    if (TREE_CODE(operand) == INTEGER_CST)
      add_number(TREE_INT_CST_LOW(operand));
    else if (REFERENCE_CLASS_P(operand))
      add_number(sprof_hash(get_tree_code_name(TREE_CODE(operand)), 3, 0));
  }

  void add_assignment(const gassign *statement) {
    tree_code code = gimple_assign_rhs_code(statement);
    tree target = gimple_assign_lhs(statement), source = gimple_assign_rhs1(statement);
    // Copies and conversions come and go with types and temporaries.
    if (REFERENCE_CLASS_P(target))
      add_operation("store");
    else if (CONVERT_EXPR_CODE_P(code) || code == SSA_NAME ||
             (DECL_P(source) && gimple_assign_single_p(statement)))
      return;
    else
      add_operation(get_tree_code_name(code));
    for (unsigned i = 0; i < gimple_num_ops(statement); i++)
      add_operand(gimple_op(statement, i));
  }

  // A call's arguments are left out, since they often hold __LINE__.
  void add(const gimple *statement) {
    if (const auto *assignment = dyn_cast<const gassign *>(statement)) {
      add_assignment(assignment);
    } else if (const auto *test = dyn_cast<const gcond *>(statement)) {
      add_operation("if");
      add_operation(get_tree_code_name(gimple_cond_code(test)));
      add_operand(gimple_cond_rhs(test));
    } else {
      add_operation(gimple_code_name[gimple_code(statement)]);
      if (is_gimple_call(statement))
        add_number(gimple_call_num_args(statement));
    }
  }
};

struct shape_builder {
  sprof_shape shape{};
  int first_line;
  int32_t line = 0; // of the latest statement that has one
  uint32_t column = 0;
  size_t first_line_item = 0, first_use = 0; // of the current block

  explicit shape_builder(int first_line) : first_line(first_line) {}
  ~shape_builder() {
    sprof_shape_deinit(&shape);
  }

  uint32_t current_block() const {
    return (uint32_t)shape.blocks.count;
  }

  void add_position(location_t location) {
    expanded_location where = expand_location(location);
    column = (uint32_t)where.column;
    if (!where.line)
      return;
    line = where.line - first_line;
    if (shape.lines.count == first_line_item ||
        shape.lines.items[shape.lines.count - 1].line != line)
      push(&shape.lines, sprof_shape_line{current_block(), line, column});
  }

  void add_call(const gcall *call) {
    tree callee = gimple_call_fndecl(call);
    if (gimple_call_internal_p(call) || (callee && is_simple_builtin(callee)))
      return;
    push(&shape.calls,
         sprof_shape_call{{line, 0, column}, current_block(), callee ? linkage_name(callee) : ""});
  }

  static bool add_use(gimple *, tree base, tree, void *data) {
    auto *self = static_cast<shape_builder *>(data);
    base = get_base_address(base);
    if (!base || !VAR_P(base) || !is_global_var(base) || DECL_ARTIFICIAL(base) || !DECL_NAME(base))
      return false;
    // Asking for a local one's linkage name would renumber the others.
    const char *name = TREE_PUBLIC(base) ? linkage_name(base) : IDENTIFIER_POINTER(DECL_NAME(base));
    auto &uses = self->shape.uses;
    if (uses.count == self->first_use || uses.items[uses.count - 1].variable != name)
      push(&uses, sprof_shape_use{self->current_block(), name});
    return false;
  }

  void add_block(basic_block block) {
    block_hash hash;
    first_line_item = shape.lines.count;
    first_use = shape.uses.count;
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      gimple *statement = gsi_stmt(at);
      if (!is_code(statement))
        continue;
      hash.add(statement);
      add_position(gimple_location(statement));
      if (const auto *call = dyn_cast<gcall *>(statement))
        add_call(call);
      walk_stmt_load_store_addr_ops(statement, this, add_use, add_use, add_use);
    }
    drop_repeats(&shape.lines, first_line_item,
                 [](const sprof_shape_line &item) { return (intptr_t)item.line; });
    drop_repeats(&shape.uses, first_use,
                 [](const sprof_shape_use &item) { return (intptr_t)item.variable; });
    int32_t key_line =
        shape.lines.count > first_line_item ? shape.lines.items[first_line_item].line : line;
    push(&shape.blocks,
         sprof_shape_block{{key_line, 0, 0},
                           (uint32_t)hash.exact,
                           (uint32_t)sprof_hash(&hash.operations, sizeof hash.operations, 0),
                           {}});
  }

  // Looks only a short way back, so that a huge block takes linear time.
  template <class Vector, class Key>
  static void drop_repeats(Vector *items, size_t first, Key key) {
    const size_t reach = 64;
    size_t kept = first;
    for (size_t i = first; i < items->count; i++) {
      size_t earlier = kept - first > reach ? kept - reach : first;
      while (earlier < kept && key(items->items[earlier]) != key(items->items[i]))
        earlier++;
      if (earlier == kept)
        items->items[kept++] = items->items[i];
    }
    items->count = kept;
  }

  static bool is_code(const gimple *statement) {
    switch (gimple_code(statement)) {
    case GIMPLE_DEBUG:
    case GIMPLE_LABEL:
    case GIMPLE_NOP:
    case GIMPLE_PREDICT:
      return false;
    default:
      return !gimple_clobber_p(statement);
    }
  }
};

} // namespace

static sprof_edge_kind kind_of(edge link) {
  if (is_exceptional(link))
    return SPROF_EDGE_EXCEPTIONAL;
  if (link->flags & EDGE_TRUE_VALUE)
    return SPROF_EDGE_TRUE;
  return link->flags & EDGE_FALSE_VALUE ? SPROF_EDGE_FALSE : SPROF_EDGE_PLAIN;
}

static void add_edges(function *fn, const uint32_t *numbers, sprof_shape *shape) {
  basic_block block;
  FOR_ALL_BB_FN (block, fn)
    for (edge link : block->succs)
      if (link->dest != EXIT_BLOCK_PTR_FOR_FN(fn))
        push(&shape->edges,
             sprof_shape_edge{numbers[block->index], numbers[link->dest->index], kind_of(link)});
}

const sprof_symbol *describe_function(function *fn, sprof_pool *pool, const char *owner) {
  expanded_location where = expand_location(DECL_SOURCE_LOCATION(fn->decl));
  shape_builder builder(where.line);
  push(&builder.shape.blocks, sprof_shape_block{});
  SPROF_AUTO uint32_t *numbers = SPROF_NEW(uint32_t, last_basic_block_for_fn(fn));
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    numbers[block->index] = builder.current_block();
    builder.add_block(block);
  }
  add_edges(fn, numbers, &builder.shape);
  describe_conditions(fn, numbers, &builder.shape);
  sprof_shape_number(&builder.shape);

  sprof_symbol symbol{};
  symbol.name = linkage_name(fn->decl);
  symbol.path = portable_path(where.file, pool);
  symbol.owner = TREE_PUBLIC(fn->decl) ? "" : owner;
  symbol.line = (uint32_t)where.line;
  symbol.keys = SPROF_KEYS_BLOCK_MAP;
  symbol.shape = &builder.shape;
  return sprof_pool_symbol(pool, &symbol);
}
