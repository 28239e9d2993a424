#include "positions.h"

#include "binary/addresses.h"
#include "support/parameter.h"

static SPROF_PARAMETER(
    blocks_followed, "dwarf.blocks-followed", 32, 0, 4096,
    "blocks that are searched for the next statement at the same source position");

struct position_key {
  uint32_t scope;
  struct sprof_key key; // the discriminator is still packed, so that it tells copies apart
};

// A marker, a call, a conditional branch, or the row of other instructions.
struct piece {
  uint64_t address, count;
  struct position *position;
  const struct sprof_cfg_block *block;
  const struct sprof_nesting *nesting;
};

struct pieces {
  struct piece *items;
  size_t count, capacity;
};

struct counter {
  const struct scope_tree *tree;
  const struct sprof_cfg *cfg;
  const struct sprof_address_counts *counted;
  uint32_t *factors; // by machine block; 0 means 1
  struct sprof_table *positions;
  struct sprof_nesting *nesting; // of the CFG's blocks
  struct pieces pieces[EVIDENCES];
};

static struct position *position_of(struct counter *counter, const struct dwarf_mark *mark) {
  const struct position_key key = {mark->scope, {mark->line, mark->discriminator, mark->column}};
  bool added;
  struct position *position = sprof_table_get(counter->positions, &key, sizeof key, &added);
  if (added)
    *position =
        (struct position){.scope = mark->scope, .key = sprof_scope_tree_key(counter->tree, mark)};
  return position;
}

static uint32_t factor_of(const struct counter *counter, const struct dwarf_mark *mark) {
  return sprof_discriminator_decode(counter->tree->producer.discriminators, mark->discriminator)
      .factor;
}

// GCC 16 tells how many rounds a vectorized loop does at once, but only on some instructions.
static void find_factors(struct counter *counter) {
  counter->factors = SPROF_NEW(uint32_t, counter->cfg->blocks.count);
  sprof_foreach (mark, &counter->tree->marks) {
    uint32_t factor = factor_of(counter, mark);
    const struct sprof_cfg_block *block =
        factor > 1 ? sprof_cfg_block_at(counter->cfg, mark->address) : NULL;
    if (block && factor > counter->factors[block - counter->cfg->blocks.items])
      counter->factors[block - counter->cfg->blocks.items] = factor;
  }
}

static uint64_t times(uint64_t count, uint32_t factor) {
  return factor > 1 ? sprof_scale(count, (struct sprof_ratio){factor, 1}) : count;
}

// A marker at the end of a block has the address of the next one, but not the runs that jump there.
static bool ends_block_before(const struct counter *counter, const struct dwarf_mark *mark,
                              const struct sprof_cfg_block *block, uint64_t address) {
  const struct sprof_cfg_block *before = block > counter->cfg->blocks.items ? block - 1 : NULL;
  return mark->may_precede_label && before && before->first_edge < before->end_edge &&
         sprof_cfg_block_end(before) == address && !before->last.is_padding &&
         (before->last.control == SPROF_GOES_ON || before->last.control == SPROF_CALLS);
}

static void add_piece(struct counter *counter, enum evidence evidence,
                      const struct dwarf_mark *mark, uint64_t address) {
  const struct sprof_cfg *cfg = counter->cfg;
  const struct sprof_cfg_block *block = sprof_cfg_block_at(cfg, address);
  if (!block)
    return;
  size_t number = (size_t)(block - cfg->blocks.items);
  bool is_before = ends_block_before(counter, mark, block, address);
  uint64_t runs = is_before ? cfg->edges.items[block[-1].first_edge].count
                            : sprof_address_count(counter->counted, address);
  struct piece piece = {address, times(runs, counter->factors[number]), position_of(counter, mark),
                        block, &counter->nesting[number + !is_before]};
  piece.position->pieces[evidence]++;
  piece.position->counts[evidence] = sprof_add(piece.position->counts[evidence], piece.count);
  sprof_push(&counter->pieces[evidence], piece);
}

static void add_rows(struct counter *counter) {
  sprof_foreach (mark, &counter->tree->marks) {
    if (mark->is_void)
      continue;
    if (mark->is_marker) {
      add_piece(counter, BY_MARKERS, mark, mark->address);
      continue;
    }
    struct position *position = position_of(counter, mark);
    uint64_t count =
        times(sprof_address_count(counter->counted, mark->address), factor_of(counter, mark));
    position->pieces[BY_INSTRUCTIONS]++;
    if (count > position->counts[BY_INSTRUCTIONS])
      position->counts[BY_INSTRUCTIONS] = count;
    const struct sprof_cfg_block *block = sprof_cfg_block_at(counter->cfg, mark->address);
    if (block)
      sprof_push(&counter->pieces[BY_INSTRUCTIONS],
                 {mark->address, count, position, block,
                  &counter->nesting[block - counter->cfg->blocks.items + 1]});
  }
}

// A row reaches on over instructions that have no position, so one from an earlier block proves
// nothing about a branch. Clang states how often it copied code, and needs no sum.
static void add_transfers(struct counter *counter) {
  if (counter->tree->producer.keys != SPROF_KEYS_GCC)
    return;
  const struct dwarf_mark *mark;
  sprof_foreach (call, &counter->cfg->calls)
    if (call->control != SPROF_BRANCHES &&
        (mark = sprof_scope_tree_mark_at(counter->tree, call->address)))
      add_piece(counter, BY_TRANSFERS, mark, call->address);
  sprof_foreach (block, &counter->cfg->blocks)
    if (block->last.control == SPROF_BRANCHES &&
        (mark = sprof_scope_tree_mark_at(counter->tree, block->last.address)) &&
        mark->address >= block->address)
      add_piece(counter, BY_TRANSFERS, mark, block->last.address);
  sprof_sort(&counter->pieces[BY_TRANSFERS], by_address);
}

