// Has the linker lay out the functions that ran together, in the profile's order. GNU ld and gold
// sort the sections .text.sorted.* by name, and so does mold by sprof.specs. lld orders functions
// itself, by a section that lists their calls.
#include "steps.h"

#include <varasm.h>

#include "guards/guards.h"

// With a space, so that no source can spell it.
static const char section_attribute[] = "sprof section";

static const auto gcc_section = targetm.asm_out.function_section;

// The cold part of a function is asked for as unlikely.
static section *choose_section(tree decl, node_frequency frequency, bool startup, bool exit) {
  tree chosen = decl ? lookup_attribute(section_attribute, DECL_ATTRIBUTES(decl)) : NULL_TREE;
  if (!chosen || frequency == NODE_FREQUENCY_UNLIKELY_EXECUTED)
    return gcc_section(decl, frequency, startup, exit);
  return get_named_text_section(decl, TREE_STRING_POINTER(TREE_VALUE(chosen)), nullptr);
}

// A kernel's linker script lists the sections that it knows.
bool may_order(function *fn) {
  const cgraph_node *node = cgraph_node::get(fn->decl);
  return flag_reorder_functions && !node->no_reorder && !has_named_section(node) &&
         node->frequency != NODE_FREQUENCY_UNLIKELY_EXECUTED && !is_for_kernel() &&
         (double)sprof_store_rank_count(unit.store) >= least_ordered;
}

unsigned choose_place(function *fn) {
  bool is_hot = is_hot_function(fn);
  if (!is_hot && !is_expected(fn->decl))
    return 0;
  uint32_t rank = sprof_store_rank(unit.store, linkage_name(fn->decl));
  SPROF_AUTO char *name = sprof_asprintf(".text.sorted.%04u", rank);
  add_attribute(fn->decl, section_attribute, build_string((unsigned)strlen(name) + 1, name));
  targetm.asm_out.function_section = choose_section;
  if (dump_enabled_p())
    dump_printf_loc(MSG_NOTE, dump_user_location_t::from_function_decl(fn->decl),
                    "sprof: placing %s in %s\n", function_name(fn), name);
  return 0;
}

// A linker may discard the group of a symbol that is local to it.
static bool is_always_kept(tree decl) {
  return decl && TREE_CODE(decl) == FUNCTION_DECL &&
         (TREE_PUBLIC(decl) || !DECL_COMDAT_GROUP(decl));
}

bool has_place(function *fn) {
  return lookup_attribute(section_attribute, DECL_ATTRIBUTES(fn->decl)) &&
         is_always_kept(fn->decl) && TARGET_IS_X86_64;
}

static void print_call(const_rtx caller, const_rtx callee, double count) {
  for (const_rtx symbol : {caller, callee}) {
    fputs("\t.reloc ., R_X86_64_NONE, ", asm_out_file);
    assemble_name(asm_out_file, XSTR(symbol, 0));
    fputc('\n', asm_out_file);
  }
  fprintf(asm_out_file, "\t.8byte %.0f\n", fmax(count, 1));
}

static rtx callee_of(const rtx_insn *insn) {
  rtx call = CALL_P(insn) ? get_call_rtx_from(insn) : NULL_RTX;
  rtx address = call ? XEXP(XEXP(call, 0), 0) : NULL_RTX;
  return address && SYMBOL_REF_P(address) ? address : NULL_RTX;
}

// The section is of LLVM's type SHT_LLVM_CALL_GRAPH_PROFILE, and is marked to stay out of the
// link's output. A function's call to itself makes lld count it among the hot ones.
unsigned list_calls(function *fn) {
  rtx self = XEXP(DECL_RTL(fn->decl), 0);
  fputs("\t.pushsection .llvm.call-graph-profile,\"eM\",@0x6fff4c09,8\n", asm_out_file);
  print_call(self, self, runs_of(fn->cfg->count_max));
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    rtx_insn *insn;
    if (block->count.ipa_p() && maybe_hot_bb_p(fn, block))
      FOR_BB_INSNS (block, insn)
        if (rtx callee = callee_of(insn);
            callee && is_always_kept(SYMBOL_REF_DECL(callee)) &&
            sprof_store_rank(unit.store, linkage_name(SYMBOL_REF_DECL(callee))) < SPROF_LAST_RANK)
          print_call(self, callee, runs_of(block->count));
  }
  fputs("\t.popsection\n", asm_out_file);
  return 0;
}
