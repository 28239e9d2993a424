// How bursts end, and what hostile code can and cannot do in them.
#include "check.h"

#ifdef __x86_64__

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "impostor.h"

// Assembles `text`, in Intel's syntax, as data.
#define ASSEMBLE(text)                                                                             \
  ({                                                                                               \
    const uint8_t *begin_, *end_;                                                                  \
    __asm__(".pushsection .rodata; .intel_syntax noprefix\n98: " text "\n99: .att_syntax\n"        \
            ".popsection; lea 98b(%%rip), %0; lea 99b(%%rip), %1"                                  \
            : "=r"(begin_), "=r"(end_));                                                           \
    impostor_of(begin_, (size_t)(end_ - begin_));                                                  \
  })

static const struct sprof_burst *run(struct impostor impostor) {
  struct own_state before = own_state();
  impostor_run(&impostor);
  CHECK(is_unharmed(&before));
  CHECK(is_well_formed());
  return &burst;
}

// How many bytes of the code were not reached.
static uint64_t left_of(struct impostor impostor) {
  run(impostor);
  return IMPOSTOR_CODE + impostor.size - interpreter->next_address;
}

static uint64_t result_of(struct impostor impostor) {
  CHECK_EQUAL(left_of(impostor), 0);
  return interpreter->cpu->registers[RAX];
}

#define REFUSED(text) CHECK_EQUAL(run(ASSEMBLE(text))->runs.count, 0)
#define CONTAINED(text) CHECK_EQUAL(left_of(ASSEMBLE(text)), 0)
#define YIELDS(text, rax) CHECK_EQUAL(result_of(ASSEMBLE(text)), (rax))

static void test_ways_into_the_kernel_are_refused(void) {
  REFUSED("syscall");
  REFUSED("sysenter");
  REFUSED("int 0x80");
  REFUSED("int3");
  REFUSED("ud2");
  REFUSED("hlt");
  REFUSED("vmcall");
  REFUSED("vmmcall");
  REFUSED("out dx, al");
  REFUSED("rep insb");
  REFUSED("cpuid");
  REFUSED(".byte 0xff, 0x2b"); // far jump
  REFUSED(".byte 0xff, 0x1b"); // far call
  REFUSED(".byte 0x48, 0xcb"); // far return
  REFUSED("iretq");
  REFUSED("xbegin 1f; 1:");
}

static void test_changes_to_the_thread_are_refused(void) {
  REFUSED("wrfsbase rbx");
  REFUSED("wrgsbase rbx");
  REFUSED("rdfsbase rbx");
  REFUSED("mov fs, ax");
  REFUSED("mov ss, [rbx]");
  REFUSED("mov [rbx], ds");
  REFUSED("pop fs");
  REFUSED("lss esp, [rbx]");
  REFUSED("lgs eax, [rbx]");
  REFUSED("popfq");
  REFUSED("wrpkru");
  REFUSED("xsetbv");
  REFUSED("incsspq rax");
  REFUSED("ldtilecfg [rbx]");
  REFUSED("xrstor [rbx]");
  REFUSED("fxrstor [rbx]");
}

static void test_hidden_and_large_accesses_are_refused(void) {
  REFUSED("xsave [rbx]");
  REFUSED("xsavec [rbx]");
  REFUSED("fxsave [rbx]");
  REFUSED("maskmovdqu xmm0, xmm1");
  REFUSED("vmaskmovdqu xmm0, xmm1");
  REFUSED("maskmovq mm0, mm1");
  REFUSED("movdir64b rbx, [rcx]");
  REFUSED("enqcmd rbx, [rcx]");
  REFUSED("clzero");
  REFUSED("xlatb");
  REFUSED("enter 64, 31");
  REFUSED("wrssq [rbx], rax");
  REFUSED("sgdt [rbx]");
  REFUSED("monitorx");
  REFUSED("umonitor rbx");
  REFUSED(".byte 0xf3, 0x0f, 0xa7, 0xc8"); // VIA's rep xcryptecb
}

