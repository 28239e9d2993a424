// GCC's headers in the order that they need, sprof's library, and every difference between
// GCC's releases.
#ifndef SPROF_PLUGIN_GCC_H
#define SPROF_PLUGIN_GCC_H

// clang-format off
#include <cmath>
#include <utility>
#include <gcc-plugin.h>
#include <bversion.h>
#include <backend.h>
#include <target.h>
#include <rtl.h>
#include <tree.h>
#include <gimple.h>
#include <cfghooks.h>
#include <tree-pass.h>
#include <memmodel.h>
#include <ssa.h>
#include <emit-rtl.h>
#include <cgraph.h>
#include <coverage.h>
#include <diagnostic.h>
#include <alloc-pool.h>
#include <attribs.h>
#include <builtins.h>
#include <calls.h>
#include <cfganal.h>
#include <cfgloop.h>
#include <cfgrtl.h>
#include <context.h>
#include <fibonacci_heap.h>
#include <file-prefix-map.h>
#include <fold-const.h>
#include <gimple-iterator.h>
#include <gimple-fold.h>
#include <gimple-predict.h>
#include <gimple-walk.h>
#include <graphds.h>
#include <langhooks.h>
#include <opts.h>
#include <output.h>
#include <profile.h>
#include <regs.h>
#include <function-abi.h>
#include <sreal.h>
#include <symbol-summary.h>
#include <toplev.h>
#include <tree-cfg.h>
#include <tree-cfgcleanup.h>
#include <tree-inline.h>
#include <tree-into-ssa.h>
#include <tree-pretty-print.h>
#include <tree-ssa-loop-niter.h>
#include <tree-ssa-propagate.h>
#include <tree-vrp.h>
#include <value-prof.h>
#if BUILDING_GCC_MAJOR >= 14
#include <ipa-cp.h>
#include <ipa-strub.h>
#endif
#include <ipa-prop.h>
#include <ipa-fnsummary.h>
#include <ipa-inline.h>
#include <ipa-utils.h>
// clang-format on

extern "C" {
#include "apply/annotate.h"
#include "blockmap/blockmap.h"
#include "support/file.h"
#include "support/table.h"
}

#ifdef TARGET_X32
#define TARGET_IS_X86_64 TARGET_64BIT
#else
#define TARGET_IS_X86_64 false
#endif

// A vector's push for C++, whose older standards lack designated initializers.
template <class Vector, class Item> inline void push(Vector *vector, const Item &item) {
  sprof_push(vector, item);
}

inline gimple *last_statement(basic_block block) {
  return gsi_stmt(gsi_last_nondebug_bb(block));
}

inline bool scrubbing_agrees([[maybe_unused]] cgraph_node *caller,
                             [[maybe_unused]] cgraph_node *callee) {
#if BUILDING_GCC_MAJOR >= 14
  return strub_inlinable_to_p(callee, caller);
#else
  return true;
#endif
}

// A warning that -Werror does not promote.
inline void warn_but_never_fail(location_t location, const char *message) {
#if BUILDING_GCC_MAJOR >= 14
  bool promoted = global_dc->warning_as_error_requested_p();
  global_dc->set_warning_as_error_requested(false);
  warning_at(location, 0, "sprof: %s", message);
  global_dc->set_warning_as_error_requested(promoted);
#else
  bool promoted = global_dc->warning_as_error_requested;
  global_dc->warning_as_error_requested = false;
  warning_at(location, 0, "sprof: %s", message);
  global_dc->warning_as_error_requested = promoted;
#endif
}

// GCC calls this hook on each diagnostic just before it asks whether its option is on.
#if BUILDING_GCC_MAJOR >= 16
using diagnostic_context = diagnostics::context;
using diagnostic_info = diagnostics::diagnostic_info;
using hook_context = const diagnostic_context &;
#else
using hook_context = diagnostic_context *;
#endif
using locations_hook = void (*)(hook_context, diagnostic_info *);

#if BUILDING_GCC_MAJOR >= 14
// The hook has a setter but no getter. An explicit instantiation may name a private member.
locations_hook &locations_hook_of(diagnostic_context *context);
template <locations_hook diagnostic_context::*hook> struct hook_access {
  friend locations_hook &locations_hook_of(diagnostic_context *context) {
    return context->*hook;
  }
};
template struct hook_access<&diagnostic_context::m_set_locations_cb>;
#else
inline locations_hook &locations_hook_of(diagnostic_context *context) {
  return context->set_locations_cb;
}
#endif

inline int &option_of(diagnostic_info *diagnostic) {
#if BUILDING_GCC_MAJOR >= 16
  return diagnostic->m_option_id.m_idx;
#elif BUILDING_GCC_MAJOR == 15
  return diagnostic->option_id.m_idx;
#else
  return diagnostic->option_index;
#endif
}

// One without is only a pass asking whether a warning would be given.
inline bool has_message(const diagnostic_info *diagnostic) {
#if BUILDING_GCC_MAJOR >= 16
  return diagnostic->m_message.m_format_spec;
#elif BUILDING_GCC_MAJOR >= 14
  return diagnostic->message.m_format_spec;
#else
  return diagnostic->message.format_spec;
#endif
}

inline void set_profile_summary(gcov_type max_count) {
  profile_info = XCNEW(gcov_summary);
  profile_info->runs = 1;
  profile_info->sum_max = max_count;
#if BUILDING_GCC_MAJOR >= 16
  profile_info->cutoff = 1;
#endif
}

#endif
