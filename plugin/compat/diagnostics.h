// GCC's diagnostics, which nearly every release has rearranged.
#ifndef SPROF_PLUGIN_COMPAT_DIAGNOSTICS_H
#define SPROF_PLUGIN_COMPAT_DIAGNOSTICS_H

#include "gcc.h"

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

#endif
