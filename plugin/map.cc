// Follows each basic block from inlining to machine code, and writes where it ended up.
//
// Optimization copies blocks, which is harmless, since the copies' counts add up. It also makes one
// copy serve two blocks, or hoists one out of its branch. The ledger finds those: GCC's own
// estimate for a block, summed over its copies, must be the same at the end as at the start.
#include "plugin.h"

static const double ledger_tolerance = 0.03;

// GCC numbers its own labels of this kind from 1.
static uint32_t first_label = 1U << 24;

static struct {
  function *fn;
  function_view *view;
  vec<double> frequencies; // by node
} ledger;

static sprof_buffer code_map;

static void append(sprof_buffer *text, const char *more) {
  sprof_write_bytes(text, more, strlen(more));
}

// In the function's group, the record goes when the linker discards that copy.
void push_map_section(sprof_buffer *text, tree group) {
  append(text, "\t.pushsection " SPROF_BLOCKMAP_SECTION);
  if (group) {
    append(text, ",\"G\",%progbits,");
    append(text, targetm.strip_name_encoding(IDENTIFIER_POINTER(group)));
    append(text, ",comdat\n");
  } else {
    append(text, ",\"\",%progbits\n");
  }
}

void pop_map_section(sprof_buffer *text) {
  append(text, "\t.popsection\n");
}

static void close_ledger() {
  delete ledger.view;
  ledger.view = nullptr;
  ledger.fn = nullptr;
}

unsigned open_ledger(function *fn) {
  close_ledger();
  ledger.view = new function_view(fn);
  for (gimple *statement : ledger.view->markers) {
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_remove(&at, true);
  }
  if (!ledger.view->view.probes.count || !MAY_HAVE_DEBUG_MARKER_STMTS)
    return 0;

  ledger.fn = fn;
  ledger.frequencies.truncate(0);
  ledger.frequencies.safe_grow_cleared(last_basic_block_for_fn(fn));
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    ledger.frequencies[block->index] = frequency_of(fn, block);
    if (location_t location = node_location(block->index))
      insert_marker(block, NULL_TREE, location);
  }
  return 0;
}

namespace {

struct labeller {
  sprof_blockmap_code code{};
  uint32_t labels = 0, fragment_start = 0;
  auto_vec<double> frequencies; // by node, summed over its copies
  bool has_other_markers = false;

  void make_label(rtx_note *note) {
    NOTE_KIND(note) = NOTE_INSN_DELETED_DEBUG_LABEL;
    NOTE_DELETED_LABEL_NAME(note) = nullptr;
    CODE_LABEL_NUMBER(note) = (int)(first_label + labels++);
  }

  void end_fragment(rtx_note *note) {
    make_label(note);
    push(&code.fragments, labels - fragment_start);
    fragment_start = labels;
  }

  static bool has_code(basic_block block) {
    rtx_insn *insn;
    FOR_BB_INSNS (block, insn)
      if (NONDEBUG_INSN_P(insn) && GET_CODE(PATTERN(insn)) != USE &&
          GET_CODE(PATTERN(insn)) != CLOBBER)
        return true;
    return false;
  }

  void add_block(function *fn, basic_block block, bool begins_fragment) {
    // An empty block shares its address with the next, which may run more often.
    bool counts = ledger.fn == fn && has_code(block);
    uint32_t label = labels;
    if (counts || begins_fragment)
      make_label(emit_note_after(NOTE_INSN_DELETED, bb_note(block)));
    rtx_insn *insn, *next;
    FOR_BB_INSNS_SAFE (block, insn, next) {
      if (CALL_P(insn) && counts && ledger.view->add_call(INSN_LOCATION(insn), "", labels))
        make_label(emit_note_before(NOTE_INSN_DELETED, insn));
      if (!DEBUG_MARKER_INSN_P(insn))
        continue;
      unsigned node;
      if (!read_node_location(INSN_LOCATION(insn), &node)) {
        has_other_markers = true;
        continue;
      }
      if (counts && node < frequencies.length()) {
        push(&code.copies, sprof_blockmap_copy{node, label});
        frequencies[node] += frequency_of(fn, block);
      }
      delete_insn(insn);
    }
  }

  void add_function(function *fn) {
    bool mapped = ledger.fn == fn;
    frequencies.safe_grow_cleared(ledger.frequencies.length());
    if (mapped)
      make_label(emit_note_after(NOTE_INSN_DELETED, get_insns()));
    basic_block block;
    FOR_EACH_BB_FN (block, fn) {
      bool begins_fragment = mapped && crtl->has_bb_partition &&
                             block->prev_bb != ENTRY_BLOCK_PTR_FOR_FN(fn) &&
                             BB_PARTITION(block) != BB_PARTITION(block->prev_bb);
      // GCC will switch sections right before the block's head.
      if (begins_fragment) {
        rtx_note *end = emit_note_before(NOTE_INSN_DELETED, BB_HEAD(block));
        BLOCK_FOR_INSN(end) = nullptr;
        end_fragment(end);
      }
      add_block(fn, block, begins_fragment);
    }
    if (mapped)
      end_fragment(emit_note(NOTE_INSN_DELETED));
  }

  void balance(function *fn, sprof_flow *flow) {
    bool estimated = profile_status_for_fn(fn) != PROFILE_ABSENT;
    sprof_foreach (copy, &code.copies) {
      double before = ledger.frequencies[copy->node], after = frequencies[copy->node];
      bool moved = estimated && fabs(after - before) > ledger_tolerance * before;
      flow->blocks.items[copy->node].trust = moved ? SPROF_TRUST_WEAK : SPROF_TRUST_FULL;
    }
  }
};

} // namespace

unsigned label_code(function *fn) {
  labeller labeller;
  labeller.add_function(fn);
  // Where a function has markers, GCC takes them as its only breakpoint locations.
  if (!labeller.has_other_markers)
    fn->debug_nonbind_markers = false;
  if (ledger.fn == fn) {
    std::swap(labeller.code.view, ledger.view->view);
    labeller.balance(fn, &labeller.code.view.flow);
    char prefix[32];
    ASM_GENERATE_INTERNAL_LABEL(prefix, "LDL", 0);
    prefix[strlen(prefix) - 1] = '\0';
    push_map_section(&code_map, DECL_COMDAT_GROUP(fn->decl));
    sprof_blockmap_write_code(&labeller.code, POINTER_SIZE_UNITS,
                              targetm.strip_name_encoding(prefix), first_label, &code_map);
    pop_map_section(&code_map);
    first_label += labeller.labels;
  }
  sprof_blockmap_code_deinit(&labeller.code);
  close_ledger();
  return 0;
}

void write_code_map() {
  if (code_map.count)
    fwrite(code_map.items, 1, code_map.count, asm_out_file);
}