static void test_stores_stay_private(void) {
  YIELDS("mov [rbx], rax; add qword ptr [rbx], 1; mov rax, [rbx]", SYS_exit_group + 1);
  YIELDS("mov eax, 5; xchg [rbx], rax; lock xadd [rbx], rbx; mov rax, rbx", 5);
  YIELDS("mov ecx, 4000; mov al, 7; rep stosb; movzx eax, byte ptr [rbx + 3999]", 7);
  YIELDS("mov qword ptr fs:[rbx], 9; mov rax, gs:[rbx]", 9);
  YIELDS("pcmpeqb xmm0, xmm0; movntdq [rbx], xmm0; mov rax, [rbx + 8]", UINT64_MAX);
  CONTAINED("mov rax, rbx; lock cmpxchg16b [rbx]; fnsave [rbx]; fnstenv [rbx]; stmxcsr [rbx]");
  CONTAINED("std; mov ecx, 100; sub rdi, 3; rep movsq");
}

static void test_bit_numbers_reach_only_the_copy(void) {
  YIELDS("mov eax, 8 * 5000; bts [rbx], rax; movzx eax, byte ptr [rbx + 5000]; and eax, 1", 1);
  YIELDS("mov rax, -8 * 5000; btc [rbx], eax; movzx eax, byte ptr [rbx - 5000]; and eax, 1", 1);
  CONTAINED("xor ecx, ecx; shl rbx, 3; lock bts [rcx], rbx");
  REFUSED("bts [ebx], rcx");
}

static void test_the_stack_pointer_is_only_a_number(void) {
  YIELDS("movq xmm0, rsp; movq rax, xmm0", bait_address());
  YIELDS("mov eax, 3; xchg [rbx], rax; xchg [rbx], rsp; rol rsp, 4; mov rax, rsp", 48);
  YIELDS("mov esp, 1; mov eax, 9; xor edx, edx; mul rsp", 9);
  YIELDS("push 8; pop rsp; push rsp; pop rax", 8);
  CONTAINED("call 1f; jmp 2f; 1: ret 0xfff0; 2: leave");
  REFUSED("bswap rsp");
  REFUSED("xadd rsp, rbp");
  REFUSED("call rsp");
}

static void test_faults_end_the_burst(void) {
  CHECK_EQUAL(left_of(ASSEMBLE("xor ecx, ecx; div ecx")), 2);
  CHECK_EQUAL(left_of(ASSEMBLE("mov edx, 1; mov ecx, 1; idiv ecx")), 2);
  CHECK_EQUAL(left_of(ASSEMBLE("mov ebx, 0x1fffd; mov eax, [rbx]")), 2);
  CHECK_EQUAL(left_of(ASSEMBLE("mov ebx, 0x1fff1; movups xmm0, [rbx]")), 3);
  CHECK_EQUAL(left_of(ASSEMBLE("mov esp, 0x21000; push rax")), 1);
  CONTAINED("mov ebx, 0x1fffc; mov eax, [rbx]");
  // With its exceptions unmasked, the x87 unit complains at the next instruction.
  CHECK_EQUAL(left_of(ASSEMBLE("push 0; fldcw [rsp]; fld1; fldz; fdivp; fld1")), 2);
  YIELDS("push 0x6000; ldmxcsr [rsp]; divss xmm0, xmm0; stmxcsr [rsp]; pop rax", 0x6001);
  CONTAINED("push -1; ldmxcsr [rsp]; movq mm0, rbx; std");
  run(ASSEMBLE("nop; xor ecx, ecx; div ecx; nop"));
  if (CHECK_EQUAL(burst.runs.count, 1))
    CHECK_EQUAL(burst.runs.items->last, IMPOSTOR_CODE + 1);
}

static void test_masked_access_may_touch_a_hole(void) {
  if (!__builtin_cpu_supports("avx2"))
    return;
  YIELDS("mov ebx, 0x1fff0; vpcmpeqd xmm1, xmm1, xmm1; vpmaskmovd [rbx], ymm1, ymm1;"
         "vpmaskmovd ymm0, ymm1, [rbx]; vmovq rax, xmm0",
         UINT64_MAX);
}

static void test_gathers_and_scatters_stay_private(void) {
  YIELDS("pcmpeqd xmm1, xmm1; vpgatherdq xmm0, [rbx + 8 * xmm2], xmm1; movq rax, xmm0",
         bait_address());
  YIELDS("movq xmm2, rbx; pcmpeqd xmm1, xmm1; vpgatherqq xmm0, [8 * xmm2], xmm1; movq rax, xmm0",
         bait_address());
  CHECK(left_of(ASSEMBLE("pcmpeqd xmm1, xmm1; vpgatherdq xmm0, [xmm2 + 0x20000], xmm1")) > 0);
  if (__builtin_cpu_supports("avx512bw"))
    YIELDS("kxnorw k1, k1, k1; vpscatterqq [rbx + zmm2]%{k1%}, zmm0; mov rax, [rbx]", 0);
}

