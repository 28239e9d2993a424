// The plugin takes the place of GCC's own -fauto-profile.
#include "load.h"

// The options that the command line gives, or would give without -fauto-profile.
static gcc_options *derive_options(bool auto_profile) {
  auto_vec<cl_decoded_option> common;
  for (unsigned i = 0; i < save_decoded_options_count; i++) {
    size_t index = save_decoded_options[i].opt_index;
    // Handlers of other options act on more than the structure that they are given.
    bool wanted = index == OPT_fauto_profile || index == OPT_fauto_profile_
                      ? auto_profile
                      : index < N_OPTS && (cl_options[index].flags & CL_COMMON) &&
                            (cl_options[index].flags & CL_OPTIMIZATION) &&
                            !(cl_options[index].flags & CL_LANG_ALL);
    if (!i || wanted)
      common.safe_push(save_decoded_options[i]);
  }
  SPROF_AUTO gcc_options *set = SPROF_NEW(gcc_options, 1);
  gcc_options *options = SPROF_NEW(gcc_options, 1);
  init_options_struct(options, set);
  decode_options(options, set, common.address(), common.length(), UNKNOWN_LOCATION, global_dc,
                 nullptr);
  return options;
}

void take_over_auto_profile() {
  if (!flag_auto_profile)
    return;
  if (!settings.profile)
    settings.profile = auto_profile_file ? auto_profile_file : "fbdata.afdo";
  SPROF_AUTO gcc_options *with = derive_options(true);
  SPROF_AUTO gcc_options *without = derive_options(false);
  // Undo what the option implied, unless another has overruled that.
  for (int i = 0; i < N_OPTS; i++) {
    cl_option_state now, implied, plain;
    if (cl_options[i].var_type != CLVC_STRING && get_option_state(&global_options, i, &now) &&
        get_option_state(with, i, &implied) && get_option_state(without, i, &plain) &&
        now.data == option_flag_var(i, &global_options) &&
        !memcmp(now.data, implied.data, now.size))
      memcpy(option_flag_var(i, &global_options), plain.data, now.size);
  }
}
