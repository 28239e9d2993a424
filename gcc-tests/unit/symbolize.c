// The parts of lib/symbolize that need no binary.
#include <elf.h>
#include <math.h>
#include <stdlib.h>

#include "binary/elf_file.h"
#include "binary/instruction.h"
#include "binary/operands.h"
#include "check.h"
#include "flow/loops.h"
#include "symbolize/coverage.h"
#include "symbolize/dwarf/producer.h"
#include "symbolize/ticks/tick_graph.h"

enum { SPACE = 60, MAX_RANGES = 12 };

static void check_span(const struct sprof_coverage *coverage, const struct sprof_tally *ranges,
                       size_t count, uint64_t begin, uint64_t end) {
  uint64_t runs = 0, earliest = UINT64_MAX, seen = 0;
  for (const struct sprof_tally *range = ranges; range < ranges + count; range++) {
    if (range->from <= begin && begin <= range->to)
      runs += range->count;
    if (range->count && begin < end && range->from < end && range->to >= begin &&
        range->first_seen < earliest)
      earliest = range->first_seen;
  }
  CHECK_EQUAL(sprof_coverage_count(coverage, begin), runs);
  CHECK_EQUAL(sprof_coverage_touches(coverage, begin, end, &seen) ? seen : UINT64_MAX, earliest);
}

static void coverage_agrees_with_its_ranges(void) {
  for (uint64_t round = 0, seed = 1; round < 300 && !test_failed; round++) {
    struct sprof_tally ranges[MAX_RANGES];
    size_t count = random_below(&seed, MAX_RANGES);
    for (size_t i = 0; i < count; i++) {
      ranges[i].from = random_below(&seed, SPACE);
      ranges[i].to = ranges[i].from + random_below(&seed, 9);
      ranges[i].count = random_below(&seed, 5);
      ranges[i].first_seen = random_below(&seed, 20);
    }
    struct sprof_coverage *coverage = sprof_coverage_create(ranges, count);
    for (uint64_t begin = 0; begin < SPACE + 10; begin++)
      check_span(coverage, ranges, count, begin, begin + random_below(&seed, 12));
    sprof_coverage_destroy(coverage);
  }
}

static void coverage_saturates(void) {
  const struct sprof_tally ranges[] = {{0, 9, UINT64_MAX - 1, 0}, {5, 20, 7, 0}};
  struct sprof_coverage *coverage = sprof_coverage_create(ranges, 2);
  CHECK_EQUAL(sprof_coverage_count(coverage, 9), UINT64_MAX);
  CHECK_EQUAL(sprof_coverage_count(coverage, 10), 7);
  sprof_coverage_destroy(coverage);
}

static void build_ids_allow_for_perfs_twenty_bytes(void) {
  const uint8_t bytes[32] = {1, 2, 3, 4, 5, 6, 7, 8, [25] = 9};
#define ID(size) ((struct sprof_build_id){bytes, (size)})
  CHECK(sprof_build_id_equal(ID(8), ID(20)));
  CHECK(sprof_build_id_equal(ID(32), ID(20)));
  CHECK(!sprof_build_id_equal(ID(4), ID(20)));
  CHECK(!sprof_build_id_equal(ID(8), ID(16)));
  CHECK(!sprof_build_id_equal(ID(0), ID(0)));
}

static bool unpacks_to(const char *producer, uint32_t packed, uint32_t base, uint32_t factor) {
  struct sprof_discriminator found = sprof_discriminator_decode(
      sprof_producer_parse(producer, SPROF_PREFIX_CODED).discriminators, packed);
  return equal(found.base, base) && equal(found.factor, factor);
}

static void discriminators_follow_the_producer(void) {
  CHECK(unpacks_to("GNU C++17 16.2.0 -O2", 66561, 1, 4));
  CHECK(unpacks_to("GNU Fortran2008 14.1.0", 66561, 66561, 1));
  CHECK(unpacks_to("Debian clang version 19.1.7", 2050, 1, 8));
  CHECK(unpacks_to("clang version 14", 1 << 7 | 1 << 6 | 8 << 1, 40, 1));
  CHECK(unpacks_to("clang version 14", 4 << 2 | 1, 0, 4));
  CHECK_EQUAL(sprof_discriminator_decode(SPROF_FLOW_SENSITIVE, 0x4103).base, 3);
}

