// Takes each library call from its notes to its short cuts. These are built late, once GCC has
// folded what it can. Until then the notes ride on the call as a histogram, which GCC copies,
// inlines and streams to a link along with it.
#include "shortcuts.h"

#include <tree-dfa.h>

// GCC looks for this type only on divisions.
static const hist_type carrier = HIST_TYPE_INTERVAL;
static const unsigned counters_per_note = 3;

static bool moves_memory(const library_function &function) {
  return function.family == SPROF_COPYING || function.family == SPROF_FILLING;
}

static histogram_value carried_by(gimple *call) {
  return gimple_histogram_value_of_type(cfun, call, carrier);
}

static void attach(gimple *call, const vec<gcov_type> &counters) {
  if (histogram_value old = carried_by(call))
    gimple_remove_histogram_value(cfun, call, old);
  histogram_value histogram = gimple_alloc_histogram_value(cfun, carrier, call, NULL_TREE);
  histogram->n_counters = counters.length();
  histogram->hdata.intvl.steps = counters.length() - 2;
  histogram->hvalue.counters = XDUPVEC(gcov_type, counters.address(), counters.length());
  gimple_add_histogram_value(cfun, call, histogram);
}

static void permit(gimple *call) {
  auto_vec<gcov_type> empty_note;
  empty_note.safe_grow_cleared(counters_per_note);
  attach(call, empty_note);
}

bool is_permitted(gcall *call) {
  return carried_by(call);
}

static void carry(gimple *call, const library_function &function, const note_shares &notes) {
  auto_vec<gcov_type> counters;
  sprof_foreach (item, &notes) {
    const sprof_note &note = item->note;
    if ((note.kind != function.kind && note.kind != SPROF_NOTE_SIZE) ||
        note.value > sprof_note_kind(note.kind)->max_value)
      continue;
    const double most = 1000; // where a stale count of calls is far too low
    for (gcov_type counter : {(gcov_type)note.kind, (gcov_type)note.value,
                              (gcov_type)(fmin(item->share, most) * SPROF_ALL_CALLS)})
      counters.safe_push(counter);
  }
  if (!counters.is_empty())
    attach(call, counters);
}

template <class Predicate> static auto_vec<gcall *> library_calls(function *fn, Predicate holds) {
  return calls_where(fn, [&](gcall *call) {
    const library_function *function = library_function_of(call);
    return function && holds(call, *function);
  });
}

static void carry_notes(function *fn, const vec<gcall *> &calls) {
  if (calls.is_empty())
    return;
  statement_notes notes(fn, 0);
  for (gcall *call : calls)
    carry(call, *library_function_of(call), notes.of(call));
}

// A call without notes gets no short cut, so the compile's options also hold in a link.
void note_library_calls(function *fn) {
  if (!may_take_shortcuts(fn))
    return;
  auto is_candidate = [&](gimple *call) {
    return maybe_hot_bb_p(fn, gimple_bb(call)) && !gimple_call_internal_p(call) &&
           !must_be_called(call);
  };
  carry_notes(fn, library_calls(fn, [&](gimple *call, const library_function &function) {
                return is_candidate(call) && (may_use_values() || !moves_memory(function));
              }));
  for (gcall *call : calls_where(fn, calls_stdio))
    if (is_candidate(call))
      permit(call);
}

unsigned note_inlined_library_calls(function *fn) {
  if (VALUE_HISTOGRAMS(fn))
    carry_notes(fn, library_calls(fn, [](gimple *call, const library_function &) {
                  return carried_by(call) && is_inlined(call);
                }));
  return 0;
}

// Sanitizers and fuzzers watch these calls.
bool may_take_shortcuts(function *fn) {
  return is_hot_and_may_grow(fn) && !flag_sanitize && !flag_sanitize_coverage && !flag_tm &&
         !fn->can_throw_non_call_exceptions;
}

static bool is_instruction(gcall *call) {
  return gimple_call_internal_p(call) || replacement_internal_fn(call) != IFN_LAST;
}

// GCC may do fmod with a loop of x87 instructions, which is slow too, but leaves no call to
// observe.
static bool is_unobserved(gcall *call, const library_function &function) {
  return function.family == SPROF_DIVIDING && is_instruction(call);
}

