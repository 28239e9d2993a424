// What a recorder could disturb, above all system calls. Each scenario fails if it can tell that it
// is recorded. It takes the CPU seconds to go on for, or runs until a file named "stop" exists.
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

enum { BLOCK = 1 << 20, PERIOD = 251 };

WORK(in_main)

static unsigned char pattern[BLOCK], received[BLOCK] __attribute__((aligned(16)));

static bool goes_on(char **arguments) {
  return *arguments ? cpu_seconds() < strtod(*arguments, NULL) : access("stop", F_OK) != 0;
}

// The kernel restarts neither of these calls by itself.
static void waits(char **arguments) {
  int poller = epoll_create1(0);
  sigset_t none;
  sigemptyset(&none);
  const struct timespec moment = {0, 1000};
  for (int i = 0; goes_on(arguments); i++) {
    churn(20000);
    REQUIRE(sigtimedwait(&none, NULL, &moment) < 0 && errno == EAGAIN);
    churn(20000);
    REQUIRE(epoll_wait(poller, &(struct epoll_event){0}, 1, i % 16 == 0) == 0);
  }
}

static void devices(char **arguments) {
  int zero = open("/dev/zero", O_RDONLY), random = open("/dev/urandom", O_RDONLY);
  while (goes_on(arguments)) {
    memset(received, 1, BLOCK);
    struct iovec halves[] = {{received, BLOCK / 2}, {received + BLOCK / 2, BLOCK / 2}};
    REQUIRE(readv(zero, halves, 2) == BLOCK && !memchr(received, 1, BLOCK));
    REQUIRE(read(random, received, BLOCK / 8) == BLOCK / 8);
    REQUIRE(getrandom(received, BLOCK / 8, 0) == BLOCK / 8);
  }
}

static ssize_t send_block(int fd, int way, int file) {
  struct iovec parts[] = {{pattern, 300000}, {pattern, 0}, {pattern + 300000, BLOCK - 300000}};
  switch (way) {
  case 0:
    return write(fd, pattern, BLOCK);
  case 1:
    return writev(fd, parts, 3);
  case 2:
    return send(fd, pattern, BLOCK, 0);
  case 3:
    return sendmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3}, 0);
  default:
    return sendfile(fd, file, &(off_t){0}, BLOCK);
  }
}

static ssize_t read_block(int fd) {
  ssize_t done = 0;
  for (ssize_t size; done < BLOCK && (size = read(fd, received + done, BLOCK - done));) {
    REQUIRE(size > 0);
    done += size;
  }
  return done;
}

static ssize_t receive_block(int fd) {
  static bool turn;
  struct iovec parts[] = {{received, 7}, {received + 7, BLOCK - 7}};
  turn = !turn;
  return turn ? recv(fd, received, BLOCK, MSG_WAITALL)
              : recvmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_WAITALL);
}

// Every byte must arrive once, and in order.
static void stream(char **arguments, const int ends[2], int ways, ssize_t (*receive)(int)) {
  for (int i = 0; i < BLOCK; i++)
    pattern[i] = i % PERIOD;
  int file = memfd_create("pattern", 0);
  REQUIRE(write(file, pattern, BLOCK) == BLOCK);
  pid_t reader = fork();
  if (!reader) {
    close(ends[1]);
    for (ssize_t size; (size = receive(ends[0]));)
      REQUIRE(size == BLOCK && !memcmp(received, pattern, BLOCK));
    _exit(0);
  }
  close(ends[0]);
  for (int i = 0; goes_on(arguments); i++) {
    REQUIRE(send_block(ends[1], i % ways, file) == BLOCK);
    churn(50000);
  }
  close(ends[1]);
  await_success(reader);
}

static void pipes(char **arguments) {
  int ends[2];
  REQUIRE(!pipe(ends));
  stream(arguments, ends, 2, read_block);
}

