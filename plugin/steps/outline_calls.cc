// Says why each hot call is still a call, once inlining is over.
#include "steps.h"

static const char *reason_for(cgraph_edge *call) {
  tree callee = call->callee->decl;
  if (lookup_attribute("noinline", DECL_ATTRIBUTES(callee)))
    return "it is marked noinline";
  if (call->recursive_p() || call->inline_failed == CIF_RECURSIVE_INLINING)
    return "the call is recursive";
  if (!opt_for_fn(call->caller->decl, flag_inline_functions) || flag_no_inline)
    return "the options rule it out";
  switch (call->inline_failed) {
  case CIF_BODY_NOT_AVAILABLE:
    return in_lto_p || DECL_IN_SYSTEM_HEADER(callee) || fndecl_built_in_p(callee)
               ? "its code is not part of this build"
               : "its code is in another unit, which only -flto can reach";
  case CIF_OVERWRITABLE:
    return "another definition may take its place";
  case CIF_FUNCTION_NOT_INLINABLE:
    return "it uses what GCC cannot inline, such as a computed goto, va_start, alloca or setjmp";
  case CIF_TARGET_OPTION_MISMATCH:
  case CIF_OPTIMIZATION_MISMATCH:
  case CIF_SANITIZE_ATTRIBUTE_MISMATCH:
    return "it is compiled with other options";
  case CIF_UNSPECIFIED:
    return "that would mix sampled with unsampled code, or move code out of its section";
  default:
    return cgraph_inline_failed_type(call->inline_failed) == CIF_FINAL_ERROR
               ? "GCC does not allow it"
               : "it would add too much code or stack for the time that it saves";
  }
}

static bool is_hot(cgraph_edge *call) {
  return call->call_stmt && call->count.ipa().nonzero_p() && call->maybe_hot_p();
}

unsigned explain_outline_calls(function *fn) {
  cgraph_node *node = cgraph_node::get(fn->decl);
  for (cgraph_edge *call = node->callees; call; call = call->next_callee)
    if (is_hot(call) && !is_inexpensive_builtin(call->callee->decl))
      remark(MSG_MISSED_OPTIMIZATION, call->call_stmt, "not inlining %s: %s", call->callee->name(),
             reason_for(call));
  for (cgraph_edge *call = node->indirect_calls; call; call = call->next_callee)
    if (is_hot(call))
      remark(MSG_MISSED_OPTIMIZATION, call->call_stmt,
             "not inlining a call through a pointer: its other targets vary, or are out of reach");
  return 0;
}
