// Programs of many shapes: threads, children, and code that comes and goes.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

#define SOME 0.15 // seconds

WORK(in_main)
WORK(in_thread)
WORK(in_child)

static void plain(char **arguments) {
  in_main(*arguments ? strtod(*arguments, NULL) : SOME);
}

enum { THREADS = 500 };
static pthread_barrier_t barrier;

static void *crowd_member(void *seconds) {
  pthread_barrier_wait(&barrier);
  in_thread(*(double *)seconds);
  pthread_barrier_wait(&barrier);
  return NULL;
}

// A few of them have work to do, and the others must not hide these.
static void threads(char **arguments) {
  (void)arguments;
  pthread_t crowd[THREADS];
  double busy = SOME / 2, idle = 0;
  pthread_barrier_init(&barrier, NULL, THREADS + 1);
  for (int i = 0; i < THREADS; i++)
    REQUIRE(!pthread_create(&crowd[i], NULL, crowd_member, i % 100 == 99 ? &busy : &idle));
  pthread_barrier_wait(&barrier);
  in_main(3 * SOME);
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < THREADS; i++)
    pthread_join(crowd[i], NULL);
}

static void *survive(void *unused) {
  in_thread(2 * SOME);
  return unused;
}

static void leaderless(char **arguments) {
  (void)arguments;
  pthread_t thread;
  REQUIRE(!pthread_create(&thread, NULL, survive, NULL));
  pthread_exit(NULL);
}

// The children together work as long as their parent does.
static void children(char **arguments) {
  long count = strtol(arguments[0], NULL, 10);
  double each = 0.0004;
  for (long i = 0; i < count; i++) {
    pid_t child = fork();
    if (!child) {
      in_child(each);
      _exit(0);
    }
    await_success(child);
    in_main(each);
  }
}

static void orphan(char **arguments) {
  (void)arguments;
  int ends[2];
  REQUIRE(!pipe(ends));
  pid_t child = fork();
  if (!child) {
    if (!fork() && setsid() > 0)
      in_child(2 * SOME);
    _exit(0);
  }
  await_success(child);
  close(ends[1]);
  REQUIRE(read(ends[0], &(char){0}, 1) == 0);
}

static void with_vfork(char **arguments) {
  pid_t child = vfork();
  if (!child) {
    in_child(SOME); // NOLINT(clang-analyzer-unix.Vfork): it is to be sampled in this state
    execv(arguments[0], arguments);
    _exit(1);
  }
  await_success(child);
  in_main(SOME);
}

static void with_exec(char **arguments) {
  in_main(SOME);
  REQUIRE(!execv(arguments[0], arguments));
}

static void *work_for_ever(void *unused) {
  in_thread(1e9);
  return unused;
}

static void *exec_soon(void *arguments) {
  in_thread(0.002);
  REQUIRE(!execv("/proc/self/exe", arguments));
  return NULL;
}

// Again and again, one of several busy threads calls exec.
static void thread_exec(char **arguments) {
  long left = strtol(arguments[0], NULL, 10);
  if (!left)
    return;
  char count[32];
  snprintf(count, sizeof count, "%ld", left - 1);
  pthread_t thread;
  for (int i = 0; i < 4; i++)
    REQUIRE(!pthread_create(&thread, NULL, work_for_ever, NULL));
  REQUIRE(!pthread_create(&thread, NULL, exec_soon, (char *[]){"x", "thread-exec", count, NULL}));
  in_main(1e9);
}

// Each pair of arguments is a library and its function. All are loaded under one name, so they come
// to lie at one address.
static void libraries(char **arguments) {
  for (; *arguments; arguments += 2) {
    unlink("loaded.so");
    REQUIRE(!link(arguments[0], "loaded.so"));
    void *library = dlopen("./loaded.so", RTLD_NOW);
    REQUIRE(library);
    void (*work)(double) = (void (*)(double))dlsym(library, arguments[1]);
    REQUIRE(work);
    work(SOME);
    REQUIRE(!dlclose(library));
  }
}

// The first argument takes the place of the second before any work is done.
static void replace(char **arguments) {
  REQUIRE(!rename(arguments[0], arguments[1]));
  in_main(2 * SOME);
}

static void generated(char **arguments) {
  (void)arguments;
  unsigned char code[] = {0x31, 0xc0,    // xor %eax, %eax
                          0x83, 0xc0, 0, // 1: add $STEP, %eax
                          0xff, 0xcf,    // dec %edi
                          0x75, 0xf9,    // jnz 1b
                          0xc3};         // ret
  void *page =
      mmap(NULL, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON, -1, 0);
  REQUIRE(page != MAP_FAILED);
  for (double end = cpu_seconds() + 2 * SOME; cpu_seconds() < end;) {
    code[4] = (code[4] + 1) % 100;
    memcpy(page, code, sizeof code);
    REQUIRE(((int (*)(int))page)(100000) == 100000 * code[4]);
  }
  in_main(SOME);
}