static void sockets(char **arguments) {
  int ends[2];
  REQUIRE(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  stream(arguments, ends, 5, receive_block);
}

// Here a short count is right, and the next message must not be joined to it.
static void messages(char **arguments) {
  int ends[2];
  REQUIRE(!socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
  while (goes_on(arguments)) {
    REQUIRE(send(ends[1], pattern, 20000, 0) == 20000 && send(ends[1], pattern, 1, 0) == 1);
    REQUIRE(recv(ends[0], received, BLOCK, MSG_WAITALL) == 20000);
    REQUIRE(read(ends[0], received, BLOCK) == 1);
    churn(5000);
  }
}

static volatile sig_atomic_t caught;

static void count_signal(int number, siginfo_t *signal, void *context) {
  (void)number, (void)context;
  caught += signal->si_value.sival_int == caught;
}

// None is lost or doubled, and a real one still interrupts.
static void signals(char **arguments) {
  struct sigaction action = {.sa_sigaction = count_signal, .sa_flags = SA_SIGINFO};
  REQUIRE(!sigaction(SIGRTMIN, &action, NULL) && !sigaction(SIGALRM, &action, NULL));
  for (int sent = 0; goes_on(arguments); churn(2000)) {
    REQUIRE(!sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_int = sent}));
    REQUIRE(caught == ++sent);
  }
  int poller = epoll_create1(0);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
  for (int i = 0; i < 100; i++)
    REQUIRE(epoll_wait(poller, &(struct epoll_event){0}, 1, -1) < 0 && errno == EINTR);
}

// As a debugger starts its program.
static void debugger(char **arguments) {
  while (goes_on(arguments)) {
    pid_t child = fork();
    if (!child) {
      churn(100000);
      _exit(ptrace(PTRACE_TRACEME, 0, 0, 0) != 0);
    }
    await_success(child);
    in_main(0.0002);
  }
}

static atomic_bool may_attach, has_finished;

static int attach_often(void *parent) {
  while (!may_attach)
    sched_yield();
  bool ok = true;
  time_t start = time(NULL);
  for (int i = 0; ok && i < 300 && time(NULL) == start; i++) {
    pid_t pid = *(pid_t *)parent;
    ok = !ptrace(PTRACE_ATTACH, pid, 0, 0) && waitpid(pid, NULL, __WALL) == pid &&
         !ptrace(PTRACE_DETACH, pid, 0, 0);
    usleep(300);
  }
  has_finished = true;
  return !ok;
}

// As LeakSanitizer stops its program.
static void sanitizer(char **arguments) {
  (void)arguments;
  pid_t self = getpid();
  pid_t child = clone(attach_often, received + BLOCK, CLONE_VM | CLONE_UNTRACED, &self);
  prctl(PR_SET_PTRACER, child);
  usleep(100000);
  for (may_attach = true; !has_finished;)
    continue;
  await_success(child);
}

// Starts a set-user-ID copy of itself. Long arguments keep exec busy before it grants privileges.
static void privileged(char **arguments) {
  static char filler[100000];
  memset(filler, 'x', sizeof filler - 1);
  while (goes_on(arguments)) {
    pid_t child = fork();
    if (!child) {
      execl("./privileged", "name", "is-privileged", filler, filler, filler, filler, filler, NULL);
      _exit(1);
    }
    await_success(child);
    in_main(0.0005);
  }
}

static void is_privileged(char **arguments) {
  REQUIRE(geteuid() != getuid() && arguments[4] && !arguments[5] && getenv("PATH"));
}

// Reads from the first end until the second is closed.
static pid_t start_sink(const int ends[2]) {
  pid_t sink = fork();
  if (!sink) {
    close(ends[1]);
    while (read(ends[0], received, BLOCK / 16) > 0)
      continue;
    _exit(0);
  }
  close(ends[0]);
  return sink;
}

