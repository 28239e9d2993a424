// A set-user-ID program that starts while the recorder is attached is denied its privileges.
#ifndef SPROF_COLLECT_LIVE_PRIVILEGE_H
#define SPROF_COLLECT_LIVE_PRIVILEGE_H

#include <sys/types.h>
#include <sys/user.h>

// For a process that is stopped at the end of exec, and is about to be let go. If it lost
// privileges, its first act will be to repeat the exec.
void sprof_restore_privileges(pid_t pid, struct user_regs_struct registers);

#endif
