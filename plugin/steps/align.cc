// x86-64 processors fetch and cache decoded instructions in aligned pieces of 32 bytes or more,
// while GCC, not knowing what is hot, aligns everything to 16.
#include "steps.h"

static unsigned fetch_size() {
  return 1U << (int)log2_fetch_size;
}

bool may_align_loops(function *fn) {
  return TARGET_IS_X86_64 && has_feedback_options(fn->decl) && may_grow(fn->decl) &&
         flag_align_loops && !OPTION_SET_P(str_align_loops);
}

// GCC applies this to hot loops only.
unsigned align_loops_of(function *fn) {
  SPROF_AUTO char *size = sprof_asprintf("%u", fetch_size());
  opts_for_fn(fn->decl)->x_str_align_loops = ggc_strdup(size);
  return 0;
}

bool may_align_entry(function *fn) {
  tree decl = fn->decl;
  return TARGET_IS_X86_64 && is_hot_and_may_grow(fn) && flag_align_functions &&
         !OPTION_SET_P(str_align_functions) && !DECL_USER_ALIGN(decl) && !DECL_SECTION_NAME(decl) &&
         DECL_ALIGN_UNIT(decl) < fetch_size();
}

unsigned align_entry(function *fn) {
  SET_DECL_ALIGN(fn->decl, fetch_size() * BITS_PER_UNIT);
  if (dump_enabled_p())
    dump_printf_loc(MSG_NOTE, dump_user_location_t::from_function_decl(fn->decl),
                    "sprof: aligning %s and its hot loops to %u bytes\n", function_name(fn),
                    fetch_size());
  return 0;
}
