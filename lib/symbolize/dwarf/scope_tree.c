#include "scope_tree.h"

#include <libiberty/libiberty.h>

#include "binary/addresses.h"

// DW_AT_GNU_discriminator, of an inlined call. Older headers lack it.
enum { CALL_DISCRIMINATOR = 0x2136, MAX_NESTING = SPROF_MAX_DEPTH / 2 };

// An instance that has no name or no line hides the rows that it covers.
#define NAMELESS UINT32_MAX

struct extent {
  uint64_t address, end;
  uint32_t scope, depth;
};

struct extents {
  struct extent *items;
  size_t count, capacity;
};

struct builder {
  struct sprof_dwarf *dwarf;
  struct dwarf_unit *unit;
  struct scope_tree *tree;
  struct extents extents;
  size_t next_extent;
  struct extents open;        // those that hold the current address, or end at it
  struct sprof_spans scratch; // of the entry being read
  SPROF_VECTOR(uint64_t) part_entries;
};

static struct sprof_key site_of(const struct builder *builder, Dwarf_Die *die, uint32_t parent) {
  const struct sprof_symbol *caller = builder->tree->scopes.items[parent].source->symbol;
  uint32_t packed = (uint32_t)die_number(die, CALL_DISCRIMINATOR);
  return (struct sprof_key){
      (int32_t)((uint32_t)die_number(die, DW_AT_call_line) - caller->line),
      sprof_discriminator_decode(builder->unit->producer.discriminators, packed).base,
      (uint32_t)die_number(die, DW_AT_call_column)};
}

// Returns the scope that the instance's code belongs to.
static uint32_t add_scope(struct builder *builder, Dwarf_Die *die, uint32_t parent,
                          uint64_t entry) {
  const struct dwarf_source *source = sprof_dwarf_source(builder->dwarf, builder->unit, die, entry);
  if (!source->symbol)
    return NAMELESS;
  struct dwarf_scope scope = {.source = source,
                              .parent = parent,
                              .site = site_of(builder, die, parent),
                              .entry = entry,
                              .entry_view = (uint32_t)die_number(die, DW_AT_GNU_entry_view)};
  // GCC calls a function's split-off part from where its name stands, and may inline it again.
  if (source == builder->tree->scopes.items[parent].source && !scope.site.line &&
      scope.site.column == source->column) {
    sprof_push(&builder->part_entries, entry);
    return parent;
  }
  sprof_push(&builder->tree->scopes, scope);
  return (uint32_t)builder->tree->scopes.count - 1;
}

static uint32_t add_instance(struct builder *builder, Dwarf_Die *die, uint32_t parent,
                             uint32_t depth) {
  builder->scratch.count = 0;
  Dwarf_Addr entry, first = sprof_dwarf_spans(die, &builder->scratch);
  if (dwarf_entrypc(die, &entry))
    entry = first;
  uint32_t scope = add_scope(builder, die, parent, entry);
  sprof_foreach (span, &builder->scratch)
    sprof_push(&builder->extents, (struct extent){span->address, span->end, scope, depth});
  // Before DWARF 5, an empty range at the unit's first byte reads as the end of the list. Such an
  // instance covers nothing, but may hold the rows that fit no other.
  if (!first && entry == builder->tree->scopes.items[0].entry)
    sprof_push(&builder->extents, (struct extent){entry, UINT64_MAX, scope, 0});
  return scope;
}

static void find_scopes(struct builder *builder, Dwarf_Die *holder, uint32_t parent,
                        uint32_t depth) {
  Dwarf_Die die;
  for_each_child (&die, holder) {
    int tag = dwarf_tag(&die);
    uint32_t scope = parent;
    if (tag == DW_TAG_inlined_subroutine) {
      scope = add_instance(builder, &die, parent, depth + 1);
    } else if (tag != DW_TAG_lexical_block && tag != DW_TAG_try_block &&
               tag != DW_TAG_catch_block) {
      continue;
    }
    if (scope != NAMELESS && depth < MAX_NESTING)
      find_scopes(builder, &die, scope, depth + 1);
    if (scope != NAMELESS)
      builder->tree->scopes.items[scope].end = (uint32_t)builder->tree->scopes.count;
  }
}

static void advance(struct builder *builder, uint64_t address) {
  while (builder->next_extent < builder->extents.count &&
         builder->extents.items[builder->next_extent].address <= address)
    sprof_push(&builder->open, builder->extents.items[builder->next_extent++]);
  size_t kept = 0;
  sprof_foreach (extent, &builder->open)
    if (extent->end >= address)
      builder->open.items[kept++] = *extent;
  builder->open.count = kept;
}

static uint32_t covering_scope(const struct builder *builder, uint64_t address) {
  struct extent innermost = {0};
  sprof_foreach (extent, &builder->open)
    if (address < extent->end && extent->depth > innermost.depth)
      innermost = *extent;
  return innermost.scope;
}

static bool may_hold(const struct builder *builder, const struct dwarf_scope *scope,
                     const struct sprof_line_row *row) {
  const char *path = sprof_dwarf_row_path(builder->unit, row);
  return scope->source->symbol->line <= row->line && path &&
         !strcmp(scope->source->file, lbasename(path));
}