// Which of the methods give all that the program can see of the result.
static unsigned allowed_methods(gcall *call, const library_function &function) {
  tree result = gimple_call_lhs(call);
  if (moves_memory(function))
    return STRICT_ALIGNMENT ? 0 : ~0U;
  if (!result)
    return 0;
  switch (function.family) {
  case SPROF_COMPARING_MEMORY: {
    // What memcmp returns for unequal operands depends even on where they lie.
    visibility_of_result seen = visibility_of(result);
    return 1U << SPROF_BY_ADDRESS | (seen <= ONLY_SIGN) << SPROF_BY_BYTES |
           (seen == ONLY_EQUALITY && !STRICT_ALIGNMENT) << SPROF_BY_WORDS;
  }
  case SPROF_COMPARING_STRINGS:
    // There, all versions of strcmp and strncmp return the difference of the bytes.
    return TARGET_IS_GLIBC_X86_64 || visibility_of(result) <= ONLY_SIGN ? ~0U
                                                                        : 1U << SPROF_BY_ADDRESS;
  case SPROF_CLASSIFYING:
    // Letters are those of ASCII, and the value for true is the library's secret.
    return TARGET_IS_GLIBC_X86_64 && visibility_of(result) == ONLY_EQUALITY ? ~0U : 0;
  case SPROF_RAISING:
    if (!TARGET_IS_GLIBC_X86_64)
      return 0;
    break;
  default:
    break;
  }
  if (function.kind != SPROF_NOTE_DOUBLES && function.kind != SPROF_NOTE_FLOATS)
    return ~0U;
  bool is_quick = is_instruction(call) && function.family != SPROF_DIVIDING;
  bool may_overflow = INTEGRAL_TYPE_P(TREE_TYPE(result)) && TYPE_PRECISION(TREE_TYPE(result)) < 64;
  return is_quick || may_overflow || !has_binary_format(TREE_TYPE(gimple_call_arg(call, 0))) ? 0
                                                                                             : ~0U;
}

static bool needs_no_call(gcall *call, const library_function &function) {
  const unsigned most_by_pieces = 32;
  tree size = function.traits & BY_PIECES ? gimple_call_arg(call, 2) : NULL_TREE;
  return size && tree_fits_uhwi_p(size) &&
         (moves_memory(function) || tree_to_uhwi(size) <= most_by_pieces);
}

bool may_be_bypassed(gcall *call) {
  basic_block block = gimple_bb(call);
  tree result = gimple_call_lhs(call);
  if (stmt_ends_bb_p(call) &&
      (stmt_can_make_abnormal_goto(call) || !find_fallthru_edge(block->succs)))
    return false;
  return block->count.ipa().initialized_p() && maybe_hot_count_p(cfun, block->count.ipa()) &&
         !gimple_call_must_tail_p(call) && !stmt_references_abnormal_ssa_name(call) &&
         (!result || (TREE_CODE(result) == SSA_NAME && !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(result)));
}

double price_at(gcall *call) {
  double calls = (double)gimple_bb(call)->count.ipa().to_gcov_type();
  return shortcut_price * program_time() / fmax(calls, 1);
}

static void build(shortcut_builder &code, const sprof_shortcut &shortcut) {
  code.begin_shortcut();
  switch (shortcut.method) {
  case SPROF_BY_USUAL_SIZE:
  case SPROF_BY_PIECES:
    return move_memory(code, shortcut);
  case SPROF_BY_WORDS:
    return compare_words(code, shortcut);
  case SPROF_BY_ADDRESS:
    return compare_addresses(code, shortcut);
  case SPROF_BY_BYTES:
    return (shortcut.kind == SPROF_NOTE_ENDING ? compare_bytes : search_bytes)(code, shortcut);
  case SPROF_BY_LETTER:
    return test_for_letter(code, shortcut);
  case SPROF_BY_WHOLE:
  case SPROF_BY_BITS:
  case SPROF_BY_MAGNITUDE:
    return compute_with_integers(code, shortcut);
  }
}