// Each of these gives up halfway if a signal is pending.
static void copies(char **arguments) {
  int from = memfd_create("from", 0), to = memfd_create("to", 0), ends[2], batches[2];
  int random = open("/dev/urandom", O_RDONLY);
  REQUIRE(write(from, pattern, BLOCK) == BLOCK && !pipe(ends));
  pid_t sink = start_sink(ends);
  REQUIRE(!socketpair(AF_UNIX, SOCK_DGRAM, 0, batches));
  struct iovec whole = {pattern, BLOCK}, piece = {received, 2000};
  struct mmsghdr batch[8];
  for (int i = 0; i < 8; i++)
    batch[i] = (struct mmsghdr){.msg_hdr = {.msg_iov = &piece, .msg_iovlen = 1}};
  while (goes_on(arguments)) {
    REQUIRE(copy_file_range(from, &(off64_t){0}, to, &(off64_t){0}, BLOCK, 0) == BLOCK);
    churn(50000);
    REQUIRE(pread(random, received, BLOCK / 16, 0) == BLOCK / 16);
    churn(50000);
    REQUIRE(pwritev2(ends[1], &whole, 1, -1, 0) == BLOCK);
    churn(50000);
    REQUIRE(sendmmsg(batches[0], batch, 8, 0) == 8 && recvmmsg(batches[1], batch, 8, 0, NULL) == 8);
  }
  close(ends[1]);
  await_success(sink);
}

// These calls return less than was asked for, and to call again would block or hide an error.
static void short_counts(char **arguments) {
  int file = memfd_create("file", 0), ends[2], listener = socket(AF_INET, SOCK_STREAM, 0);
  REQUIRE(write(file, pattern, BLOCK) == BLOCK && !pipe(ends));
  struct sockaddr_in own = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  struct sockaddr *address = (struct sockaddr *)&own;
  socklen_t size = sizeof own;
  bool has_loopback = !bind(listener, address, size) && !listen(listener, 1) &&
                      !getsockname(listener, address, &size);
  alarm(200);
  while (goes_on(arguments)) {
    ssize_t moved = sendfile(ends[1], file, &(off_t){0}, BLOCK);
    REQUIRE(moved > 0 && moved < BLOCK && read(ends[0], received, BLOCK) == moved);
    churn(20000);
    if (!has_loopback)
      continue;
    int client = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(!connect(client, address, size));
    int server = accept(listener, NULL, NULL);
    const struct linger by_reset = {.l_onoff = 1};
    REQUIRE(send(server, pattern, 9000, 0) == 9000);
    REQUIRE(!setsockopt(server, SOL_SOCKET, SO_LINGER, &by_reset, sizeof by_reset));
    close(server);
    while ((moved = recv(client, received, BLOCK, MSG_WAITALL)) > 0)
      continue;
    REQUIRE(moved < 0 && errno == ECONNRESET);
    close(client);
  }
}

// It is killed if it makes a call that is not its own, as to restart or to complete another.
static void sandbox(char **arguments) {
  int ends[2];
  REQUIRE(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  pid_t sink = start_sink(ends);
  const unsigned foreign[] = {SYS_restart_syscall, SYS_write, SYS_sendto};
  REQUIRE(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  for (int i = 0; i < 3; i++) {
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, foreign[i], 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    REQUIRE(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}));
  }
  struct iovec whole = {pattern, BLOCK};
  while (goes_on(arguments)) {
    REQUIRE(writev(ends[1], &whole, 1) == BLOCK);
    REQUIRE(sendmsg(ends[1], &(struct msghdr){.msg_iov = &whole, .msg_iovlen = 1}, 0) == BLOCK);
    for (int i = 0; i < 10; i++) {
      churn(20000);
      REQUIRE(!ppoll(NULL, 0, &(struct timespec){0}, NULL));
      REQUIRE(!nanosleep(&(struct timespec){0, 1}, NULL));
    }
  }
  close(ends[1]);
  await_success(sink);
}

static void *wait_for_ever(void *unused) {
  REQUIRE(epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, -1) > 0);
  return unused;
}

// Children end while their parent computes, and the signal for that, which nobody handles, must not
// wake its other thread.
static void unheard_children(char **arguments) {
  pthread_t waiter;
  REQUIRE(!pthread_create(&waiter, NULL, wait_for_ever, NULL));
  for (unsigned i = 0; goes_on(arguments); i++) {
    pid_t child = fork();
    if (!child) {
      usleep(i * 97 % 1000);
      _exit(0);
    }
    in_main(0.0015);
    await_success(child);
  }
}

enum { PAGE = 4096, LAZY_PAGES = 256 };
static int fault_fd;

