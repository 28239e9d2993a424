// Labels the machine code, and writes each function's part of the block map.
#include "map.h"

// GCC numbers its own labels of this kind from 1.
static uint32_t first_label = 1U << 24;

static sprof_buffer code_map;
static sprof_blockmap_batch ungrouped;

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

namespace {

// Labels are RTL notes, which no later pass moves and none counts as code.
struct labeller {
  function_view *view;
  sprof_blockmap_code code{};
  uint32_t labels = 0, fragment_start = 0;
  const unsigned classes = labelled_classes();

  // The instructions that need a label, and then that label. A branch's stands before it, and
  // others after.
  hash_map<rtx_insn *, uint32_t> anchors;

  static rtx_insn *anchor_of(const machine_copy &copy) {
    if (copy.copy.kind != SPROF_COPY_BLOCK)
      return BB_END(copy.block);
    return copy.after_call ? copy.after_call : bb_note(copy.block);
  }

  uint32_t make_label(rtx_note *note) {
    NOTE_KIND(note) = NOTE_INSN_DELETED_DEBUG_LABEL;
    NOTE_DELETED_LABEL_NAME(note) = nullptr;
    CODE_LABEL_NUMBER(note) = (int)(first_label + labels);
    return labels++;
  }

  void end_fragment(rtx_note *note) {
    make_label(note);
    push(&code.fragments, labels - fragment_start);
    fragment_start = labels;
  }

  void label_statements(rtx_insn *insn) {
    location_t locations[SPROF_STATEMENT_CLASSES] = {};
    locate_statements(insn, locations);
    size_t before = code.statements.count;
    source_position where;
    for (unsigned on = 0; on < SPROF_STATEMENT_CLASSES; on++)
      if (classes & 1U << on && view->locate(locations[on], &where))
        push(&code.statements, sprof_blockmap_statement{labels, where.context, where.line,
                                                        where.column, (sprof_statement_class)on});
    if (code.statements.count > before)
      make_label(emit_note_before(NOTE_INSN_DELETED, insn));
  }

  void label_parameters(function *fn, uint32_t entry) {
    for (tree parameter = DECL_ARGUMENTS(fn->decl); parameter; parameter = DECL_CHAIN(parameter)) {
      int slot = argument_slot(DECL_INCOMING_RTL(parameter));
      if (uint32_t column = parameter_column(parameter); column && slot >= 0)
        push(&code.statements,
             sprof_blockmap_statement{entry, 0, (uint32_t)slot, column, SPROF_STATEMENT_PARAMETER});
    }
  }

  void label_block(function *fn, basic_block block) {
    // GCC will switch sections right before this block's head.
    if (crtl->has_bb_partition && block->prev_bb != ENTRY_BLOCK_PTR_FOR_FN(fn) &&
        BB_PARTITION(block) != BB_PARTITION(block->prev_bb)) {
      rtx_note *end = emit_note_before(NOTE_INSN_DELETED, BB_HEAD(block));
      BLOCK_FOR_INSN(end) = nullptr;
      end_fragment(end);
      anchors.put(bb_note(block), 0);
    }
    rtx_insn *insn;
    FOR_BB_INSNS (block, insn) {
      if (CALL_P(insn) && view->add_call(INSN_LOCATION(insn), "", labels))
        make_label(emit_note_before(NOTE_INSN_DELETED, insn));
      if (classes && NONJUMP_INSN_P(insn))
        label_statements(insn);
      bool may_anchor = CALL_P(insn) || JUMP_P(insn) || NOTE_INSN_BASIC_BLOCK_P(insn);
      if (uint32_t *label = may_anchor ? anchors.get(insn) : nullptr)
        *label = make_label(JUMP_P(insn) ? emit_note_before(NOTE_INSN_DELETED, insn)
                                         : emit_note_after(NOTE_INSN_DELETED, insn));
    }
  }

  void label_function(function *fn, vec<machine_copy> &copies) {
    for (const machine_copy &copy : copies)
      anchors.put(anchor_of(copy), 0);
    label_parameters(fn, make_label(emit_note_after(NOTE_INSN_DELETED, get_insns())));
    basic_block block;
    FOR_EACH_BB_FN (block, fn)
      label_block(fn, block);
    end_fragment(emit_note(NOTE_INSN_DELETED));
    for (machine_copy &copy : copies) {
      copy.copy.label = *anchors.get(anchor_of(copy));
      push(&code.copies, copy.copy);
    }
    std::swap(code.view, view->view);
  }
};

} // namespace

static sprof_blockmap_batch empty_batch() {
  static char prefix[32];
  ASM_GENERATE_INTERNAL_LABEL(prefix, "LDL", 0);
  prefix[strlen(prefix) - 1] = '\0';
  return {
      targetm.strip_name_encoding(prefix), (unsigned)POINTER_SIZE_UNITS, HAVE_AS_LEB128, 0, {}, {}};
}

static void write_batch(sprof_blockmap_batch *batch, tree group) {
  if (!batch->payload.count)
    return;
  push_map_section(&code_map, group);
  sprof_blockmap_write_batch(batch, &code_map);
  pop_map_section(&code_map);
}

unsigned label_code(function *fn) {
  auto_vec<machine_copy> copies;
  labeller labeller;
  if ((labeller.view = balance_ledger(fn, &copies))) {
    labeller.label_function(fn, copies);
    tree group = DECL_COMDAT_GROUP(fn->decl);
    sprof_blockmap_batch grouped = empty_batch();
    if (!ungrouped.label_prefix)
      ungrouped = grouped;
    sprof_blockmap_add_code(group ? &grouped : &ungrouped, &labeller.code, first_label);
    write_batch(&grouped, group);
    first_label += labeller.labels;
    sprof_blockmap_code_deinit(&labeller.code);
  }
  close_ledger();
  return 0;
}

void write_code_map() {
  write_batch(&ungrouped, nullptr);
  write_remarks(&code_map);
  if (code_map.count)
    fwrite(code_map.items, 1, code_map.count, asm_out_file);
}