static char *describe(const sprof_shortcut &shortcut) {
  switch (shortcut.method) {
  case SPROF_BY_ADDRESS:
    return xstrdup("one address twice");
  case SPROF_BY_BYTES:
    return sprof_asprintf("an end by byte %u", shortcut.kind == SPROF_NOTE_ENDING
                                                   ? (shortcut.high + 1) / 2
                                                   : shortcut.high + 1);
  case SPROF_BY_LETTER:
    return xstrdup("a letter");
  case SPROF_BY_WHOLE:
    return xstrdup("whole numbers");
  case SPROF_BY_BITS:
    return xstrdup("magnitudes from 1 up");
  case SPROF_BY_MAGNITUDE:
    return xstrdup("a dividend below the divisor");
  default:
    return shortcut.low == shortcut.high
               ? sprof_asprintf("size %u", shortcut.low)
               : sprof_asprintf("sizes %u to %u", shortcut.low, shortcut.high);
  }
}

// GCC has replaced some calls by those of functions such as __builtin_memcmp_eq.
static char *name_in_source(gcall *call) {
  if (gimple_call_internal_p(call))
    return xstrdup(TYPE_PRECISION(gimple_call_return_type(call)) == 32 ? "fmodf" : "fmod");
  const char *name = linkage_name(gimple_call_fndecl(call)), prefix[] = "__builtin_";
  name += startswith(name, prefix) ? strlen(prefix) : 0;
  const char *suffix = strstr(name, "_eq");
  return xstrndup(name, suffix ? suffix - name : strlen(name));
}

static void explain(gcall *call, const sprof_shortcuts &shortcuts) {
  SPROF_AUTO char *name = name_in_source(call);
  if (!shortcuts.count)
    remark(MSG_MISSED_OPTIMIZATION, call, "no short cut would pay for this call of %s", name);
  sprof_foreach (shortcut, &shortcuts) {
    SPROF_AUTO char *cases = describe(*shortcut);
    remark(MSG_OPTIMIZED_LOCATIONS, call, "short cut for %s with %s, in %d%% of the calls", name,
           cases, (int)lround(100 * shortcut->share));
  }
}

static bool bypass_by_notes(gcall *call) {
  const library_function &function = *library_function_of(call);
  histogram_value histogram = carried_by(call);
  auto_vec<sprof_note> notes;
  for (unsigned i = 0; histogram && i < histogram->n_counters; i += counters_per_note) {
    const gcov_type *counters = &histogram->hvalue.counters[i];
    notes.safe_push({(uint32_t)counters[0], (uint64_t)counters[1], (uint64_t)counters[2]});
  }
  if (notes.is_empty())
    for (unsigned guess :
         {(int)SPROF_X_IS_SMALLER, SPROF_X_IS_WHOLE | SPROF_X_IS_POSITIVE | SPROF_Y_IS_WHOLE})
      notes.safe_push({SPROF_NOTE_DOUBLES, guess, SPROF_ALL_CALLS / 3});
  const sprof_call_site site = {function.family, notes.address(), notes.length(),
                                allowed_methods(call, function), price_at(call)};
  sprof_shortcuts shortcuts = sprof_choose_shortcuts(&site);
  explain(call, shortcuts);
  if (!shortcuts.count)
    return false;
  shortcut_builder code(call);
  sprof_foreach (shortcut, &shortcuts)
    build(code, *shortcut);
  code.fall_back();
  return true;
}

unsigned bypass_each(const vec<gcall *> &calls, bool bypass(gcall *)) {
  if (!calls.is_empty())
    free_dominance_info(CDI_DOMINATORS);
  bool changed = false;
  for (gcall *call : calls)
    changed |= bypass(call);
  if (!changed)
    return 0;
  loops_state_set(LOOPS_NEED_FIXUP); // a call that may throw can be where a loop is left
  mark_virtual_operands_for_renaming(cfun);
  return TODO_cleanup_cfg | TODO_update_ssa_only_virtuals;
}

static unsigned bypass_calls(function *fn, bool moves) {
  auto_vec<gcall *> calls = library_calls(fn, [&](gcall *call, const library_function &function) {
    return moves_memory(function) == moves && (carried_by(call) || is_unobserved(call, function)) &&
           may_be_bypassed(call) && !needs_no_call(call, function);
  });
  return bypass_each(calls, bypass_by_notes);
}

unsigned bypass_moves(function *fn) {
  return bypass_calls(fn, true);
}

unsigned bypass_other_calls(function *fn) {
  return bypass_calls(fn, false);
}
