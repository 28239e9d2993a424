// Running ahead through real code takes the same path as single-stepping, to the same registers.
#include "check.h"

#ifdef __x86_64__

#include <math.h>
#include <stdatomic.h>
#include <wchar.h>
#include <zlib.h>

#include "tracee.h"

static volatile double sink;
static volatile size_t some = 100;

static void strings(void) {
  static char text[3 * SPROF_PAGE_SIZE], copy[3 * SPROF_PAGE_SIZE];
  static wchar_t wide[200];
  // Short ones at the end of a page, and one long enough for a repeat prefix.
  for (size_t size = 1; size < 3000; size += size / 2 + 1) {
    char *from = text + SPROF_PAGE_SIZE - (uintptr_t)text % SPROF_PAGE_SIZE - size % 61;
    memset(from, 'a' + (int)(size % 26), size);
    from[size] = 0;
    memmove(copy + size % 7, from, size + 1);
    memmove(copy + 1, copy, size);
    sink = (double)(strlen(from) + strspn(from, "abc") + strcspn(from, "xyz")) +
           (memcmp(from, copy, size) < 0) + (strcmp(from, copy + 9) < 0) +
           (strcasecmp(from, copy + 8) < 0);
    sink = !strchr(from, 'q') + !strrchr(from, 'c') + !strstr(from, "bbc") + !memchr(from, 1, size);
  }
  sink = (double)wcslen(wmemset(wide, L'x', some));
}

static int compare_ints(const void *a, const void *b) {
  return SPROF_ORDER(*(const int *)a, *(const int *)b);
}

static void sorting_and_allocation(void) {
  uint64_t seed = 1;
  enum { COUNT = 100 };
  int *numbers = NULL;
  for (size_t i = 0; i < COUNT; i++) {
    int *grown = realloc(numbers, (i + 1) * sizeof *numbers);
    if (!grown)
      abort();
    numbers = grown;
    numbers[i] = (int)random_below(&seed, 1000) - 500;
  }
  qsort(numbers, COUNT, sizeof *numbers, compare_ints);
  free(numbers);
}

static void floating_point(void) {
  for (int i = 1; i < 8; i++) {
    double x = 0.37 * i * i + sink;
    sink = fmod(sin(x) + exp(x / 9) + log(x) + pow(x, 1.3) + atan2(x, 2) + cbrt(x) + tgamma(x), 1);
    sink = fabs((double)fmodl(sinl(x) + expl(x) + powl(x, 0.7L) + rintl(x), 1));
  }
}

static void formatting(void) {
  char text[300];
  for (int i = 1; i < 3; i++) {
    (void)snprintf(text, sizeof text, "%.17g %Lf %-8d %#llx %a %.3s", 1e10 / (i + 6),
                   1.0L / (i + 2), -i, 0xfeedULL << i, 0.1 * i, "format");
    sink = strtod(text, NULL) + (double)strtol(text, NULL, 10);
  }
}

static void compression(void) {
  static uint8_t packed[] = {0x78, 0x9c, 0x4b, 0x4c, 0x4a, 0x4e, 0x44,
                             0x42, 0x00, 0x1d, 0xe0, 0x04, 0x99};
  uint8_t text[600] = {0};
  uLongf size = sizeof text;
  sink = uncompress(text, &size, packed, sizeof packed) + (double)crc32(0, text, sizeof text);
}

typedef float floats __attribute__((vector_size(64)));
typedef int integers __attribute__((vector_size(64)));

__attribute__((target_clones("avx512f", "avx2", "default"))) static void vector_loop(void) {
  static floats data[8];
  for (size_t i = 0; i < some; i++) {
    floats x = data[i % 8] * 0.5F + data[(i + 3) % 8] + (float)i;
    x[i % 16] = (float)sink;
    integers large = x > 40.0F;
    data[i % 8] =
        __builtin_convertvector((__builtin_convertvector(x, integers) ^ large) >> 1, floats);
    if (large[5])
      sink = x[3];
  }
}

static void vectors(void) {
  vector_loop();
}

static void thread_local_and_atomic(void) {
  static _Thread_local volatile size_t local;
  static atomic_size_t shared;
  for (size_t i = 0; i < some; i++) {
    size_t expected = atomic_fetch_add(&shared, local++) + i % 3;
    atomic_compare_exchange_strong(&shared, &expected, atomic_exchange(&shared, i) + 1);
    atomic_fetch_or(&shared, 1 << i % 9);
  }
}

static bool fetch(struct tracee *tracee, uint8_t bytes[static ZYDIS_MAX_INSTRUCTION_LENGTH],
                  struct decoded *ret) {
  uint64_t rip = tracee->state.registers.rip;
  struct iovec local = {bytes, ZYDIS_MAX_INSTRUCTION_LENGTH}, remote = {(void *)rip, local.iov_len};
  ssize_t size = process_vm_readv(tracee->pid, &local, 1, &remote, 1, 0);
  return size > 0 && decode(bytes, (size_t)size, ret);
}

