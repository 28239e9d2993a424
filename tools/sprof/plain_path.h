// Paths for compiler options. No quoting suits both `gcc $(sprof flags)`, which splits words and
// keeps quotes, and a makefile, which evaluates them; so a path must need none.
#ifndef SPROF_PLAIN_PATH_H
#define SPROF_PLAIN_PATH_H

#include <stdbool.h>

#include "support/error.h"

// An absolute name for `path` in which no character is special to a shell, make or GCC's specs: its
// own if possible, otherwise that of a symbolic link in the user's cache. Either leads to whatever
// bears the name later. The caller frees *ret.
struct sprof_error *plain_path(const char *path, char **ret);

// Such a name for the folder of this program, which also holds sprof.so and sprof.specs.
struct sprof_error *plain_plugin_folder(char **ret);

// Whether such a name may hold the byte.
bool is_plain_byte(unsigned char byte);

#endif
