// Hot calls into system libraries go straight through the global offset table, and so save the jump
// in the procedure linkage table. Such a function is then bound at start-up and not at its first
// call, which the profile shows to come anyway.
#include "plugin.h"

static bool is_in_system_library(tree callee) {
  return DECL_EXTERNAL(callee) && TREE_PUBLIC(callee) && !DECL_WEAK(callee) &&
         !targetm.binds_local_p(callee) &&
         (fndecl_built_in_p(callee) || DECL_IN_SYSTEM_HEADER(callee));
}

unsigned bypass_plt(function *fn) {
  if (!is_hot_function(fn) || OPTION_SET_P(flag_plt) || !flag_pic)
    return 0;
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    if (!block->count.ipa_p() || !maybe_hot_bb_p(fn, block))
      continue;
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      tree callee = is_gimple_call(gsi_stmt(at)) ? gimple_call_fndecl(gsi_stmt(at)) : NULL_TREE;
      if (!callee || !is_in_system_library(callee) || is_inexpensive_builtin(callee) ||
          lookup_attribute("noplt", DECL_ATTRIBUTES(callee)))
        continue;
      DECL_ATTRIBUTES(callee) =
          tree_cons(get_identifier("noplt"), NULL_TREE, DECL_ATTRIBUTES(callee));
      if (dump_enabled_p())
        dump_printf_loc(MSG_OPTIMIZED_LOCATIONS, gsi_stmt(at),
                        "sprof: calling %T without the PLT\n", callee);
    }
  }
  return 0;
}
