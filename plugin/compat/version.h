// How the loader learns which GCC a build of the plugin is for, without loading it.
#ifndef SPROF_PLUGIN_COMPAT_VERSION_H
#define SPROF_PLUGIN_COMPAT_VERSION_H

// Each build holds this text, followed by GCC's version and a NUL.
#define BUILT_FOR "sprof plugin, built for GCC "

// The end of each message about a build that does not fit. It takes the name of GCC's driver.
#define REMEDY_FORMAT                                                                              \
  "; in sprof's source folder, run 'make GCC=%s', and 'make install' if you use an installed "     \
  "sprof\n"
#define DRIVER_NAME (getenv("COLLECT_GCC") ? getenv("COLLECT_GCC") : "/path/to/gcc")

#ifdef __cplusplus
// Says why not.
bool fits_compiler(const struct plugin_gcc_version *running);
#endif

#endif
