// The whole engine on a real child: what it finds there, and that the child can notice nothing.
#include "check.h"

#ifdef __x86_64__

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "tracee.h"

static struct sprof_engine *engine;
static struct tracee tracee;
static uint64_t code_version;
static volatile char *area;
static volatile int sink;

// Where the tests want a burst to get.
__attribute__((noinline)) static void goal(void) {
  sink++;
}

// Runs `work` in the stopped child, with no more than a perf sample would give.
static const struct sprof_burst *run_from(void (*work)(void)) {
  tracee_get_state(&tracee);
  struct user_regs_struct general = tracee.state.registers;
  general.rip = (uintptr_t)work;
  general.rsp = (general.rsp & -UINT64_C(16)) - 8;
  general.fs_base = UNKNOWN_BASE;
  struct sprof_registers registers;
  sprof_registers_set(&registers, &general, NULL, 0);
  return sprof_engine_run(engine, &(struct sprof_sample){tracee.pid, tracee.pid, code_version,
                                                         &registers, 1000000, true});
}

// New code may take several bursts to translate.
static bool reaches_goal(void (*work)(void)) {
  for (int tries = 0; tries < 5; tries++) {
    const struct sprof_burst *found = run_from(work);
    sprof_foreach (run, &found->runs)
      if (run->begin == (uintptr_t)goal)
        return true;
  }
  return false;
}

// A fork does not inherit the page tables of files, so the child must have run what a test runs.
static void (*warm_up)(void);

static void warm_and_stop(void) {
  goal();
  warm_up();
  raise(SIGSTOP);
}

static void start_child(void (*work)(void)) {
  tracee_end(&tracee);
  warm_up = work;
  CHECK(tracee_start(&tracee, warm_and_stop));
  ptrace(PTRACE_CONT, tracee.pid, NULL, NULL);
  waitpid(tracee.pid, NULL, 0);
  code_version++;
}

static void read_clock(void) {
  struct timespec now;
  if (!clock_gettime(CLOCK_MONOTONIC_COARSE, &now) && (now.tv_sec || now.tv_nsec))
    goal();
}

static void test_a_burst_passes_the_clock(void) {
  start_child(read_clock);
  CHECK(reaches_goal(read_clock));
}

static void use_thread_local(void) {
  static _Thread_local volatile int local = 7;
  if (local == 7)
    goal();
}

static void test_the_thread_pointer_is_found(void) {
  start_child(use_thread_local);
  CHECK(reaches_goal(use_thread_local));
}

static void read_area(void) {
  if (area && !*area)
    goal();
}

static bool is_present_in_child(void) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/pagemap", tracee.pid);
  int fd = open(path, O_RDONLY);
  uint64_t entry = 0;
  CHECK_EQUAL(pread(fd, &entry, sizeof entry, (uintptr_t)area / SPROF_PAGE_SIZE * 8), 8);
  close(fd);
  return entry >> 63;
}

static void map_area(int flags) {
  area = mmap(NULL, SPROF_PAGE_SIZE, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
}

static void read_elsewhere(void) {
  volatile char *kept = area;
  area = NULL;
  read_area();
  area = kept;
}

static void test_no_page_is_faulted_in(void) {
  map_area(MAP_PRIVATE);
  start_child(read_elsewhere);
  CHECK(reaches_goal(read_area));
  CHECK(!is_present_in_child());
  // This one might hold anything.
  map_area(MAP_SHARED);
  start_child(read_elsewhere);
  CHECK(!reaches_goal(read_area));
  CHECK(!is_present_in_child());
}

static void handle_own_faults(void) {
  read_elsewhere();
  int fd = (int)syscall(SYS_userfaultfd, 0);
  ioctl(fd, UFFDIO_API, &(struct uffdio_api){.api = UFFD_API});
  ioctl(fd, UFFDIO_REGISTER,
        &(struct uffdio_register){
            {(uintptr_t)area, SPROF_PAGE_SIZE}, UFFDIO_REGISTER_MODE_MISSING, 0});
}

// Nobody answers, so a read that asked would wait for ever.
static void test_userfaultfd_is_not_asked(void) {
  map_area(MAP_PRIVATE);
  start_child(handle_own_faults);
  alarm(60);
  CHECK(run_from(read_area)->runs.count > 0);
  alarm(0);
  CHECK(!is_present_in_child());
}

__attribute__((noinline)) static void make_call(void) {
  syscall(SYS_getppid);
  goal();
}

static void stop_then_call(void) {
  make_call();
  raise(SIGSTOP);
  make_call();
}

// Single-steps the child to `address`, and takes a sample there that stands for `nanoseconds`.
static const struct sprof_burst *sample_at(uint64_t address, uint64_t nanoseconds) {
  while (tracee_step(&tracee) && tracee.state.registers.rip != address)
    continue;
  struct sprof_registers registers;
  CHECK(sprof_registers_from_stop(tracee.pid, &registers));
  return sprof_engine_run(engine, &(struct sprof_sample){tracee.pid, tracee.pid, code_version,
                                                         &registers, nanoseconds, true});
}

static void test_a_sample_at_the_return_continues_a_burst(void) {
  start_child(stop_then_call);
  struct sprof_burst before = *sample_at((uintptr_t)make_call, 1000000);
  if (!CHECK(before.resume_address))
    return;
  const struct sprof_burst *after = sample_at(before.resume_address, 0);
  CHECK(after->weight == before.weight);
  CHECK(after->runs.count > 2 && after->runs.items[0].begin == before.resume_address);
}

int main(void) {
  if (!tracee_start(&tracee, abort) || !sprof_engine_can_read(tracee.pid))
    puts("UNSUPPORTED: ptrace is forbidden");
  else if (CHECK_OK(sprof_engine_create(SPROF_USUAL_CODE_CACHE, &engine))) {
    RUN(test_a_burst_passes_the_clock);
    RUN(test_the_thread_pointer_is_found);
    RUN(test_no_page_is_faulted_in);
    RUN(test_userfaultfd_is_not_asked);
    RUN(test_a_sample_at_the_return_continues_a_burst);
  }
  tracee_end(&tracee);
  sprof_engine_destroy(engine);
}

#else

int main(void) {
  puts("UNSUPPORTED: running ahead needs x86-64");
}

#endif