struct search {
  const struct pieces *pieces;
  const struct piece *origin;
  unsigned budget;
};

// The part of the runs through `block`, from piece `next` on, whose next piece in the origin's
// scope is another one at the same position.
static double share_staying(const struct counter *counter, struct search *search,
                            const struct sprof_cfg_block *block, size_t next) {
  const struct position *position = search->origin->position;
  uint32_t inner_end = counter->tree->scopes.items[position->scope].end;
  for (; next < search->pieces->count; next++) {
    const struct piece *piece = &search->pieces->items[next];
    if (piece->address >= sprof_cfg_block_end(block))
      break;
    if (piece->position->scope <= position->scope || piece->position->scope >= inner_end)
      return piece->position == position && piece != search->origin;
  }
  double runs = (double)sprof_address_count(counter->counted, block->last.address), staying = 0;
  for (uint32_t i = block->first_edge; i < block->end_edge && search->budget; i++) {
    const struct sprof_cfg_edge *edge = &counter->cfg->edges.items[i];
    const struct sprof_cfg_block *to = &counter->cfg->blocks.items[edge->to];
    if (!edge->count)
      continue;
    search->budget--;
    staying += (double)edge->count *
               share_staying(counter, search, to, count_below(search->pieces, to->address));
  }
  return staying < runs ? staying / runs : staying > 0;
}

// All statements of a macro have one position, which is reached once however many of them run.
static void discount_continuations(struct counter *counter, enum evidence evidence) {
  const struct pieces *pieces = &counter->pieces[evidence];
  sprof_foreach (piece, pieces) {
    if (!piece->count || piece->position->pieces[evidence] == 1)
      continue;
    struct search search = {pieces, piece, (unsigned)blocks_followed};
    double share =
        share_staying(counter, &search, piece->block, (size_t)(piece - pieces->items) + 1);
    uint64_t *count = &piece->position->counts[evidence];
    uint64_t staying = share < 1 ? (uint64_t)(share * (double)piece->count + 0.5) : piece->count;
    *count -= staying < *count ? staying : *count;
  }
}

// A line and column of a scope, whatever the discriminator.
struct place {
  uint32_t least_depth;
  struct position *first;
};

static struct place *place_of(struct sprof_table *places, const struct piece *piece, bool *added) {
  const struct position *position = piece->position;
  const struct position_key key = {position->scope, {position->key.line, 0, position->key.column}};
  return added ? sprof_table_get(places, &key, sizeof key, added)
               : sprof_table_find(places, &key, sizeof key);
}

static void add_sibling(struct position *position, struct sibling_loop more) {
  sprof_foreach (loop, &position->siblings) {
    if (loop->rank == more.rank) {
      loop->runs = more.runs > loop->runs ? more.runs : loop->runs;
      return;
    }
  }
  if (position->siblings.count > MAX_SIBLINGS)
    return;
  sprof_push(&position->siblings, more);
  sprof_sort(&position->siblings, by_address);
}

// Instructions move out of loops, so they tell the depths only where there are no markers.
static void count_levels(struct counter *counter) {
  bool has_markers = counter->pieces[BY_MARKERS].count;
  struct sprof_table *places = sprof_table_create(sizeof(struct place));
  sprof_foreach (piece, &counter->pieces[has_markers ? BY_MARKERS : BY_INSTRUCTIONS]) {
    bool added;
    struct place *place = place_of(places, piece, &added);
    if (added)
      *place = (struct place){piece->nesting->depth, piece->position};
    place->least_depth =
        piece->nesting->depth < place->least_depth ? piece->nesting->depth : place->least_depth;
  }
  for (int evidence = 0; evidence < (has_markers ? BY_INSTRUCTIONS : EVIDENCES); evidence++) {
    sprof_foreach (piece, &counter->pieces[evidence]) {
      const struct place *place = place_of(places, piece, NULL);
      if (!place || piece->nesting->depth < place->least_depth)
        continue;
      uint32_t level = piece->nesting->depth - place->least_depth;
      level = level < MAX_LEVELS ? level : MAX_LEVELS - 1;
      struct position *first = place->first;
      if (level == 1)
        add_sibling(first, (struct sibling_loop){counter->nesting[piece->nesting->innermost].rank,
                                                 piece->count});
      first->levels |= 1U << level;
      first->runs[level] = piece->count > first->runs[level] ? piece->count : first->runs[level];
      if (level && (evidence == BY_MARKERS || !has_markers) && piece->count > first->peak)
        first->peak = piece->count;
    }
  }
  sprof_table_destroy(places);
}

struct sprof_table *sprof_dwarf_positions(const struct scope_tree *tree,
                                          const struct sprof_cfg *cfg,
                                          const struct sprof_address_counts *counted) {
  struct counter counter = {.tree = tree,
                            .cfg = cfg,
                            .counted = counted,
                            .positions = sprof_table_create(sizeof(struct position))};
  counter.nesting = sprof_cfg_loops(cfg, tree->scopes.items[0].entry);
  find_factors(&counter);
  add_rows(&counter);
  add_transfers(&counter);
  count_levels(&counter);
  for (int evidence = BY_MARKERS; evidence < BY_INSTRUCTIONS; evidence++)
    discount_continuations(&counter, evidence);
  for (int evidence = 0; evidence < EVIDENCES; evidence++)
    free(counter.pieces[evidence].items);
  free(counter.nesting);
  free(counter.factors);
  return counter.positions;
}

void sprof_dwarf_positions_destroy(struct sprof_table *positions) {
  for (size_t i = 0; i < sprof_table_count(positions); i++)
    free(((struct position *)sprof_table_value(positions, i))->siblings.items);
  sprof_table_destroy(positions);
}