// Ranges only say whose the instructions are. A marker, which has none, lies in or at the edge of
// a range of its instance: of those, it is in the one whose function begins closest above its line.
// Of two instances of one function, it is in the one that began last.
static uint32_t nearest_scope(const struct builder *builder, const struct sprof_line_row *row,
                              uint32_t view, uint32_t otherwise) {
  const struct dwarf_scope *scopes = builder->tree->scopes.items;
  uint32_t best = may_hold(builder, scopes, row) ? 0 : otherwise;
  uint32_t best_line = may_hold(builder, scopes, row) ? scopes->source->symbol->line : 0;
  uint64_t best_start = 0;
  sprof_foreach (extent, &builder->open) {
    if (extent->scope == NAMELESS)
      continue;
    const struct dwarf_scope *scope = &scopes[extent->scope];
    uint32_t line = scope->source->symbol->line;
    bool begins_here = scope->entry == row->address;
    if (line < best_line || (begins_here && view < scope->entry_view) ||
        !may_hold(builder, scope, row))
      continue;
    uint64_t start =
        begins_here ? 3 + (uint64_t)scope->entry_view : 1 + (row->address < extent->end);
    if (line > best_line || start >= best_start) {
      best = extent->scope;
      best_line = line;
      best_start = start;
    }
  }
  return best;
}

static bool enters_part(const struct builder *builder, const struct dwarf_mark *mark) {
  return !mark->line && mark->column == builder->tree->scopes.items[mark->scope].source->column &&
         item_at(&builder->part_entries, mark->address);
}

// A label has no row, but GCC often follows it with one that has neither a statement nor code, to
// say where variables are from there on.
static void add_empty_row(struct scope_tree *tree, uint64_t address) {
  for (size_t i = tree->marks.count;
       i-- && tree->marks.items[i].address == address && !tree->marks.items[i].may_precede_label;)
    tree->marks.items[i].may_precede_label = true;
}

static void add_mark(struct builder *builder, const struct sprof_line_row *row, uint32_t view,
                     bool has_code) {
  struct dwarf_mark mark = {.address = row->address,
                            .column = row->column,
                            .discriminator = row->discriminator,
                            .is_marker = row->is_statement && builder->unit->has_markers};
  if (!mark.is_marker && !has_code) {
    add_empty_row(builder->tree, row->address);
    return;
  }
  if (builder->unit->producer.discriminators == SPROF_OF_MACHINE_BLOCKS && mark.column)
    mark.discriminator = 0;
  const struct dwarf_scope *scopes = builder->tree->scopes.items;
  advance(builder, row->address);
  uint32_t scope = covering_scope(builder, row->address);
  if (builder->unit->producer.keys == SPROF_KEYS_GCC &&
      (mark.is_marker || (scope != NAMELESS && !may_hold(builder, &scopes[scope], row))))
    scope = nearest_scope(builder, row, view, scope);
  mark.is_void = scope == NAMELESS || !row->line;
  if (!mark.is_void) {
    mark.scope = scope;
    mark.line = (int32_t)(row->line - scopes[scope].source->symbol->line);
    mark.is_void = enters_part(builder, &mark);
  }
  sprof_push(&builder->tree->marks, mark);
}

static void add_marks(struct builder *builder, struct sprof_span span) {
  uint32_t line = builder->tree->scopes.items[0].source->symbol->line;
  while (span.address < span.end) {
    struct dwarf_rows rows = sprof_dwarf_rows(builder->unit, span.address, line);
    uint32_t view = 0;
    for (size_t i = 0; i < rows.count && rows.items[i].address < span.end; i++) {
      uint64_t next = i + 1 < rows.count ? rows.items[i + 1].address : rows.end;
      bool has_code = next != rows.items[i].address;
      add_mark(builder, &rows.items[i], view, has_code);
      view = has_code ? 0 : view + 1;
    }
    span.address = rows.end ? rows.end : span.end;
  }
}

void sprof_scope_tree_init(struct scope_tree *tree, struct sprof_dwarf *dwarf,
                           struct dwarf_function *function) {
  *tree = (struct scope_tree){.producer = function->unit->producer};
  struct builder builder = {.dwarf = dwarf, .unit = function->unit, .tree = tree};
  sprof_dwarf_spans(&function->die, &tree->spans);
  sprof_sort(&tree->spans, by_address);
  sprof_push(&tree->scopes,
             (struct dwarf_scope){.source = sprof_dwarf_source(dwarf, function->unit,
                                                               &function->die, function->entry),
                                  .entry = function->entry});
  if (sprof_dwarf_is_part(dwarf, function->entry))
    sprof_push(&builder.part_entries, function->entry);
  find_scopes(&builder, &function->die, 0, 0);
  tree->scopes.items[0].end = (uint32_t)tree->scopes.count;
  sprof_sort(&builder.extents, by_address);
  sprof_sort(&builder.part_entries, by_address);
  sprof_foreach (span, &tree->spans)
    if (span == tree->spans.items || span->address >= span[-1].end)
      add_marks(&builder, *span);
  free(builder.extents.items);
  free(builder.open.items);
  free(builder.scratch.items);
  free(builder.part_entries.items);
}

void sprof_scope_tree_deinit(struct scope_tree *tree) {
  free(tree->spans.items);
  free(tree->scopes.items);
  free(tree->marks.items);
}

const struct dwarf_mark *sprof_scope_tree_mark_at(const struct scope_tree *tree, uint64_t address) {
  const struct dwarf_mark *mark = last_up_to(&tree->marks, address);
  return mark && !mark->is_void ? mark : NULL;
}

struct sprof_key sprof_scope_tree_key(const struct scope_tree *tree,
                                      const struct dwarf_mark *mark) {
  return (struct sprof_key){
      mark->line,
      sprof_discriminator_decode(tree->producer.discriminators, mark->discriminator).base,
      mark->column};
}