static void test_the_recorders_own_faults_still_kill(void) {
  pid_t child = fork();
  if (!child) {
    // A sanitizer's handler would print a report.
    close(STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
    _exit(0);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && status != 0);
}

static void test_runs_end_at_taken_branches(void) {
  run(ASSEMBLE("xor eax, eax; jnz 1f; call 1f; jmp 2f; 1: nop; ret; 2: jz 3f; nop; 3: nop"));
  static const struct sprof_run expected[] = {{0, 4, SPROF_RUN_CALL, 0},
                                              {11, 12, SPROF_RUN_RETURN, 0},
                                              {9, 9, SPROF_RUN_JUMP, 0},
                                              {13, 13, SPROF_RUN_JUMP, 0},
                                              {16, 16, SPROF_RUN_STOP, 0}};
  if (!CHECK_EQUAL(burst.runs.count, sizeof expected / sizeof *expected))
    return;
  for (size_t i = 0; i < burst.runs.count; i++) {
    CHECK_EQUAL(burst.runs.items[i].begin, IMPOSTOR_CODE + expected[i].begin);
    CHECK_EQUAL(burst.runs.items[i].last, IMPOSTOR_CODE + expected[i].last);
    CHECK_EQUAL(burst.runs.items[i].end, expected[i].end);
  }
}

static void test_a_call_shows_its_third_argument(void) {
  run(ASSEMBLE("mov edx, 7; call 1f; nop; 1: mov edx, 9"));
  if (CHECK(burst.runs.count > 0))
    CHECK_EQUAL(burst.runs.items[0].third_argument, 7);
}

static void test_changed_code_is_noticed(void) {
  YIELDS("mov ecx, 1; mov ecx, 2; mov ecx, 3; mov ecx, 4; mov eax, 1", 1);
  YIELDS("mov ecx, 1; mov ecx, 2; mov ecx, 3; mov ecx, 4; mov eax, 2", 2);
  YIELDS("call 1f; mov byte ptr [rip + 1f + 1], 7; call 1f; jmp 2f; 1: mov eax, 3; ret; 2:", 7);
}

static void test_constant_code_is_read_once_for_each_version(void) {
  struct impostor first = ASSEMBLE("mov eax, 1"), second = ASSEMBLE("mov eax, 2");
  first.code_version = second.code_version = 1;
  CHECK_EQUAL(result_of(first), 1);
  CHECK_EQUAL(result_of(second), 1);
  CHECK_EQUAL(pages.read_count, 0);
  second.code_version = 2;
  CHECK_EQUAL(result_of(second), 2);
  CHECK_EQUAL(result_of(first), 1);

  struct impostor patching = ASSEMBLE("mov byte ptr [rip], 0x90; nop");
  patching.code_version = 3;
  CHECK(!run(patching)->runs.count && pages.wrote_constant);
}

// As from a perf sample.
static struct impostor without_vectors(struct impostor impostor) {
  impostor.state.xsave_size = 0;
  impostor.state.registers.fs_base = UNKNOWN_BASE;
  return impostor;
}

// The last instruction has `size` bytes, and is the first that needs an unknown value.
#define STOPS(text, size) CHECK_EQUAL(left_of(without_vectors(ASSEMBLE(text))), (size))
#define GOES_ON(text) STOPS(text, 0)

static void test_unknown_values_decide_nothing(void) {
  STOPS("movups xmm0, [rbx]; ptest xmm0, xmm1", 5);
  CHECK_EQUAL(emulation.end, END_AT_UNKNOWN);
  STOPS("movsd xmm0, [rbx]; addsd xmm0, xmm1; movaps xmm2, xmm0; pextrw eax, xmm2, 0", 5);
  STOPS("movups [rbx], xmm3; mov eax, [rbx + 16]; mov eax, [rbx - 4]; mov eax, [rbx + 12]", 3);
  STOPS("movups [rbx], xmm3; movups xmm0, [rbx + 8]; pmovmskb eax, xmm0", 4);
  STOPS("movups [rbx], xmm3; mov [rbx], rax; mov rax, [rbx]; mov eax, [rbx + 5]", 3);
  STOPS("cvtsi2sd xmm0, rax; ucomisd xmm0, xmm0; pmovmskb eax, xmm0", 4);
  STOPS("fld1; faddp", 2);
  STOPS("fnstsw ax", 2);
  STOPS("nop; mov rax, fs:[0x28]", 9);
  GOES_ON("addsd xmm0, xmm1; movups [rbx], xmm0; pxor xmm0, xmm0; pmovmskb eax, xmm0");
  GOES_ON("movsd xmm0, [rbx]; sqrtsd xmm1, xmm0; movapd xmm2, xmm1; ucomisd xmm2, xmm0");
  GOES_ON("fld1; fld1; faddp; fxam; fnstsw ax; fistp dword ptr [rbx]; mov eax, [rbx]");
}

static void test_short_strings_are_compared_in_unknown_registers(void) {
  if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw"))
    return;
  GOES_ON("mov eax, 7; kmovd k2, eax; vmovdqu8 ymm18%{k2%}, [rbx];"
          "vpcmpb k1%{k2%}, ymm18, [rsi], 4; kmovd eax, k1");
  STOPS("mov eax, 7; kmovd k2, eax; vmovdqu8 ymm18%{k2%}, [rbx]; kaddd k2, k2, k2;"
        "vpcmpb k1%{k2%}, ymm18, [rsi], 4; kmovd eax, k1",
        4);
}

// The loop ends once xmm0, which grows by one, is above xmm1.
static void test_recalled_operands_lead_only_where_a_burst_has_been(void) {
  struct impostor loop =
      ASSEMBLE("1: inc rcx; cvtsi2sd xmm0, rcx; ucomisd xmm0, xmm1; jbe 1b; int3");
  struct user_fpregs_struct known = *(const struct user_fpregs_struct *)loop.state.xsave;
  memcpy(&known.xmm_space[4], &(double){1e6}, sizeof(double));
  loop.state.xsave = &known;
  loop.state.registers.rcx = 0;
  CHECK_EQUAL(run(without_vectors(loop))->runs.count, 1);
  run(loop);
  CHECK(run(without_vectors(loop))->runs.count > 100 && emulation.end == END_OF_TIME);
  loop.state.registers.rcx = 1000000 - 50;
  CHECK(run(without_vectors(loop))->runs.count > 100);
  CHECK(!interpreter->failed && interpreter->next_address == IMPOSTOR_CODE);
}

// Each round looks for a minimum that the sample lacks, and only the last branch depends on it.
static void test_a_guess_holds_up_only_the_branches_that_it_decides(void) {
  struct impostor loop = without_vectors(ASSEMBLE(
      "mov ecx, 50; 1: cvtsi2ss xmm0, ecx; comiss xmm1, xmm0; minss xmm1, xmm0; cmova edx, ecx;"
      "dec ecx; jnz 1b; push rdx; jmp 2f; nop; 2: pop rax; test eax, eax; jz 3f; nop; 3: nop"));
  CHECK_EQUAL(run(loop)->runs.count, 51);
  CHECK_EQUAL(emulation.end, END_AT_UNKNOWN);
  CHECK_EQUAL(left_of(loop), 7);
}

static void test_code_near_a_system_call_is_cold(void) {
  run(ASSEMBLE(".rept 100; jmp 1f; nop; 1: inc eax; .endr; int3"));
  uint32_t warm = emulation.nanoseconds;
  run(ASSEMBLE(".rept 100; jmp 1f; nop; 1: inc eax; .endr; syscall"));
  CHECK(emulation.nanoseconds > 3 * warm);
}

static void test_a_system_call_says_where_it_returns(void) {
  run(ASSEMBLE("push rax; syscall; nop"));
  CHECK_EQUAL(emulation.end, END_AT_CALL);
  CHECK_EQUAL(emulation.return_address, IMPOSTOR_CODE + 3);
  CHECK_EQUAL(emulation.stack_pointer, bait_address() - 8);
  CHECK(sprof_emulator_follows_call(&pages, IMPOSTOR_CODE + 3));
  CHECK(!sprof_emulator_follows_call(&pages, IMPOSTOR_CODE + 4));
}

static void test_usual_outcomes_of_calls_are_assumed(void) {
  assumes_calls = true;
  YIELDS("mov eax, 1; mov edx, 12; syscall", 12); // write
  REFUSED("syscall");                             // exit_group
  // What a read gives leads only where a burst has been, and the second in a row may well fail.
  struct impostor reading = ASSEMBLE("xor eax, eax; mov edx, 8; syscall; cmp eax, [rsi + 8]; jz 1f;"
                                     "cmp eax, [rsi + 4]; jz 1f; inc edx; 1: jmp 2f; 2: int3");
  CHECK_EQUAL(left_of(reading), 10);
  CHECK_EQUAL(emulation.end, END_OF_TIME);
  struct impostor after = reading;
  after.state.registers.rip += 9;
  run(after);
  CHECK_EQUAL(left_of(reading), 1);
  CHECK_EQUAL(left_of(ASSEMBLE("mov edx, 8; xor eax, eax; syscall; xor eax, eax; syscall")), 2);
  assumes_calls = false;
}

static double branches_per_nanosecond(struct impostor impostor) {
  run(impostor);
  return (double)burst.runs.count * sprof_weight_of((struct plan){1.0 / sprof_burst_nanoseconds,
                                                                  sprof_burst_nanoseconds, 1, 0},
                                                    emulation);
}

#define RATE(text) branches_per_nanosecond(ASSEMBLE(text))

static void test_spinning_counts_for_little(void) {
  double little = RATE("1: inc rax; jmp 1b") / 100;
  CHECK(RATE("1: inc rax; pause; jmp 1b") < little);
  CHECK(RATE("1: cmp rax, [rbx]; jne 1b") < little);
  CHECK(RATE("1: mov eax, 1; xchg [rbx], eax; jmp 1b") < little);
  CHECK(RATE("1: call 2f; call 2f; jmp 1b; 2: ret") < little);
  // These do change something.
  CHECK(run(ASSEMBLE("1: inc qword ptr [rbx]; xor eax, eax; jmp 1b"))->runs.count > 500);
  CHECK(run(ASSEMBLE("movq xmm1, rbx; 1: paddq xmm0, xmm1; jmp 1b"))->runs.count > 500);
}

// The loops of a pair differ only in what the processor has to wait for.
static void test_slow_code_stands_for_more_time(void) {
  CHECK(RATE("1: imul rcx, rbx, 3; imul rdx, rbx, 3; inc rax; jmp 1b") >
        3 * RATE("1: imul rcx, rdx, 3; imul rdx, rcx, 3; inc rax; jmp 1b"));
  CHECK(RATE("1: addsd xmm0, xmm1; inc rax; jmp 1b") >
        3 * RATE("1: divsd xmm0, xmm1; inc rax; jmp 1b"));
  CHECK(RATE("1: mov ecx, [rbx]; mov [rbx + 8], ecx; inc rax; jmp 1b") >
        2 * RATE("1: mov ecx, [rbx]; mov [rbx], ecx; inc rax; jmp 1b"));
  // The low bit of this generator alternates, and the high one is random.
  CHECK(RATE("1: imul eax, eax, 69069; inc eax; bt eax, 0; jc 1b; jmp 1b") >
        2 * RATE("1: imul eax, eax, 69069; inc eax; bt eax, 31; jc 1b; jmp 1b"));
  CHECK(RATE("1: mov rcx, [rbx + 8 * rax]; sub rcx, rsi; lea rax, [rax + rcx + 1]; jmp 1b") >
        3 * RATE("1: mov rcx, [rbx + 8 * rax]; sub rcx, rsi; lea rax, [rax + rcx + 999]; jmp 1b"));
}

static void test_every_burst_is_short(void) {
  run(ASSEMBLE("or rcx, -1; rep stosq"));
  CHECK(pages.count < MAX_PAGES);
  run(ASSEMBLE("1: add rbx, 4096; mov al, [rbx]; jmp 1b"));
  CHECK(pages.count <= MAX_PAGES);
  CHECK(run(ASSEMBLE("1: inc rax; jmp 1b"))->runs.count <= MAX_WORK);
}

static void test_much_new_code_takes_several_bursts(void) {
  // Each of these needs a stub of its own.
  struct impostor impostor =
      ASSEMBLE(".set .Ln, 1000; .rept 500; sbb rax, .Ln; .set .Ln, .Ln + 1; .endr");
  size_t bursts = 1;
  while (left_of(impostor) && bursts < 100)
    bursts++;
  CHECK(bursts > 1 && bursts < 10);
}

static void test_32_bit_threads_are_left_alone(void) {
  struct impostor impostor = ASSEMBLE("nop");
  struct sprof_registers registers;
  CHECK(sprof_registers_set(&registers, &impostor.state.registers, NULL, 0));
  impostor.state.registers.cs = 0x23;
  CHECK(!sprof_registers_set(&registers, &impostor.state.registers, NULL, 0));
}

// More distinct instructions than the caches hold.
static void test_caches_are_emptied_in_time(void) {
  uint8_t code[600];
  for (uint32_t number = 0; number < 30000 && !test_failed;) {
    uint64_t sum = 0;
    memcpy(code, "\x31\xc0\xf8\x90\x90\x90", 7); // xor eax, eax; clc
    for (size_t at = 6; at < sizeof code; at += 6, sum += number++) {
      memcpy(code + at, "\x48\x15", 3); // adc rax, number
      memcpy(code + at + 2, &number, sizeof number);
    }
    CHECK_EQUAL(result_of(impostor_of(code, sizeof code)), sum);
  }
}

static void test_random_code_does_no_harm(void) {
  uint64_t seed = 1;
  size_t started = 0;
  for (size_t round = 0; round < 20000 && !test_failed; round++) {
    uint8_t code[48];
    for (size_t i = 0; i < sizeof code; i++)
      code[i] = random_below(&seed, 5) ? random_below(&seed, 256) : 0x0f;
    started += run(impostor_of(code, sizeof code))->runs.count > 0;
  }
  CHECK(started > 10000);
}

static enum page_kind read_nops(void *context, uint64_t address, enum access access,
                                uint8_t *page) {
  (void)context, (void)address, (void)access;
  memset(page, 0x90, SPROF_PAGE_SIZE);
  return PAGE_VARIABLE;
}

static void test_code_does_not_wrap_around(void) {
  struct impostor impostor = impostor_of("", 0);
  impostor.state.registers.rip = UINT64_MAX;
  emulate(&impostor.state, (struct page_reader){.read = read_nops});
  CHECK_EQUAL(burst.runs.count, 0);
}

int main(void) {
  if (!CHECK_OK(emulation_start()))
    return 1;
  RUN(test_ways_into_the_kernel_are_refused);
  RUN(test_changes_to_the_thread_are_refused);
  RUN(test_hidden_and_large_accesses_are_refused);
  RUN(test_stores_stay_private);
  RUN(test_bit_numbers_reach_only_the_copy);
  RUN(test_the_stack_pointer_is_only_a_number);
  RUN(test_faults_end_the_burst);
  RUN(test_masked_access_may_touch_a_hole);
  RUN(test_gathers_and_scatters_stay_private);
  RUN(test_the_recorders_own_faults_still_kill);
  RUN(test_code_does_not_wrap_around);
  RUN(test_runs_end_at_taken_branches);
  RUN(test_a_call_shows_its_third_argument);
  RUN(test_changed_code_is_noticed);
  RUN(test_constant_code_is_read_once_for_each_version);
  RUN(test_unknown_values_decide_nothing);
  RUN(test_short_strings_are_compared_in_unknown_registers);
  RUN(test_recalled_operands_lead_only_where_a_burst_has_been);
  RUN(test_a_guess_holds_up_only_the_branches_that_it_decides);
  RUN(test_code_near_a_system_call_is_cold);
  RUN(test_a_system_call_says_where_it_returns);
  RUN(test_usual_outcomes_of_calls_are_assumed);
  RUN(test_spinning_counts_for_little);
  RUN(test_slow_code_stands_for_more_time);
  RUN(test_every_burst_is_short);
  RUN(test_much_new_code_takes_several_bursts);
  RUN(test_32_bit_threads_are_left_alone);
  RUN(test_caches_are_emptied_in_time);
  RUN(test_random_code_does_no_harm);
  sprof_emulator_destroy(emulator);
}

#else

#include "collect/emulate/burst.h"

static void test_there_is_no_engine(void) {
  struct sprof_engine *engine;
  CHECK_ERROR(sprof_engine_create(SPROF_USUAL_CODE_CACHE, &engine), "x86-64");
}

int main(void) {
  RUN(test_there_is_no_engine);
}

#endif
