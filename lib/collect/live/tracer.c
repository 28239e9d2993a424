#include "tracer.h"

#ifdef __x86_64__

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "privilege.h"
#include "repair.h"
#include "sampler.h"
#include "system.h"
#include "x86.h"

enum { SYSCALL_STOP = SIGTRAP | 0x80, EVENT_SHIFT = 8 };

// A debugger stays, whereas another recorder lets go at once.
static uint64_t lasting_tracer(pid_t pid) {
  for (int tries = 20;; tries--) {
    uint64_t tracer = sprof_proc_status(pid, "TracerPid", 0, 10);
    if (!tracer || !tries)
      return tracer;
    usleep(5000);
  }
}

struct sprof_error *sprof_tracer_probe(pid_t pid, bool *forbidden) {
  uint64_t tracer = lasting_tracer(pid);
  if (tracer)
    return sprof_error_create("process %ju is tracing the program", (uintmax_t)tracer);
  *forbidden = true;
  // Neither call can succeed, but each says whether it would be allowed to.
  if (ptrace(PTRACE_INTERRUPT, pid, 0, 0) && errno != ESRCH)
    return sprof_error_system("ptrace");
  if (!sprof_peek(pid, 0, &(char){0}, 1) && errno != EFAULT && errno != ESRCH)
    return sprof_error_system("process_vm_readv");
  return NULL;
}

static sigjmp_buf seizing;

static void abandon_seizing(int signal) {
  siglongjmp(seizing, signal);
}

struct sprof_error *sprof_tracer_init(struct sprof_tracer *tracer, struct sprof_family *family,
                                      struct sprof_record_progress *progress) {
  *tracer = (struct sprof_tracer){.family = family, .progress = progress};
  tracer->own_schedstat = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
  signal(SIGCHLD, abandon_seizing);
  return sprof_sampler_create(progress, &tracer->sampler);
}

void sprof_tracer_deinit(struct sprof_tracer *tracer) {
  if (tracer->sampler && tracer->own_schedstat >= 0)
    close(tracer->own_schedstat);
  sprof_sampler_destroy(tracer->sampler);
}

// How long the recorder has waited for a processor since the last call.
static uint64_t new_waiting(struct sprof_tracer *tracer) {
  struct sprof_schedule own;
  sprof_read_schedule(tracer->own_schedstat, &own);
  uint64_t before = tracer->own_waiting;
  tracer->own_waiting = own.waiting;
  return own.waiting - before;
}

// Seizing waits for an exec to finish, and an exec waits until the tracer has reaped the threads
// that it killed. So news of a child must break the wait, and then the result is false.
static bool try_to_seize(struct sprof_tracer *tracer, pid_t tid) {
  if (sigsetjmp(seizing, true))
    return false;
  sigset_t child;
  sigemptyset(&child);
  sigaddset(&child, SIGCHLD);
  sigprocmask(SIG_UNBLOCK, &child, NULL);
  bool refused =
      ptrace(PTRACE_SEIZE, tid, 0, PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD) && errno == EPERM;
  sigprocmask(SIG_BLOCK, &child, NULL);
  tracer->refusals += refused;
  return true;
}

bool sprof_tracer_stop(struct sprof_tracer *tracer, struct sprof_thread *thread) {
  uint64_t waiting = new_waiting(tracer);
  if (tracer->held)
    tracer->delay += waiting;
  bool answered = try_to_seize(tracer, thread->tid);
  thread->held = !ptrace(PTRACE_INTERRUPT, thread->tid, 0, 0);
  tracer->held += thread->held;
  return answered || thread->held;
}

static void forget(struct sprof_tracer *tracer, struct sprof_thread *thread) {
  if (!thread || !thread->held)
    return;
  sprof_transfer_destroy(thread->transfer);
  thread->transfer = NULL;
  thread->held = false;
  tracer->held--;
}

void sprof_tracer_ended(struct sprof_tracer *tracer, pid_t tid) {
  forget(tracer, sprof_family_find(tracer->family, tid));
}

void sprof_tracer_audit(struct sprof_tracer *tracer) {
  sprof_foreach (thread, &tracer->family->threads)
    if ((*thread)->held &&
        sprof_proc_status((*thread)->tid, "TracerPid", 0, 10) != (uint64_t)getpid())
      forget(tracer, *thread);
}

static void release(struct sprof_tracer *tracer, pid_t tid, int signal) {
  // This fails only if the thread was killed meanwhile, and then it is held until it is reaped.
  if (!ptrace(PTRACE_DETACH, tid, 0, signal))
    sprof_tracer_ended(tracer, tid);
}

static uint64_t bit_of(int signal) {
  return UINT64_C(1) << (signal - 1);
}

