// Whatever happens while a profile is written, the one that was there is not damaged, and no other
// file is left in its folder.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "export/export.h"
#include "random_profile.h"

#define FOLDER "profiles"
#define PATH FOLDER "/app.sprof"

enum { OLD = 1, NEW = 2, FUNCTIONS = 30, UNSUPPORTED = 77 };

struct mishap {
  bool (*arrange)(const struct mishap *); // false if this machine cannot
  uint32_t call, outcome;                 // for a seccomp filter
  const char *message;                    // NULL if the writer is killed
};

static bool filter_call(const struct mishap *mishap) {
  struct sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, mishap->call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, mishap->outcome), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  return !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
         !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                &(struct sock_fprog){sizeof code / sizeof *code, code});
}

// The write stops part of the way, with an error or a fatal signal.
static bool limit_size(const struct mishap *mishap) {
  signal(SIGXFSZ, mishap->message ? SIG_IGN : SIG_DFL);
  return !setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
}

// Without its capabilities, root too is bound by the folder's mode.
static bool protect_folder(const struct mishap *mishap) {
  (void)mishap;
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
  return !chmod(FOLDER, 0555) && !syscall(SYS_capset, &header, none);
}

static int write_in_child(const struct mishap *mishap) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = random_profile(NEW, FUNCTIONS);
  fflush(stdout);
  pid_t child = fork();
  if (!child) {
    prctl(PR_SET_DUMPABLE, 0);
    if (!mishap->arrange(mishap))
      _exit(UNSUPPORTED);
    struct sprof_error *error = sprof_profile_write(profile, SPROF_FORMAT_NATIVE, PATH);
    _exit(!(error && mishap->message && strstr(error->message, mishap->message)));
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child);
  return status;
}

static int files_in_folder(void) {
  DIR *folder = opendir(FOLDER);
  int count = -2; // . and ..
  while (folder && readdir(folder))
    count++;
  if (folder)
    closedir(folder);
  return count;
}

static void survive(struct mishap mishap) {
  SPROF_AUTO_PROFILE struct sprof_profile *old = random_profile(OLD, FUNCTIONS), *back = NULL;
  mkdir(FOLDER, 0755);
  CHECK_OK(sprof_profile_write(old, SPROF_FORMAT_NATIVE, PATH));
  int files = files_in_folder(), status = write_in_child(&mishap);
  chmod(FOLDER, 0755);
  if (WIFEXITED(status) && WEXITSTATUS(status) == UNSUPPORTED)
    printf("UNSUPPORTED: a mishap cannot be arranged here\n");
  else
    CHECK(mishap.message ? !status : WIFSIGNALED(status));
  while (wait(NULL) > 0) // for the cleaner
    ;
  CHECK(files_in_folder() == files);
  CHECK(CHECK_OK(sprof_profile_read(PATH, &back)) && same_profile(old, back));
}

// Some file systems report a full disk only when the data is flushed.
static void a_full_disk(void) {
  const uint32_t full = SECCOMP_RET_ERRNO | ENOSPC;
  survive((struct mishap){filter_call, SYS_write, full, "cannot write " PATH ": No space"});
  survive((struct mishap){filter_call, SYS_fdatasync, full, "No space"});
  survive((struct mishap){limit_size, .message = "File too large"});
}

static void an_unwritable_folder(void) {
  survive((struct mishap){protect_folder, .message = "Permission denied"});
}

static void a_kill(void) {
  survive((struct mishap){filter_call, SYS_write, SECCOMP_RET_KILL_PROCESS, NULL});
  survive((struct mishap){limit_size, .message = NULL});
  survive((struct mishap){filter_call, SYS_fdatasync, SECCOMP_RET_KILL_PROCESS, NULL});
#ifdef SYS_rename
  survive((struct mishap){filter_call, SYS_rename, SECCOMP_RET_KILL_PROCESS, NULL});
#endif
}

// As on NFS, where a draft must have a name from the start.
static bool lack_unnamed_files(const struct mishap *mishap) {
  struct sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_TMPFILE & ~O_DIRECTORY, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  return filter_call(mishap) && !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                                       &(struct sock_fprog){sizeof code / sizeof *code, code});
}

static void a_draft_with_a_name(void) {
  survive((struct mishap){lack_unnamed_files, SYS_fdatasync, SECCOMP_RET_ERRNO | EDQUOT, "quota"});
  survive((struct mishap){lack_unnamed_files, SYS_fdatasync, SECCOMP_RET_KILL_PROCESS, NULL});
}

int main(void) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  RUN(a_full_disk);
  RUN(an_unwritable_folder);
  RUN(a_kill);
  RUN(a_draft_with_a_name);
}