static bool decodes_as(unsigned machine, uint32_t bytes, enum sprof_control control,
                       uint64_t target) {
  struct sprof_instruction found =
      sprof_instruction_decode(machine, sprof_cursor_over(&bytes, sizeof bytes), 0x1000);
  return equal(found.control, control) && equal(found.target, target);
}

static void branches_are_decoded(void) {
  CHECK(decodes_as(EM_X86_64, 0xfc75, SPROF_BRANCHES, 0xffe));
  CHECK(decodes_as(EM_X86_64, 0xe0ff, SPROF_JUMPS, 0));
  CHECK(decodes_as(EM_386, 0xc340, SPROF_GOES_ON, 0)); // inc, which is a prefix in 64 bits
  CHECK(decodes_as(EM_X86_64, 0xc340, SPROF_LEAVES, 0));
  CHECK(decodes_as(EM_AARCH64, 0x17ffffff, SPROF_JUMPS, 0xffc));
  CHECK(decodes_as(EM_AARCH64, 0x94000004, SPROF_CALLS, 0x1010));
  CHECK(decodes_as(EM_AARCH64, 0x54ffffa1, SPROF_BRANCHES, 0xff4));
  CHECK(decodes_as(EM_AARCH64, 0xb4000040, SPROF_BRANCHES, 0x1008));
  CHECK(decodes_as(EM_AARCH64, 0x3607ffe0, SPROF_BRANCHES, 0xffc));
  CHECK(decodes_as(EM_AARCH64, 0xd63f0020, SPROF_CALLS, 0));
  CHECK(decodes_as(EM_AARCH64, 0xd65f03c0, SPROF_LEAVES, 0));
  CHECK(decodes_as(EM_RISCV, 0x8082, SPROF_UNDECODED, 0));
}

// A diamond of 1000 runs, 900 of them by block 1. Block 2 is given `stall` more ticks at one place.
static void estimate_diamond(double stall, bool last_has_ticks, double runs[4]) {
  static const double costs[] = {10, 4, 20, 2}, truth[] = {1000, 900, 100, 1000};
  static const uint32_t ends[][2] = {{SPROF_OUTSIDE, 0}, {0, 1}, {0, 2}, {1, 3}, {2, 3},
                                     {3, SPROF_OUTSIDE}};
  struct sprof_tick_graph graph = {0};
  for (uint32_t block = 0; block < 4; block++) {
    sprof_push(&graph.blocks, (struct sprof_tick_block){.cost = costs[block]});
    for (int i = 0; i < costs[block] && (block < 3 || last_has_ticks); i++)
      sprof_push(&graph.instructions, (struct sprof_tick_instruction){
                                          block, truth[block] + (block == 2 && !i ? stall : 0)});
  }
  for (size_t i = 0; i < sizeof ends / sizeof *ends; i++)
    sprof_push(&graph.edges, (struct sprof_tick_edge){ends[i][0], ends[i][1], 0});
  sprof_tick_graph_estimate(&graph);
  for (size_t i = 0; i < 4; i++)
    runs[i] = graph.blocks.items[i].runs;
  free(graph.blocks.items);
  free(graph.edges.items);
  free(graph.instructions.items);
}

static bool is_near(double value, double truth, double tolerance) {
  return fabs(value - truth) <= tolerance * truth;
}

static void ticks_become_runs(void) {
  double runs[4];
  estimate_diamond(0, true, runs);
  CHECK(is_near(runs[0], 1000, 0.01) && is_near(runs[1], 900, 0.01) && is_near(runs[2], 100, 0.01));
  estimate_diamond(0, false, runs);
  CHECK(is_near(runs[3], runs[0], 0.05) && is_near(runs[3], 1000, 0.2));
  estimate_diamond(20000, true, runs);
  CHECK(is_near(runs[1], 900, 0.1) && is_near(runs[2], 100, 0.3));
}

