// A name for a file or folder that is removed however this process ends. A child process, named
// `cleaner`, waits for that end, since nothing else can act on SIGKILL.
#ifndef SPROF_SUPPORT_TEMPORARY_H
#define SPROF_SUPPORT_TEMPORARY_H

#include <sys/types.h>

struct sprof_temporary {
  char *path;
  pid_t cleaner; // -1 if none could be started
  int socket;
};

// Picks `prefix` and a random ending as the path. The caller creates the file or folder.
void sprof_temporary_init(struct sprof_temporary *temporary, const char *prefix);

// Should this process be killed, the path stays until `user` has ended too.
void sprof_temporary_share(const struct sprof_temporary *temporary, pid_t user);

// Removes whatever has the path. Accepts all zeros, and keeps errno.
void sprof_temporary_deinit(struct sprof_temporary *temporary);

#endif
