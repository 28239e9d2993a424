// The plugin's arguments.
#ifndef SPROF_PLUGIN_ARGUMENTS_H
#define SPROF_PLUGIN_ARGUMENTS_H

#include "compat/gcc.h"

struct plugin_settings {
  const char *name; // the plugin's, as GCC knows it
  const char *file; // what GCC gave to dlopen
  const char *profile, *remap;
  const char *checksum;              // of those and the plugin, when the flags were made
  const char *disabled, *parameters; // lists, with commas
  bool guess, dump, small_code, quiet_hints, list_warnings, list_examples;
};

extern plugin_settings settings;
extern const char arguments_help[];

// Reports and destroys the error. True if there was none.
bool succeeded(sprof_error *failure);

// Each is false after an error.
bool read_argument(const plugin_argument &argument);
bool set_parameters();
bool profile_options_agree();

// link.cc

void carry_arguments(const plugin_name_args *plugin);

// At link time, makes `settings` the link's own with the arguments that `fn` was compiled with, or
// for NULL with those of all functions.
void adopt_arguments(function *fn);

// build.cc

void fit_into_build();

#endif