// Entry, a loop of one block, and exit: 100 entries and 1000 rounds.
static void set_loop_entries(double entries, double runs[3], double *back) {
  static const struct sprof_tick_edge edges[] = {
      {SPROF_OUTSIDE, 0, 100}, {0, 1, 100}, {1, 1, 900}, {1, 2, 100}, {2, SPROF_OUTSIDE, 100}};
  struct sprof_tick_graph graph = {0};
  for (size_t i = 0; i < 3; i++)
    sprof_push(&graph.blocks, {1, i == 1 ? 1000 : 100});
  for (size_t i = 0; i < sizeof edges / sizeof *edges; i++)
    sprof_push(&graph.edges, edges[i]);
  sprof_tick_graph_set_entries(&graph, entries);
  for (size_t i = 0; i < 3; i++)
    runs[i] = graph.blocks.items[i].runs;
  *back = graph.edges.items[2].runs;
  free(graph.blocks.items);
  free(graph.edges.items);
}

static void loops_outlast_new_entries(void) {
  double runs[3], back;
  set_loop_entries(10, runs, &back);
  CHECK(is_near(runs[0], 10, 0.001) && is_near(runs[1], 1000, 0.001) &&
        is_near(runs[2], 10, 0.001) && is_near(back, 990, 0.001));
  set_loop_entries(5000, runs, &back);
  CHECK(is_near(runs[1], 5000, 0.001) && back < 1);
}

// Loop 1 holds loop 2, which has two latches; 6 loops by itself; 7 and 8 are both entered from 6.
static void loops_nest(void) {
  struct sprof_arc arcs[] = {{0, 1}, {1, 2}, {2, 3}, {3, 2}, {3, 4}, {4, 2}, {2, 5}, {5, 1},
                             {1, 6}, {6, 6}, {6, 7}, {6, 8}, {7, 8}, {8, 7}, {8, 9}};
  static const uint32_t depths[] = {0, 1, 2, 2, 2, 1, 1, 1, 1, 0};
  SPROF_AUTO struct sprof_nesting *nesting =
      sprof_find_loops(10, &(struct sprof_arcs){arcs, sizeof arcs / sizeof *arcs, 0});
  for (size_t i = 0; i < 10; i++)
    CHECK(nesting[i].depth == depths[i]);
  CHECK(nesting[4].innermost == 2 && nesting[4].outermost == 1 && nesting[2].outer == 1);
  CHECK(nesting[2].latches == 2 && nesting[1].latches == 1 && nesting[1].latch == 5);
}

// Linkers put this where a call for a thread-local variable was.
static void thread_pointers_are_decoded(void) {
  static const uint8_t x86[] = {0x64, 0x48, 0x8b, 0x04, 0x25, 0, 0, 0, 0};
  const uint32_t aarch64 = 0xd53bd041;
  CHECK(sprof_instruction_decode(EM_X86_64, sprof_cursor_over(x86, sizeof x86), 0).is_thread_local);
  CHECK(!sprof_instruction_decode(EM_X86_64, sprof_cursor_over(x86 + 1, sizeof x86 - 1), 0)
             .is_thread_local);
  CHECK(sprof_instruction_decode(EM_AARCH64, sprof_cursor_over(&aarch64, 4), 0).is_thread_local);
}

static void stubs_name_their_slots(void) {
  static const uint8_t x86[] = {0xf3, 0x0f, 0x1e, 0xfa, 0xf2, 0xff, 0x25, 0xf0, 0xff, 0xff, 0xff};
  static const uint32_t aarch64[] = {0x90000110, 0xf9400611}; // adrp 0x20 pages on; ldr [, #8]
  CHECK(sprof_operand_slot(EM_X86_64, sprof_cursor_over(x86, sizeof x86), 0x1000) == 0xffb);
  CHECK(sprof_operand_slot(EM_AARCH64, sprof_cursor_over(aarch64, sizeof aarch64), 0x1640) ==
        0x21008);
}

int main(void) {
  RUN(coverage_agrees_with_its_ranges);
  RUN(coverage_saturates);
  RUN(build_ids_allow_for_perfs_twenty_bytes);
  RUN(discriminators_follow_the_producer);
  RUN(branches_are_decoded);
  RUN(ticks_become_runs);
  RUN(loops_outlast_new_entries);
  RUN(loops_nest);
  RUN(thread_pointers_are_decoded);
  RUN(stubs_name_their_slots);
}