// Such a signal reaches a thread only because it is traced.
static bool is_ignored(pid_t tid, int signal) {
  uint64_t by_default = bit_of(SIGCHLD) | bit_of(SIGCONT) | bit_of(SIGURG) | bit_of(SIGWINCH);
  return bit_of(signal) & (sprof_proc_status(tid, "SigIgn", 0, 16) |
                           (by_default & ~sprof_proc_status(tid, "SigCgt", 0, 16)));
}

// The signal that a stop is about to deliver, or 0.
static int signal_of(int code) {
  return code >> EVENT_SHIFT || code == SYSCALL_STOP ? 0 : code;
}

// Whether the stop is one that the program would not have met without the tracer.
static bool is_tracers_own(pid_t tid, int code) {
  return signal_of(code) ? is_ignored(tid, code)
                         : code == (SIGTRAP | PTRACE_EVENT_STOP << EVENT_SHIFT);
}

static void follow_transfer(struct sprof_tracer *tracer, struct sprof_thread *thread, int code) {
  if (code == SYSCALL_STOP ? sprof_transfer_step(thread->transfer, thread->tid)
                           : is_tracers_own(thread->tid, code)) {
    ptrace(PTRACE_SYSCALL, thread->tid, 0, 0);
    return;
  }
  sprof_transfer_end(thread->transfer, thread->tid);
  thread->transfer = NULL;
  release(tracer, thread->tid, signal_of(code));
}

// The time since the last sample is spent even if there is no burst: it stands for the kernel's.
static void sample(struct sprof_tracer *tracer, struct sprof_thread *thread,
                   const struct user_regs_struct *registers, int code) {
  uint64_t start = sprof_now(), time = sprof_thread_take_time(thread, tracer->usual_time);
  struct sprof_maps *maps = &thread->process->maps;
  bool taken = false;
  sprof_maps_begin(maps, thread->tid);
  if (is_tracers_own(thread->tid, code))
    thread->transfer = sprof_repair(thread->tid, registers);
  if (registers->cs != CODE_SEGMENT_64)
    tracer->refusals++;
  else if (!signal_of(code) && !thread->transfer && is_settled(registers))
    taken = sprof_sampler_take(tracer->sampler, thread->tid, time, maps);
  // Once resumed, the thread may take the recorder's processor.
  tracer->delay += new_waiting(tracer);
  uint64_t pause = sprof_now() - start;
  tracer->progress->longest_pause = MAX(tracer->progress->longest_pause, pause);
  tracer->hindrance += pause + sprof_thread_take_waiting(thread);
  if (thread->transfer)
    ptrace(PTRACE_SYSCALL, thread->tid, 0, 0);
  else
    release(tracer, thread->tid, signal_of(code));
  if (taken)
    sprof_sampler_add(tracer->sampler, maps);
}

void sprof_tracer_stopped(struct sprof_tracer *tracer, pid_t tid, int code) {
  struct sprof_thread *thread = sprof_family_find(tracer->family, tid);
  // If exec has changed a thread's number, the kernel obeys only once the stop is waited for.
  if (code >> EVENT_SHIFT == PTRACE_EVENT_EXEC)
    waitid(P_PID, (id_t)tid, &(siginfo_t){0}, WSTOPPED | __WALL | WNOHANG);
  struct user_regs_struct registers;
  if (ptrace(PTRACE_GETREGS, tid, 0, &registers))
    return; // killed meanwhile
  tracer->stops++;
  if (code >> EVENT_SHIFT == PTRACE_EVENT_EXEC) {
    sprof_restore_privileges(tid, registers);
    release(tracer, tid, 0);
  } else if (!thread || !thread->held) {
    release(tracer, tid, signal_of(code));
  } else if (thread->transfer) {
    follow_transfer(tracer, thread, code);
  } else {
    sample(tracer, thread, &registers, code);
  }
}

#else

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct sprof_error *sprof_tracer_probe(pid_t pid, bool *forbidden) {
  return sprof_error_create("that needs an x86-64 processor");
}

// So no thread is ever held.

struct sprof_error *sprof_tracer_init(struct sprof_tracer *tracer, struct sprof_family *family,
                                      struct sprof_record_progress *progress) {
  return NULL;
}

bool sprof_tracer_stop(struct sprof_tracer *tracer, struct sprof_thread *thread) {
  return true;
}

void sprof_tracer_deinit(struct sprof_tracer *tracer) {}
void sprof_tracer_stopped(struct sprof_tracer *tracer, pid_t tid, int code) {}
void sprof_tracer_ended(struct sprof_tracer *tracer, pid_t tid) {}
void sprof_tracer_audit(struct sprof_tracer *tracer) {}

#endif