// A repeated instruction traps after every element.
static bool step_instruction(struct tracee *tracee) {
  uint64_t rip = tracee->state.registers.rip;
  while (tracee->state.registers.rip == rip)
    if (tracee_step(tracee) != SIGTRAP)
      return false;
  return true;
}

// Returns the number of instructions, or 0 if the child went another way.
static size_t follow(struct tracee *tracee, const struct sprof_run *run) {
  if (!CHECK_EQUAL(tracee->state.registers.rip, run->begin))
    return 0;
  for (size_t count = 1;; count++) {
    uint64_t rip = tracee->state.registers.rip;
    if (!CHECK(rip >= run->begin && rip <= run->last) || !CHECK(step_instruction(tracee)))
      return 0;
    if (rip == run->last)
      return count;
  }
}

// Otherwise its allocator reads the kernel's clock page, which no other process can.
__attribute__((visibility("default"))) const char *
sanitizer_options(void) __asm__("__asan_default_options");
const char *sanitizer_options(void) {
  return "allocator_release_to_os_interval_ms=-1";
}

// Only these may end a burst in ordinary code; XSAVE is how the loader binds a symbol.
static bool may_stop(struct tracee *tracee) {
  uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
  struct decoded instruction;
  if (!CHECK(fetch(tracee, bytes, &instruction)))
    return false;
  const char *name = ZydisMnemonicGetString(instruction.info.mnemonic);
  bool expected = strstr("syscall cpuid xgetbv fxsave fxrstor xsavec xrstor pushfq", name);
  if (!expected)
    printf("stopped at %s\n", name);
  return expected;
}

// A burst from a perf sample assumes the default modes, and that no exception has been noted.
static bool clear_exceptions(const struct tracee *tracee) {
  struct user_fpregs_struct state;
  if (ptrace(PTRACE_GETFPREGS, tracee->pid, NULL, &state) || state.cwd != 0x37f || state.ftw ||
      (state.mxcsr & ~0x3fU) != MXCSR_MASKS)
    return false;
  state.swd = 0;
  state.mxcsr = MXCSR_MASKS;
  return !ptrace(PTRACE_SETFPREGS, tracee->pid, NULL, &state);
}

static void compare(void (*work)(void)) {
  static struct tracee tracee;
  if (!CHECK_OK(emulation_start()))
    return;
  uint64_t seed = 7;
  size_t agreed = 0;
  CHECK(tracee_start(&tracee, work));
  // Sanitizers make the same work much longer.
  while (tracee.pid && !test_failed && agreed < 25000) {
    // Every other burst starts as from a perf sample.
    tracee.hides_registers = !tracee.hides_registers && clear_exceptions(&tracee);
    tracee_get_state(&tracee);
    interpreter->work_limit = PAGE_WORK + random_below(&seed, 30 * PAGE_WORK);
    memset(&interpreter->operand_history, 0, sizeof interpreter->operand_history);
    tracee.state.xsave_size *= !tracee.hides_registers;
    emulate(&tracee.state, (struct page_reader){.read = tracee_read_page, .context = &tracee});
    if (interpreter->has_recalled) // then it is only a way that the child might go
      continue;
    sprof_foreach (run, &burst.runs)
      agreed += test_failed ? 0 : follow(&tracee, run);
    if (interpreter->failed && interpreter->failed->kind == OP_STRING) {
      CHECK(step_instruction(&tracee));
    } else if (!test_failed && tracee_agrees(&tracee, 0) && interpreter->failed &&
               !tracee.hides_registers) {
      CHECK(may_stop(&tracee));
      tracee_step(&tracee);
    }
  }
  printf("%zu instructions agreed\n", agreed);
  CHECK(agreed > 1000);
  tracee_end(&tracee);
  sprof_emulator_destroy(emulator);
}

#define COMPARE(work)                                                                              \
  static void test_##work(void) {                                                                  \
    compare(work);                                                                                 \
  }

COMPARE(strings)
COMPARE(sorting_and_allocation)
COMPARE(floating_point)
COMPARE(formatting)
COMPARE(compression)
COMPARE(vectors)
COMPARE(thread_local_and_atomic)

int main(void) {
  static struct tracee probe;
  bool can_trace = tracee_start(&probe, abort);
  tracee_end(&probe);
  if (!can_trace)
    return puts("UNSUPPORTED: ptrace is forbidden") < 0;
  RUN(test_strings);
  RUN(test_sorting_and_allocation);
  RUN(test_floating_point);
  RUN(test_formatting);
  RUN(test_compression);
  RUN(test_vectors);
  RUN(test_thread_local_and_atomic);
}

#else

int main(void) {
  puts("UNSUPPORTED: running ahead needs x86-64");
}

#endif
