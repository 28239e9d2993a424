// Prefetches for the loads that the timer found waiting, where their addresses can be foreseen:
// from the code, as in a[b[i]], or from how bursts saw them move, as in a list whose nodes were
// allocated in order. A prefetch never faults, so a wrong guess costs only time.
#include "prefetch.h"

namespace {

// What was measured of one load. Times are nanoseconds for each execution.
struct load_wait {
  double time;
  double interval; // from one execution to the next, once it no longer waits
  int stride;      // in bytes; 0 if the addresses are scattered
  int lines;       // that are fetched each time
};

} // namespace

// Of the current function's loads. They are known by their location, which outlasts optimization.
using wait_map = hash_map<int_hash<location_t, UNKNOWN_LOCATION>, load_wait>;
static wait_map *waits;

static int with_direction(uint64_t value, int length) {
  return value % 2 ? -length : length;
}

// Unequal steps may land on any line, so each execution fetches all that a long step passes over.
static void plan_drift(note_shares strides, note_shares drifts, load_wait *ret) {
  double times[2] = {}, lengths[2] = {};
  auto add = [&](const note_share *item, double length) {
    times[item->note.value % 2] += item->share;
    lengths[item->note.value % 2] += item->share * fmin(length, SPROF_MAX_STRIDE);
  };
  sprof_foreach (item, &strides)
    add(item, (double)(item->note.value >> 1));
  sprof_foreach (item, &drifts)
    add(item, 1.5 * exp2((double)(item->note.value >> 1)));
  unsigned way = times[1] > times[0];
  if (times[way] <= regular_share * ret->time)
    return;
  double length = lengths[way] / times[way];
  ret->stride = with_direction(way, (int)length);
  ret->lines = (int)fmin(ceil(2 * length / line_size), max_lines);
}

static void plan_stride(note_shares strides, note_shares drifts, load_wait *ret) {
  uint64_t value = strides.count ? strides.items->note.value : 0;
  if (value && value / 2 <= SPROF_MAX_STRIDE && strides.items->share > regular_share * ret->time) {
    ret->stride = with_direction(value, (int)(value / 2));
    ret->lines = 1;
  } else {
    plan_drift(strides, drifts, ret);
  }
}

// The geometric mean.
static double interval_of(note_shares intervals) {
  double logarithm = 0;
  sprof_foreach (item, &intervals)
    logarithm += item->share * fmin((double)item->note.value, CHAR_BIT * sizeof(int));
  return 1.5 * exp2(logarithm / sum_of(intervals)) * operation_time;
}

// Among hundreds of loads, some get a sample or two by chance. This takes off the standard error.
static double sure_part(note_shares intervals) {
  double weight = 0;
  sprof_foreach (item, &intervals)
    weight += (double)item->note.count;
  double samples = weight / fmax((double)sprof_store_summary(unit.store)->grain, 1);
  return 1 - 1 / sqrt(fmax(samples, 1));
}

bool may_prefetch(function *fn) {
  return is_hot_and_may_grow(fn) && targetm.have_prefetch() &&
         builtin_decl_explicit(BUILT_IN_PREFETCH) &&
         !(OPTION_SET_P(flag_prefetch_loop_arrays) && !flag_prefetch_loop_arrays);
}

unsigned find_waiting_loads(function *fn) {
  statement_notes intervals(fn, SPROF_NOTE_INTERVAL);
  if (intervals.statements.is_empty())
    return 0;
  statement_notes strides(fn, SPROF_NOTE_STRIDE), drifts(fn, SPROF_NOTE_DRIFT),
      scatters(fn, SPROF_NOTE_SCATTER);
  for (gimple *load : intervals.statements) {
    double time = sum_of(strides.of(load)) + sum_of(drifts.of(load)) + sum_of(scatters.of(load));
    load_wait seen{time, interval_of(intervals.of(load)), 0, 0};
    plan_stride(strides.of(load), drifts.of(load), &seen);
    seen.time *= sure_part(intervals.of(load));
    profile_count count = gimple_bb(load)->count.ipa();
    if (!count.initialized_p() || seen.time < least_wait ||
        seen.time * (double)count.to_gcov_type() <
            least_wait_share * program_time() * operation_time)
      continue;
    if (!waits)
      waits = new wait_map;
    waits->put(gimple_location(load), seen);
  }
  return 0;
}

static tree as_integer(tree value) {
  return fold_convert(pointer_sized_int_node, value);
}

namespace {

// A load's address is the sum of these.
struct address_parts {
  tree base = NULL_TREE, offset = NULL_TREE;
  HOST_WIDE_INT displacement = 0;

  explicit address_parts(gimple *load) {
    poly_int64 size, position;
    machine_mode mode;
    int is_unsigned, is_reversed, is_volatile = 0;
    tree object = get_inner_reference(gimple_assign_rhs1(load), &size, &position, &offset, &mode,
                                      &is_unsigned, &is_reversed, &is_volatile);
    if (gimple_has_volatile_ops(load) ||
        !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(object))) ||
        !bits_to_bytes_round_down(position).is_constant(&displacement))
      return;
    if (TREE_CODE(object) == MEM_REF) {
      base = TREE_OPERAND(object, 0);
      displacement += int_cst_value(TREE_OPERAND(object, 1));
    } else if (VAR_P(object) && !may_be_nonaddressable_p(object)) {
      base = build_fold_addr_expr(object);
    }
    offset = offset ? offset : size_zero_node;
  }
};

} // namespace

