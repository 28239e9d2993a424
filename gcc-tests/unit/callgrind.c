#include "collect/callgrind/callgrind.h"

#include "check.h"
#include "support/table.h"

#define HEADER "positions: instr line\nevents: Dr Ir\n"

static struct sprof_recording *recording;

static struct sprof_error *parse(const char *text) {
  sprof_recording_destroy(recording);
  recording = sprof_recording_create(SPROF_SOURCE_EXACT);
  return sprof_callgrind_parse(text, strlen(text), recording);
}

static uint64_t tally(enum sprof_tally_kind kind, sprof_address from, sprof_address to) {
  const sprof_address key[] = {from, to};
  const struct sprof_tally *found = sprof_table_find(recording->tallies[kind], key, sizeof key);
  return found ? found->count : 0;
}

#define A(offset) sprof_address_of(1, (offset))
#define B(offset) sprof_address_of(2, (offset))
#define RUNS(address) tally(SPROF_RANGE, (address), (address))

static void positions_are_relative_but_targets_move_nothing(void) {
  CHECK_OK(parse(HEADER "ob=(7) /a\nfn=(1) f\n0x100 9 0 5\n+2 * 1 5\njcnd=3/5 +14 -1\n* *\n"
                        "+2 +1 0 2\njump=2 256 9\n* *\n-4 * 0 1\n+1 *\ntotals: 1 13\n"));
  CHECK_EQUAL(RUNS(A(0x100)), 6);
  CHECK_EQUAL(RUNS(A(0x104)), 2);
  CHECK_EQUAL(tally(SPROF_BRANCH, A(0x102), A(0x110)), 3);
  CHECK_EQUAL(tally(SPROF_BRANCH, A(0x104), A(0x100)), 2);
}

static void a_callee_object_holds_for_one_call(void) {
  CHECK_OK(parse(HEADER "ob=(1) /a\n16 1 0 4\ncob=(2) /b\ncalls=3 32 1\n* * 0 900\n"
                        "calls=1 48 1\n* * 0 50\nob=(2)\n32 1 0 3\ntotals: 0 7\n"));
  CHECK_EQUAL(RUNS(A(16)), 4);
  CHECK_EQUAL(RUNS(B(32)), 3);
  CHECK_EQUAL(tally(SPROF_BRANCH, A(16), B(32)), 3);
  CHECK_EQUAL(tally(SPROF_BRANCH, A(16), A(48)), 1);
}

static void a_string_instruction_runs_once(void) {
  CHECK_OK(parse(HEADER "ob=/a\n16 1 0 21\njcnd=20/21 * *\n* *\ntotals: 0 21\n"));
  CHECK_EQUAL(RUNS(A(16)), 1);
  CHECK_EQUAL(sprof_table_count(recording->tallies[SPROF_BRANCH]), 0);
}

static void calls_pass_through_stubs(void) {
  CHECK_OK(parse(HEADER "ob=(1) /a\n16 1 0 9\ncob=(2) ???\ncalls=9 0x109030 0\n* * 0 99\n"
                        "ob=(2)\n0x109034 0 0 9\ncob=(3) /b\ncalls=8 32 1\n* * 0 80\n"
                        "jump=1 +6 0\n* *\ntotals: 0 18\n"));
  CHECK_EQUAL(tally(SPROF_BRANCH, A(16), B(32)), 9);
}

static void skipped_stubs_are_not_charged_to_the_call(void) {
  CHECK_OK(parse(HEADER "ob=/a\n16 1 0 9\ncalls=9 32 1\n* * 0 99\n* * 0 13\n"
                        "* * 0 2\ncalls=2 32 1\n* * 0 22\n* * 0 2\ntotals: 0 26\n"));
  CHECK_EQUAL(RUNS(A(16)), 11);
}

static void text_may_be_saved_in_any_way(void) {
  CHECK_OK(
      parse("\xef\xbb\xbfpositions: instr \r\n\r\nevents: Ir\r\nob=/a b \r\n16 4 \r\ntotals: 4"));
  CHECK_EQUAL(RUNS(A(16)), 4);
  CHECK(!strcmp(recording->objects.items[1].path, "/a b"));
}

static void damage_is_reported_and_adds_nothing(void) {
  CHECK_ERROR(parse("positions: line\nevents: Ir\n1 2\n"), "--dump-instr=yes");
  CHECK_ERROR(parse(HEADER "ob=(3)\n"), "line 3: an object that was never named");
  CHECK_ERROR(parse(HEADER "ob=/a\n16 x\n"), "line 4: a damaged line");
  CHECK_ERROR(parse(HEADER "ob=/a\ncalls=1\n"), "line 4: a damaged call");
  CHECK_ERROR(parse(HEADER "ob=/a\n16 1 0 4\ntotals: 0 5\n"), "line 5: the counts do not add up");
  CHECK_ERROR(parse(HEADER "ob=/a\n16 1 0 4\n"), "cut off");
  CHECK_EQUAL(RUNS(A(16)), 0);
}

int main(void) {
  RUN(positions_are_relative_but_targets_move_nothing);
  RUN(a_callee_object_holds_for_one_call);
  RUN(a_string_instruction_runs_once);
  RUN(calls_pass_through_stubs);
  RUN(skipped_stubs_are_not_charged_to_the_call);
  RUN(text_may_be_saved_in_any_way);
  RUN(damage_is_reported_and_adds_nothing);
  sprof_recording_destroy(recording);
}
