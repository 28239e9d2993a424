// Whether the running GCC is the one whose headers the plugin was built with. Until that is known,
// none of its functions or structures can be trusted.
#include "gcc.h"

#include <plugin-version.h>

#include "version.h"

#define TEXT(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

static const char built_for[] = BUILT_FOR VERSION_TEXT(
    GCCPLUGIN_VERSION_MAJOR, GCCPLUGIN_VERSION_MINOR, GCCPLUGIN_VERSION_PATCHLEVEL);

// GCC's own check also compares the arguments of configure, which differ from the headers' in a
// relocated compiler such as conda-forge's. Distributions' patches show in the number of options.
bool fits_compiler(const plugin_gcc_version *running) {
  if (!strcmp(running->basever, gcc_version.basever) &&
      !strcmp(running->datestamp, gcc_version.datestamp) && cl_options_count == N_OPTS)
    return true;
  fprintf(stderr, "sprof: the %s of %s, does not fit this build of GCC %s of %s" REMEDY_FORMAT,
          built_for, gcc_version.datestamp, running->basever, running->datestamp, DRIVER_NAME);
  return false;
}