static tree plus(tree address, HOST_WIDE_INT bytes) {
  return fold_build2(PLUS_EXPR, pointer_sized_int_node, address,
                     build_int_cst(pointer_sized_int_node, bytes));
}

tree address_loaded(gimple *load) {
  address_parts parts(load);
  return parts.base ? plus(fold_build2(PLUS_EXPR, pointer_sized_int_node, as_integer(parts.base),
                                       as_integer(parts.offset)),
                           parts.displacement)
                    : NULL_TREE;
}

bool find_step(gimple *load, tree *ret) {
  class loop *loop = gimple_bb(load)->loop_father;
  address_parts parts(load);
  affine_iv base, offset;
  if (!parts.base || !loop_outer(loop) || !simple_iv(loop, loop, parts.base, &base, true) ||
      !simple_iv(loop, loop, parts.offset, &offset, true))
    return false;
  *ret = fold_build2(PLUS_EXPR, pointer_sized_int_node, as_integer(base.step),
                     as_integer(offset.step));
  return true;
}

void append_prefetch(gimple_seq *code, tree address) {
  tree pointer = evaluate(code, fold_convert(const_ptr_type_node, address));
  gcall *call = gimple_build_call(builtin_decl_explicit(BUILT_IN_PREFETCH), 1, pointer);
  gimple_call_set_nothrow(call, true);
  gimple_seq_add_stmt_without_update(code, call);
}

// Whether an earlier load of the same object has fetched the lines around this one's. The loads of
// one macro share their notes, which are taken to be about the first.
static bool is_covered(gimple *load, const load_wait &seen, const vec<gimple *> &done) {
  address_parts own(load);
  for (gimple *earlier : done) {
    address_parts other(earlier);
    int lines = waits->get(gimple_location(earlier))->lines;
    bool is_near = lines > 1 && lines >= seen.lines && operand_equal_p(own.base, other.base) &&
                   operand_equal_p(own.offset, other.offset);
    if ((is_near || gimple_location(load) == gimple_location(earlier)) &&
        dominated_by_p(CDI_DOMINATORS, gimple_bb(load), gimple_bb(earlier)))
      return true;
  }
  return false;
}

static void prefetch_by_stride(gimple *load, const load_wait &seen, unsigned distance) {
  gimple_seq code = nullptr;
  tree address = evaluate(&code, address_loaded(load));
  HOST_WIDE_INT ahead = (HOST_WIDE_INT)seen.stride * distance;
  for (int line = 0; line < seen.lines; line++)
    append_prefetch(&code, plus(address, ahead + line * (HOST_WIDE_INT)line_size));
  gimple_stmt_iterator at = gsi_for_stmt(load);
  gimple_seq_set_location(code, gimple_location(load));
  gsi_insert_seq_before(&at, code, GSI_SAME_STMT);
  remark(MSG_OPTIMIZED_LOCATIONS, load,
         "prefetching %d %s %lld bytes ahead of a load that waits %d ns", seen.lines,
         seen.lines == 1 ? "line" : "lines", (long long)ahead, (int)fmin(seen.time, 1e9));
}

// Returns why there is no prefetch, or NULL.
static const char *prefetch_for(gimple *load, const load_wait &seen, vec<gimple *> *by_stride) {
  tree step;
  if (find_step(load, &step))
    return "the processor can foresee its address";
  auto distance = (unsigned)fmin(ceil(fmax(latency, seen.time) / seen.interval), max_distance);
  const char *obstacle;
  if (unsigned chosen = look_ahead(load, distance, &obstacle)) {
    remark(MSG_OPTIMIZED_LOCATIONS, load,
           "prefetching %u iterations ahead of a load that waits %d ns", chosen,
           (int)fmin(seen.time, 1e9));
    return nullptr;
  }
  if (!seen.stride)
    return obstacle;
  if (seen.time < least_wait + (seen.lines - 1) * line_time)
    return "it waits too little for so many lines";
  if (is_covered(load, seen, *by_stride))
    return "that of an earlier load serves it";
  prefetch_by_stride(load, seen, distance);
  by_stride->safe_push(load);
  return nullptr;
}

static bool is_waiting_load(gimple *statement) {
  if (!gimple_assign_load_p(statement) || !gimple_has_location(statement) ||
      !waits->get(gimple_location(statement)))
    return false;
  address_parts parts(statement);
  return parts.base && !(is_gimple_min_invariant(parts.base) && TREE_CONSTANT(parts.offset));
}

bool has_waiting_loads(function *) {
  return waits;
}

unsigned add_prefetches(function *fn) {
  loop_optimizer_init(LOOPS_NORMAL | LOOPS_HAVE_RECORDED_EXITS);
  calculate_dominance_info(CDI_DOMINATORS);
  scev_initialize();
  auto_vec<gimple *> loads, by_stride;
  for (basic_block block : get_all_dominated_blocks(CDI_DOMINATORS, ENTRY_BLOCK_PTR_FOR_FN(fn)))
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      if (is_waiting_load(gsi_stmt(at)))
        loads.safe_push(gsi_stmt(at));
  for (gimple *load : loads) {
    const char *obstacle = prefetch_for(load, *waits->get(gimple_location(load)), &by_stride);
    if (obstacle)
      remark(MSG_MISSED_OPTIMIZATION, load, "no prefetch for a load that waits: %s", obstacle);
  }
  free_numbers_of_iterations_estimates(fn);
  scev_finalize();
  loop_optimizer_finalize();
  delete std::exchange(waits, nullptr);
  mark_virtual_operands_for_renaming(fn);
  return TODO_update_ssa_only_virtuals;
}
