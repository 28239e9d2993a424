// x86-64 processors fetch and cache decoded instructions in aligned pieces of 32 bytes or more,
// while GCC, not knowing what is hot, aligns everything to 16.
#include "plugin.h"

static const unsigned fetch_size = 32;

static bool may_align(const cl_optimization *options) {
  return TARGET_IS_X86_64 && step_is_enabled("align") && options->x_optimize >= 2 &&
         !options->x_optimize_size && !settings.small_code;
}

// GCC applies this to hot loops only.
void align_hot_loops(cl_optimization *options) {
  if (may_align(options) && flag_align_loops && !OPTION_SET_P(str_align_loops))
    options->x_str_align_loops = ggc_strdup("32");
}

unsigned align_hot_code(function *fn) {
  tree decl = fn->decl;
  if (!is_hot_function(fn) || !may_align(opts_for_fn(decl)) || !may_grow(decl) ||
      !flag_align_functions || OPTION_SET_P(str_align_functions) || DECL_USER_ALIGN(decl) ||
      DECL_SECTION_NAME(decl) || DECL_ALIGN_UNIT(decl) >= fetch_size)
    return 0;
  SET_DECL_ALIGN(decl, fetch_size * BITS_PER_UNIT);
  if (dump_enabled_p())
    dump_printf_loc(MSG_NOTE, dump_user_location_t::from_function_decl(decl),
                    "sprof: aligning %s and its hot loops to %u bytes\n", function_name(fn),
                    fetch_size);
  return 0;
}
