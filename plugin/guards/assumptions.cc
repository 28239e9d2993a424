// Some code builds or works only because -O2 inlines it, or because -O2 does not. With counts, GCC
// stops inlining at calls that are not hot, and inlines more at those that are.
#include "guards.h"

static SPROF_PARAMETER(folding, "guards.folding", 10, 1, 1000,
                       "By how much constants may shrink a function that needs them");

int size_inlined_without_profile(tree decl) {
  return DECL_DECLARED_INLINE_P(decl) ? opt_for_fn(decl, param_max_inline_insns_single)
                                      : opt_for_fn(decl, param_max_inline_insns_auto);
}

static bool lacks_immediate(const gasm *statement) {
  for (unsigned i = 0; i < gimple_asm_ninputs(statement); i++) {
    tree operand = gimple_asm_input_op(statement, i);
    const char *constraint = TREE_STRING_POINTER(TREE_VALUE(TREE_PURPOSE(operand)));
    if (!constraint[strspn(constraint, "insIJKLMNOP")] &&
        !is_gimple_min_invariant(TREE_VALUE(operand)))
      return true;
  }
  return false;
}

// A numbered label, or one with "%=" in it, may be copied.
static bool defines_label(const gasm *statement) {
  const char *text = gimple_asm_string(statement);
  for (const char *colon = text; (colon = strchr(colon, ':')); colon++) {
    const char *name = colon;
    while (name > text && (ISIDNUM(name[-1]) || strchr(".$", name[-1])))
      name--;
    const char *before = name;
    while (before > text && ISBLANK(before[-1]))
      before--;
    if (name < colon && !ISDIGIT(*name) && (before == text || strchr("\n;", before[-1])))
      return true;
  }
  return false;
}

static bool has_asm(tree decl, bool (*holds)(const gasm *)) {
  basic_block block;
  FOR_EACH_BB_FN (block, DECL_STRUCT_FUNCTION(decl))
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      if (auto *statement = dyn_cast<gasm *>(gsi_stmt(at)); statement && holds(statement))
        return true;
  return false;
}

bool must_not_be_copied(tree decl) {
  return has_asm(decl, defines_label);
}

bool looks_at_its_frame(cgraph_node *node) {
  for (cgraph_edge *call = node->callees; call; call = call->next_callee)
    if (fndecl_built_in_p(call->callee->decl, BUILT_IN_RETURN_ADDRESS) ||
        fndecl_built_in_p(call->callee->decl, BUILT_IN_FRAME_ADDRESS) ||
        (!call->inline_failed && looks_at_its_frame(call->callee)))
      return true;
  return false;
}

static bool has_variable_argument(const gcall *call) {
  for (unsigned i = 0; i < gimple_call_num_args(call); i++)
    if (!is_gimple_min_invariant(gimple_call_arg(call, i)))
      return true;
  return false;
}

namespace {

struct inlining_needs {
  hash_set<cgraph_node *> section_helpers, need_constants;
  hash_map<cgraph_node *, int> sizes; // of the functions chosen so far, with what they inline

  // Whether it compiles only once a caller's constants have reached it.
  bool needs_constants(cgraph_node *node) {
    for (cgraph_edge *call = node->callees; call; call = call->next_callee)
      if (lookup_attribute("error", DECL_ATTRIBUTES(call->callee->decl)) ||
          (need_constants.contains(call->callee) && has_variable_argument(call->call_stmt)))
        return true;
    return has_asm(node->decl, lacks_immediate);
  }

  // The largest size at which it must be inlined; 0 if it need not be.
  int size_limit(cgraph_node *node) {
    tree decl = node->decl;
    int usual = size_inlined_without_profile(decl);
    if (DECL_DECLARED_INLINE_P(decl) && needs_constants(node)) {
      need_constants.add(node);
      return (int)(folding * usual);
    }
    // C's `inline` without `static` defines no symbol, and many programs define none elsewhere.
    bool may_lack_definition = DECL_EXTERNAL(decl) && !lang_GNU_CXX();
    return may_lack_definition || (section_helpers.contains(node) && !has_named_section(node))
               ? usual
               : 0;
  }

  void consider(cgraph_node *node) {
    const ipa_size_summary *own = ipa_size_summaries->get(node);
    const ipa_fn_summary *summary = ipa_fn_summaries->get(node);
    if (!own || !summary || !summary->inlinable || !node->can_remove_if_no_direct_calls_p() ||
        opt_for_fn(node->decl, optimize_size) ||
        own->estimated_self_stack_size > opt_for_fn(node->decl, param_large_stack_frame))
      return;
    int size = own->self_size;
    for (cgraph_edge *call = node->callees; call; call = call->next_callee) {
      if (ipa_edge_within_scc(call))
        return;
      if (const int *inlined = sizes.get(call->callee))
        size += *inlined;
    }
    // GCC's limit is on growth, which is less the call itself.
    int call_size = eni_size_weights.call_cost + list_length(DECL_ARGUMENTS(node->decl));
    if (int limit = size_limit(node); limit && size - call_size <= limit) {
      sizes.put(node, size);
      DECL_DISREGARD_INLINE_LIMITS(node->decl) = true;
    }
  }
};

} // namespace

unsigned keep_plain_inlining(function *) {
  if (!ipa_size_summaries || !ipa_fn_summaries)
    return 0;
  inlining_needs needs;
  find_helpers_of_sections(&needs.section_helpers);
  SPROF_AUTO cgraph_node **callees_first = SPROF_NEW(cgraph_node *, symtab->cgraph_count);
  int count = ipa_reduced_postorder(callees_first, false, nullptr);
  for (cgraph_node **node = callees_first; node < callees_first + count; node++) {
    tree decl = (*node)->decl;
    if (!(*node)->has_gimple_body_p() || !gimple_has_body_p(decl) ||
        DECL_DISREGARD_INLINE_LIMITS(decl))
      continue;
    needs.consider(*node);
    if (!DECL_DISREGARD_INLINE_LIMITS(decl) && must_not_be_copied(decl))
      DECL_UNINLINABLE(decl) = true;
  }
  ipa_free_postorder_info();
  return 0;
}