// A store that leaked out of a burst would show in the counters. The clock is read from the
// kernel's own pages, which are mapped as a device's are.
__attribute__((noinline)) void mappings(char **arguments) {
  (void)arguments;
  int file = open("counter", O_RDWR | O_CREAT | O_TRUNC, 0600), device = open("/dev/zero", O_RDWR);
  REQUIRE(!ftruncate(file, sizeof(long)));
  volatile long *in_file = mmap(NULL, sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  volatile long *in_device =
      mmap(NULL, sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED, device, 0);
  REQUIRE(in_file != MAP_FAILED && in_device != MAP_FAILED);
  long count = 0;
  for (double end = cpu_seconds() + 2 * SOME; cpu_seconds() < end;) {
    for (int i = 0; i < 100000; i++, count++) {
      ++*in_file;
      ++*in_device;
      if (i % 1000 == 0)
        clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
    }
  }
  REQUIRE(*in_file == count && *in_device == count);
}

static pthread_spinlock_t lock;
static long guarded;

__attribute__((noinline)) void *contend(void *rounds) {
  for (double end = cpu_seconds() + SOME; cpu_seconds() < end;) {
    for (int i = 0; i < 1000; i++, ++*(long *)rounds) {
      pthread_spin_lock(&lock);
      guarded++;
      churn(100);
      pthread_spin_unlock(&lock);
    }
  }
  return NULL;
}

static void spin_lock(char **arguments) {
  (void)arguments;
  long mine = 0, theirs = 0;
  pthread_t rival;
  pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
  REQUIRE(!pthread_create(&rival, NULL, contend, &theirs));
  contend(&mine);
  pthread_join(rival, NULL);
  REQUIRE(guarded == mine + theirs);
  in_main(SOME);
}

typedef int lanes __attribute__((vector_size(64)));

__attribute__((noinline, target("avx512f"))) void avx512(char **arguments) {
  (void)arguments;
  lanes sum = {0};
  unsigned count = 0;
  for (double end = cpu_seconds() + SOME; cpu_seconds() < end;) {
    for (int i = 0; i < 100000; i++, count++) {
      sum ^= (lanes){0} + (int)count;
      __asm__ volatile("" : "+v"(sum));
    }
    REQUIRE(sum[0] == 0 && sum[15] == 0); // as after any multiple of four
  }
}

// It never stays on a processor for long.
static void migrating(char **arguments) {
  (void)arguments;
  cpu_set_t allowed, one;
  REQUIRE(!sched_getaffinity(0, sizeof allowed, &allowed));
  for (int cpu = 0; cpu_seconds() < 2 * SOME; cpu = (cpu + 1) % CPU_SETSIZE) {
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    if (CPU_ISSET(cpu, &allowed) && !sched_setaffinity(0, sizeof one, &one))
      in_main(0.006);
  }
}

static void pinned(char **arguments) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(strtol(*arguments, NULL, 10), &one);
  REQUIRE(!sched_setaffinity(0, sizeof one, &one));
  in_main(2 * SOME);
}

static void *sleep_for_ever(void *unused) {
  pause();
  return unused;
}

// The busy thread comes after hundreds of idle ones. With an argument, it works until that file
// exists.
static void *work_late(void *stop) {
  do
    in_thread(stop ? 0.01 : 3 * SOME);
  while (stop && access(stop, F_OK));
  return NULL;
}

static void crowded(char **arguments) {
  pthread_t thread;
  for (int i = 0; i < THREADS; i++)
    REQUIRE(!pthread_create(&thread, NULL, sleep_for_ever, NULL));
  REQUIRE(!pthread_create(&thread, NULL, work_late, *arguments));
  pthread_join(thread, NULL);
}

// It runs while the rest of the code is gone, and so lies in a page of its own.
__attribute__((aligned(4096), section("replacer"), noinline)) static void
replace_text(void *text, const void *copy, size_t size,
             void *(*map)(void *, size_t, int, int, int, off_t),
             void *(*move)(void *, const void *, size_t), int (*protect)(void *, size_t, int)) {
  map(text, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0);
  move(text, copy, size);
  protect(text, size, PROT_READ | PROT_EXEC);
}

// Moves the page of in_main, and those around it, in one of the ways that lead to huge pages. With
// a second argument, it works until that file exists.
static void moved(char **arguments) {
  char *text = (char *)((uintptr_t)in_main & -4096);
  size_t size = ((uintptr_t)replace_text & -4096) - (uintptr_t)text;
  int file = !strcmp(*arguments, "file") ? memfd_create("text", 0) : -1;
  REQUIRE(file < 0 || !ftruncate(file, (off_t)size));
  char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE,
                    file < 0 ? MAP_PRIVATE | MAP_ANON : MAP_SHARED, file, 0);
  memcpy(copy, text, size);
  REQUIRE(!mprotect(copy, size, PROT_READ | PROT_EXEC));
  if (file >= 0)
    REQUIRE(mmap(text, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file, 0) == text);
  else if (!strcmp(*arguments, "mremap"))
    REQUIRE(mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, text) == text);
  else
    replace_text(text, copy, size, dlsym(RTLD_NEXT, "mmap"), dlsym(RTLD_NEXT, "memcpy"),
                 dlsym(RTLD_NEXT, "mprotect"));
  close(creat("moved", 0600));
  do
    in_main(arguments[1] ? 0.01 : 2 * SOME);
  while (arguments[1] && access(arguments[1], F_OK));
}

// Busy until the file exists; then says that it is unharmed.
static void service(char **arguments) {
  while (access(arguments[0], F_OK))
    in_main(0.002);
  puts("served");
}

int main(int argc, char **argv) {
  (void)argc;
  static const struct scenario scenarios[] = {
      {"plain", plain},           {"threads", threads},
      {"leaderless", leaderless}, {"children", children},
      {"orphan", orphan},         {"vfork", with_vfork},
      {"exec", with_exec},        {"thread-exec", thread_exec},
      {"libraries", libraries},   {"replace", replace},
      {"generated", generated},   {"mappings", mappings},
      {"spin-lock", spin_lock},   {"avx512", avx512},
      {"migrating", migrating},   {"pinned", pinned},
      {"crowded", crowded},       {"moved", moved},
      {"service", service},       {0}};
  return run_scenario(scenarios, argv);
}
