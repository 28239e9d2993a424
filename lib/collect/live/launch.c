#include "launch.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

void sprof_signal_state_restore(const struct sprof_signal_state *state) {
  sigaction(SIGCHLD, &state->on_child, NULL);
  sigprocmask(SIG_SETMASK, &state->blocked, NULL);
}

_Noreturn static void run_child(int socket, char *const *command,
                                const struct sprof_signal_state *signals) {
  if (read(socket, &(char){0}, 1) == 1) {
    sprof_signal_state_restore(signals);
    execvp(command[0], command);
    send(socket, &errno, sizeof errno, MSG_NOSIGNAL);
  }
  _exit(1);
}

struct sprof_error *sprof_launch_prepare(struct sprof_launch *launch, char *const *command,
                                         const struct sprof_signal_state *signals) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
    return sprof_error_system("cannot run %s", command[0]);
  *launch = (struct sprof_launch){command[0], fork(), ends[0]};
  if (!launch->pid) {
    close(ends[0]);
    run_child(ends[1], command, signals);
  }
  struct sprof_error *error =
      launch->pid < 0 ? sprof_error_system("cannot run %s", command[0]) : NULL;
  close(ends[1]);
  if (error)
    close(ends[0]);
  return error;
}

void sprof_launch_cancel(const struct sprof_launch *launch) {
  close(launch->socket);
  waitpid(launch->pid, NULL, 0);
}

struct sprof_error *sprof_launch_start(const struct sprof_launch *launch) {
  int cause;
  send(launch->socket, "", 1, MSG_NOSIGNAL);
  if (read(launch->socket, &cause, sizeof cause) != sizeof cause) {
    close(launch->socket);
    return NULL;
  }
  sprof_launch_cancel(launch);
  errno = cause;
  return sprof_error_system("cannot run %s", launch->name);
}