static void *serve_faults(void *unused) {
  for (struct uffd_msg fault; read(fault_fd, &fault, sizeof fault) == sizeof fault;) {
    REQUIRE((pid_t)fault.arg.pagefault.feat.ptid == getpid());
    churn(20000);
    struct uffdio_zeropage page = {.range = {fault.arg.pagefault.address & -PAGE, PAGE}};
    ioctl(fault_fd, UFFDIO_ZEROPAGE, &page);
  }
  return unused;
}

// One thread serves the page faults of the other, and must hear of nobody else's.
static void lazy_pages(char **arguments) {
  fault_fd = (int)syscall(SYS_userfaultfd, O_CLOEXEC);
  size_t size = (size_t)LAZY_PAGES * PAGE;
  volatile char *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  struct uffdio_api api = {.api = UFFD_API, .features = UFFD_FEATURE_THREAD_ID};
  struct uffdio_register range = {.range = {(uintptr_t)area, size},
                                  .mode = UFFDIO_REGISTER_MODE_MISSING};
  REQUIRE(!ioctl(fault_fd, UFFDIO_API, &api) && !ioctl(fault_fd, UFFDIO_REGISTER, &range));
  pthread_t server;
  REQUIRE(!pthread_create(&server, NULL, serve_faults, NULL));
  alarm(200);
  for (; goes_on(arguments); madvise((void *)area, size, MADV_DONTNEED))
    for (size_t i = 0; i < size; i += PAGE, churn(5000))
      REQUIRE(!area[i]);
}

// A thread that only computes sleeps only if it is stopped.
static void never_stopped(char **arguments) {
  struct rusage before, after;
  in_main(0.01); // which may have to wait for its code to be read
  goes_on(arguments);
  getrusage(RUSAGE_THREAD, &before);
  while (goes_on(arguments))
    in_main(0.01);
  getrusage(RUSAGE_THREAD, &after);
  REQUIRE(after.ru_nvcsw - before.ru_nvcsw < 5);
}

// Says when it is ready, and then how often SIGTERM came, once SIGUSR1 has.
static void count_requests(char **arguments) {
  (void)arguments;
  sigset_t both;
  sigemptyset(&both);
  sigaddset(&both, SIGTERM);
  sigaddset(&both, SIGUSR1);
  sigprocmask(SIG_BLOCK, &both, NULL);
  in_main(0.2);
  close(creat("ready", 0600));
  int count = 0;
  for (; sigwaitinfo(&both, NULL) == SIGTERM; count++)
    close(creat("heard", 0600));
  // One that was passed on together with the last may come after it.
  count += sigtimedwait(&both, NULL, &(struct timespec){0, 100000000}) == SIGTERM;
  printf("%d\n", count);
}

// One write that stays blocked, part done, until a file named "drain" exists.
static void blocked(char **arguments) {
  int ends[2];
  REQUIRE(!pipe(ends));
  pid_t reader = fork();
  if (!reader) {
    close(ends[1]);
    while (access("block", F_OK))
      REQUIRE(read(ends[0], received, 4096) > 0);
    close(creat("blocked", 0600));
    while (access("drain", F_OK))
      usleep(10000);
    while (read(ends[0], received, BLOCK) > 0)
      continue;
    _exit(0);
  }
  size_t size = 64 * BLOCK;
  void *zeros = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);
  while (goes_on(arguments))
    REQUIRE(write(ends[1], zeros, size) == (ssize_t)size);
  close(ends[1]);
  await_success(reader);
}

int main(int argc, char **argv) {
  (void)argc;
  static const struct scenario scenarios[] = {{"waits", waits},
                                              {"devices", devices},
                                              {"pipes", pipes},
                                              {"sockets", sockets},
                                              {"messages", messages},
                                              {"signals", signals},
                                              {"debugger", debugger},
                                              {"sanitizer", sanitizer},
                                              {"privileged", privileged},
                                              {"is-privileged", is_privileged},
                                              {"copies", copies},
                                              {"short-counts", short_counts},
                                              {"sandbox", sandbox},
                                              {"unheard-children", unheard_children},
                                              {"lazy-pages", lazy_pages},
                                              {"never-stopped", never_stopped},
                                              {"count-requests", count_requests},
                                              {"blocked", blocked},
                                              {0}};
  return run_scenario(scenarios, argv);
}
