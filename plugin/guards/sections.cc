// Code in a named section may run from other memory, or be discarded together with the data that it
// uses, as Linux does with .init. So a profile must not move its code or its references elsewhere.
#include "guards.h"

#include "function_options.h"

bool has_named_section(const symtab_node *node) {
  return node->get_section() && !node->implicit_section;
}

bool leaves_its_section(const cgraph_node *callee, const cgraph_node *caller) {
  return has_named_section(callee) &&
         !(has_named_section(caller) && !strcmp(callee->get_section(), caller->get_section()));
}

static bool may_pass_on_such_address(cgraph_node *node) {
  ipa_ref *reference;
  for (unsigned i = 0; node->iterate_reference(i, reference); i++)
    if (reference->use == IPA_REF_ADDR && has_named_section(reference->referred))
      return true;
  return has_named_section(node);
}

void find_helpers_of_sections(hash_set<cgraph_node *> *found) {
  auto_vec<cgraph_node *> pending;
  cgraph_node *node;
  FOR_EACH_DEFINED_FUNCTION (node)
    if (may_pass_on_such_address(node))
      pending.safe_push(node);
  while (!pending.is_empty()) {
    for (cgraph_edge *call = pending.pop()->callees; call; call = call->next_callee) {
      cgraph_node *callee = call->callee->function_symbol();
      if (callee->definition && !found->add(callee))
        pending.safe_push(callee);
    }
  }
}

// A clone holds the addresses that its callers passed.
unsigned keep_addresses_out_of_clones(function *) {
  hash_set<cgraph_node *> helpers;
  find_helpers_of_sections(&helpers);
  for (cgraph_node *helper : helpers)
    if (profile_info && !has_named_section(helper))
      forbid_cloning(helper->decl);
  return 0;
}
