#include "temporary.h"

#include <errno.h>
#include <ftw.h>
#include <libiberty/libiberty.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memory.h"

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status, (void)type, (void)place;
  return remove(path);
}

// A process that outlives its command may add a file meanwhile.
static void remove_all(const char *path) {
  while (nftw(path, remove_entry, 1, FTW_DEPTH | FTW_PHYS) && errno == ENOTEMPTY)
    ;
}

_Noreturn static void clean_up_after(int socket, const char *path) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  prctl(PR_SET_NAME, "cleaner"); // out of the way of `killall -9 sprof`
  dup2(socket, STDIN_FILENO);
  closefrom(STDOUT_FILENO);
  struct pollfd user = {.fd = -1, .events = POLLIN};
  for (pid_t pid; read(STDIN_FILENO, &pid, sizeof pid) == sizeof pid;)
    user.fd = (int)syscall(SYS_pidfd_open, pid, 0);
  if (user.fd >= 0)
    poll(&user, 1, -1);
  remove_all(path);
  _exit(0);
}

void sprof_temporary_init(struct sprof_temporary *temporary, const char *prefix) {
  unsigned long long ending = (unsigned)getpid();
  (void)!getrandom(&ending, sizeof ending, 0);
  *temporary = (struct sprof_temporary){sprof_asprintf("%s%016llx", prefix, ending), -1, -1};
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
    return;
  temporary->socket = ends[0];
  temporary->cleaner = fork();
  if (!temporary->cleaner)
    clean_up_after(ends[1], temporary->path);
  close(ends[1]);
  if (temporary->cleaner > 0)
    setpgid(temporary->cleaner, 0); // out of reach of a kill that is meant for the whole job
}

void sprof_temporary_share(const struct sprof_temporary *temporary, pid_t user) {
  send(temporary->socket, &user, sizeof user, MSG_NOSIGNAL);
}

void sprof_temporary_deinit(struct sprof_temporary *temporary) {
  if (!temporary->path)
    return;
  int cause = errno;
  remove_all(temporary->path);
  if (temporary->cleaner > 0 && !kill(temporary->cleaner, SIGKILL))
    TEMP_FAILURE_RETRY(waitpid(temporary->cleaner, NULL, 0));
  if (temporary->socket >= 0)
    close(temporary->socket);
  free(temporary->path);
  errno = cause;
}
