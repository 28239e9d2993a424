// Which kind of sample the system allows, and what to change if it is not the best.
#ifndef SPROF_COLLECT_LIVE_METHOD_H
#define SPROF_COLLECT_LIVE_METHOD_H

#include <sys/types.h>

#include "profile/profile.h"
#include "support/error.h"

// Sets *ret to SPROF_SOURCE_BURSTS or else, with a notice, to SPROF_SOURCE_TIME.
struct sprof_error *sprof_choose_method(pid_t pid, void (*notice)(const char *message),
                                        enum sprof_source *ret);

#endif
