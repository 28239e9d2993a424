// Hot calls go straight through the global offset table, and so save the jump in the procedure
// linkage table. Such a function is then bound at start-up and not at its first call. So it must be
// one that is always there: the C or C++ library's, or one that the calling library defines.
#include "steps.h"

#include <libiberty/demangle.h>

// A shared library need not have been linked with the mathematical library, which may come later.
static bool is_mathematical(tree callee) {
  tree type = TREE_TYPE(callee), parameters = TYPE_ARG_TYPES(type);
  return FLOAT_TYPE_P(TREE_TYPE(type)) || (parameters && FLOAT_TYPE_P(TREE_VALUE(parameters))) ||
         startswith(linkage_name(callee), "fe");
}

// Nor with the C++ library. But if it handles exceptions, it needs that at start-up in any case.
static bool has_cxx_library() {
  static const bool has_personality = [] {
    cgraph_node *node;
    FOR_EACH_DEFINED_FUNCTION (node)
      if (tree routine = DECL_FUNCTION_PERSONALITY(node->decl);
          routine && startswith(linkage_name(routine), "__gxx_"))
        return true;
    return false;
  }();
  return !flag_shlib || has_personality;
}

// Any library may hold instances of the standard's templates, and say so by `extern template`. The
// C++ library's own are the strings and streams of plain characters.
static bool may_be_foreign_instance(tree callee) {
  SPROF_AUTO char *name = cplus_demangle_v3(linkage_name(callee), DMGL_VERBOSE);
  const char *arguments = name ? strchr(name, '<') : "";
  return arguments && !startswith(arguments, "<char, std::char_traits<char> >") &&
         !startswith(arguments, "<char, std::char_traits<char>, std::allocator<char> >");
}

static bool is_in_cxx_library(tree callee) {
  if (DECL_IS_REPLACEABLE_OPERATOR(callee))
    return true;
  const char *file = DECL_IN_SYSTEM_HEADER(callee) ? DECL_SOURCE_FILE(callee) : nullptr;
  if (file && strstr(file, "/c++/"))
    for (const char *prefix : {"_ZS", "_ZNS", "_ZNKS"})
      if (startswith(linkage_name(callee), prefix))
        return !may_be_foreign_instance(callee);
  return false;
}

static bool is_c_library_header(const char *file) {
  for (const char *name :
       {"/bits/mathcalls.h", "/include/ctype.h", "/include/errno.h", "/include/inttypes.h",
        "/include/locale.h", "/include/malloc.h", "/include/pthread.h", "/include/stdio.h",
        "/include/stdlib.h", "/include/string.h", "/include/strings.h", "/include/time.h",
        "/include/unistd.h", "/include/wchar.h", "/include/wctype.h"})
    if (const char *found = strstr(file, name); found && !strcmp(found, name))
      return true;
  return false;
}

// glibc declares its functions `leaf`. A program has been linked with their library, and the
// dynamic linker checks their versions at start-up in any case. Another library may have no
// versions, and lack a function in an older release.
static bool is_programs_call_to_glibc(tree callee) {
  return !flag_shlib && DECL_IN_SYSTEM_HEADER(callee) &&
         (flags_from_decl_or_type(callee) & ECF_LEAF) && !fndecl_built_in_p(callee) &&
         is_c_library_header(DECL_SOURCE_FILE(callee));
}

static bool is_always_there(tree callee) {
  if ((is_in_cxx_library(callee) && has_cxx_library()) || is_programs_call_to_glibc(callee))
    return true;
  // GCC lists the functions of its other run-time libraries after those of the C library.
  return fndecl_built_in_p(callee, BUILT_IN_NORMAL) &&
         DECL_FUNCTION_CODE(callee) < BUILT_IN_SYNC_FETCH_AND_ADD_N &&
         !(flag_shlib && is_mathematical(callee));
}

static bool is_librarys_own(tree callee) {
  const cgraph_node *node = cgraph_node::get(callee);
  return flag_shlib && node && !node->ifunc_resolver && !node->weakref &&
         (node->in_other_partition || (node->definition && !DECL_EXTERNAL(callee)));
}

static bool may_bind_early(tree callee) {
  if (!TREE_PUBLIC(callee) || targetm.binds_local_p(callee))
    return false;
  return is_librarys_own(callee) ||
         (DECL_EXTERNAL(callee) && !DECL_WEAK(callee) && is_always_there(callee));
}

bool may_bypass_plt(function *fn) {
  return (is_hot_function(fn) || (settings.guess && optimize >= 2)) && flag_pic &&
         !OPTION_SET_P(flag_plt);
}

unsigned bypass_plt(function *fn) {
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    if (!(block->count.ipa_p() || settings.guess) || !maybe_hot_bb_p(fn, block))
      continue;
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      tree callee = is_gimple_call(gsi_stmt(at)) ? gimple_call_fndecl(gsi_stmt(at)) : NULL_TREE;
      if (!callee || !may_bind_early(callee) || is_inexpensive_builtin(callee) ||
          lookup_attribute("noplt", DECL_ATTRIBUTES(callee)))
        continue;
      add_attribute(callee, "noplt");
      if (dump_enabled_p())
        dump_printf_loc(MSG_OPTIMIZED_LOCATIONS, gsi_stmt(at),
                        "sprof: calling %T without the PLT\n", callee);
    }
  }
  return 0;
}
