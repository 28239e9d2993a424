// Hot calls into the C and C++ libraries go straight through the global offset table, and so save
// the jump in the procedure linkage table. Such a function is then bound at start-up and not at its
// first call. So it must be one that is always there, which no other library's is.
#include "steps.h"

// A shared library need not have been linked with the mathematical library, which may come later.
static bool is_mathematical(tree callee) {
  tree type = TREE_TYPE(callee), parameters = TYPE_ARG_TYPES(type);
  return FLOAT_TYPE_P(TREE_TYPE(type)) || (parameters && FLOAT_TYPE_P(TREE_VALUE(parameters))) ||
         startswith(linkage_name(callee), "fe");
}

static bool is_in_namespace_std(tree callee) {
  for (const char *prefix : {"_ZS", "_ZNS", "_ZNKS"})
    if (startswith(linkage_name(callee), prefix))
      return DECL_IN_SYSTEM_HEADER(callee);
  return false;
}

// glibc declares its functions `leaf`. A program has been linked with their library, and the
// dynamic linker checks their versions at start-up in any case.
static bool is_programs_call_to_glibc(tree callee) {
  return !flag_shlib && DECL_IN_SYSTEM_HEADER(callee) &&
         (flags_from_decl_or_type(callee) & ECF_LEAF) && !fndecl_built_in_p(callee);
}

static bool is_always_there(tree callee) {
  if (DECL_IS_REPLACEABLE_OPERATOR(callee) || is_in_namespace_std(callee) ||
      is_programs_call_to_glibc(callee))
    return true;
  // GCC lists the functions of its other run-time libraries after those of the C library.
  return fndecl_built_in_p(callee, BUILT_IN_NORMAL) &&
         DECL_FUNCTION_CODE(callee) < BUILT_IN_SYNC_FETCH_AND_ADD_N &&
         !(flag_shlib && is_mathematical(callee));
}

static bool may_bind_early(tree callee) {
  return DECL_EXTERNAL(callee) && TREE_PUBLIC(callee) && !DECL_WEAK(callee) &&
         !targetm.binds_local_p(callee) && is_always_there(callee);
}

bool may_bypass_plt(function *fn) {
  return is_hot_function(fn) && flag_pic && !OPTION_SET_P(flag_plt);
}

unsigned bypass_plt(function *fn) {
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    if (!block->count.ipa_p() || !maybe_hot_bb_p(fn, block))
      continue;
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      tree callee = is_gimple_call(gsi_stmt(at)) ? gimple_call_fndecl(gsi_stmt(at)) : NULL_TREE;
      if (!callee || !may_bind_early(callee) || is_inexpensive_builtin(callee) ||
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
