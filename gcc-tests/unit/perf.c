#include "collect/perf/perf.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "../inputs/perf-writer.h"
#include "check.h"
#include "support/table.h"

#define CLOCK perf_attribute(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, 0)
#define BRANCHES(filter) perf_attribute(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, filter)

// What the latest call of finish() found.
static struct sprof_recording *recording;
static struct sprof_perf_facts facts;
static char notices[1000];

static void note(const char *message) {
  strncat(notices, message, sizeof notices - strlen(notices) - 1);
}

// Process 1 has /app at 0x10000, from offset 0x1000.
static FILE *begin(struct perf_event_attr attribute) {
  FILE *out = fdopen(memfd_create("perf.data", 0), "w+");
  perf_begin(out);
  perf_event(out, attribute, 1);
  perf_map(out, perf_at(1, 1), 0x10000, 0x300000, 0x1000, "/app");
  return out;
}

static struct sprof_error *finish(FILE *file) {
  sprof_recording_destroy(recording);
  recording = NULL;
  notices[0] = '\0';
  uint8_t magic[SPROF_PERF_MAGIC_SIZE];
  rewind(file);
  CHECK(read(fileno(file), magic, sizeof magic) == sizeof magic);
  struct sprof_error *error = sprof_perf_read(
      fileno(file), magic, &(struct sprof_perf_options){.notice = note}, &facts, &recording);
  fclose(file);
  return error;
}

static const struct sprof_object *object_at(const char *path) {
  sprof_foreach (object, &recording->objects)
    if (!strcmp(object->path, path))
      return object;
  return recording->objects.items;
}

static uint64_t tally(enum sprof_tally_kind kind, const char *path, uint64_t from, uint64_t to) {
  if (!recording)
    return UINT64_MAX;
  uint32_t object = (uint32_t)(object_at(path) - recording->objects.items);
  const sprof_address key[] = {sprof_address_of(object, from), sprof_address_of(object, to)};
  const struct sprof_tally *found = sprof_table_find(recording->tallies[kind], key, sizeof key);
  return found ? found->count : 0;
}

static uint64_t ticks(const char *path, uint64_t offset) {
  return tally(SPROF_TICK, path, offset, offset);
}

static void tick(FILE *out, uint32_t pid, uint64_t time, uint64_t ip) {
  perf_sample(out, perf_at(pid, time), ip, NULL, 0);
}

static void mappings_replace_what_they_overlap(void) {
  FILE *out = begin(CLOCK);
  tick(out, 1, 2, 0x20010);
  perf_map(out, perf_at(1, 3), 0x20000, 0x1000, 0, "/lib");
  perf_map(out, perf_at(1, 3), 0x30000, 0x1000, 0, "//anon");
  for (uint64_t ip = 0x10010; ip <= 0x40010; ip += 0x10000)
    tick(out, 1, 4, ip);
  CHECK_OK(finish(out));
  CHECK_EQUAL(ticks("/app", 0x11010), 1);
  CHECK_EQUAL(ticks("/app", 0x1010), 1);
  CHECK_EQUAL(ticks("/lib", 0x10), 1);
  CHECK_EQUAL(ticks("[no file]", 0), 1);
  CHECK_EQUAL(ticks("/app", 0x31010), 1);
}

static void fork_copies_and_exec_forgets(void) {
  FILE *out = begin(CLOCK);
  const uint32_t ids[] = {2, 1, 2, 1, 0, 0};
  perf_change(out, PERF_RECORD_FORK, 0, perf_at(1, 2), ids, sizeof ids, NULL);
  perf_map(out, perf_at(1, 3), 0x10000, 0x1000, 0, "/later");
  perf_change(out, PERF_RECORD_COMM, 0, perf_at(2, 3), ids, 8, "renamed");
  tick(out, 2, 4, 0x10008);
  perf_change(out, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, perf_at(2, 5), ids, 8, "new");
  tick(out, 2, 6, 0x10008);
  tick(out, 1, 6, 0x10008);
  CHECK_OK(finish(out));
  CHECK_EQUAL(ticks("/app", 0x1008), 1);
  CHECK_EQUAL(ticks("[no file]", 0), 1);
  CHECK_EQUAL(ticks("/later", 8), 1);
}

static void records_apply_in_order_of_time(void) {
  FILE *out = begin(CLOCK);
  tick(out, 1, 30, 0x10008);
  perf_head(out, PERF_ROUND, 0, 0);
  perf_map(out, perf_at(1, 20), 0x10000, 0x1000, 0, "/lib");
  tick(out, 1, 10, 0x10010);
  perf_head(out, PERF_ROUND, 0, 0);
  CHECK_OK(finish(out));
  CHECK_EQUAL(ticks("/lib", 8), 1);
  CHECK_EQUAL(ticks("/app", 0x1010), 1);
}

static void changes_without_a_time_keep_their_place(void) {
  struct perf_event_attr attribute = CLOCK;
  attribute.sample_id_all = 0;
  FILE *out = begin(attribute);
  tick(out, 1, 10, 0x10010);
  perf_map(out, perf_at(1, 0), 0x10000, 0x1000, 0, "/lib");
  tick(out, 1, 30, 0x10008);
  CHECK_OK(finish(out));
  CHECK_EQUAL(ticks("/app", 0x1010), 1);
  CHECK_EQUAL(ticks("/lib", 8), 1);
}

static void a_long_recording_needs_no_rounds(void) {
  enum { DEPTH = 1000, SAMPLES = 2400 };
  static struct perf_branch stack[DEPTH];
  FILE *out = begin(BRANCHES(PERF_SAMPLE_BRANCH_ANY));
  for (uint64_t i = 0; i < SAMPLES; i++) {
    for (size_t j = 0; j < DEPTH; j++)
      stack[j] = (struct perf_branch){0x10020 + i % 2, 0x10000, 0};
    perf_sample(out, perf_at(1, 2 + (i % 2 ? i : SAMPLES - i)), 0, stack, DEPTH);
  }
  CHECK_OK(finish(out));
  CHECK_EQUAL(tally(SPROF_RANGE, "/app", 0x1000, 0x1020), (DEPTH - 1) * SAMPLES / 2);
  CHECK_EQUAL(tally(SPROF_BRANCH, "/app", 0x1021, 0x1000), DEPTH * SAMPLES / 2);
}

static void the_kernel_is_in_every_process(void) {
  const uint64_t text = 0xffffffff81000000;
  FILE *out = begin(CLOCK);
  perf_map(out, perf_at(UINT32_MAX, 0), 0, text + 0x10000, text, "[kernel.kallsyms]_stext");
  tick(out, 1, 2, text + 0x40);
  tick(out, 1, 3, 0x10008);
  tick(out, 1, 4, 0x500000);
  tick(out, 7, 5, text + 0x40);
  if (!CHECK_OK(finish(out)))
    return;
  CHECK_EQUAL(ticks("[kernel.kallsyms]", 0x40), 2);
  CHECK_EQUAL(ticks("/app", 0x1008), 1);
  CHECK_EQUAL(ticks("[no file]", 0), 1);
  CHECK(object_at("[kernel.kallsyms]")->addressing == SPROF_KERNEL_OFFSETS);
  CHECK(object_at("[kernel.kallsyms]")->from_stext);
}

static void build_ids_may_come_last(void) {
  FILE *out = begin(CLOCK);
  tick(out, 1, 2, 0x10000);
  perf_record(out, PERF_BUILD_ID, PERF_RECORD_MISC_USER,
              "\0\0\0\0sixteen bytes id\0\0\0\0\0\0\0\0/app", 33);
  if (!CHECK_OK(finish(out)))
    return;
  CHECK_EQUAL(object_at("/app")->build_id_size, 16);
  CHECK(!memcmp(object_at("/app")->build_id, "sixteen bytes id", 16));
}

static void impossible_branches_are_dropped(void) {
  const struct perf_branch stack[] = {
      {0x10010, 0x10100, 0},            // a far jump, which the processor reported twice
      {0x10010, 0x10100, 0},            //
      {0x10500, 0x10600, 1 << 24},      // on the wrong path
      {0x10200, 0x10000, 0},            // gives a range up to 0x10010
      {0x10700, 0x10300, 0},            // gives one that runs backwards
      {0, 0, 0},                        // empty
      {0x210000, 0x10680, 0},           // gives none
      {0x10900, 0x10800, 0},            // gives one of 2 MiB
      {0xffffffff81000000, 0x10880, 0}, // returns from an interrupt, and gives a range
  };
  FILE *out = begin(BRANCHES(PERF_SAMPLE_BRANCH_ANY));
  perf_sample(out, perf_at(1, 2), 0, stack, sizeof stack / sizeof *stack);
  if (!CHECK_OK(finish(out)))
    return;
  CHECK(recording->source == SPROF_SOURCE_BRANCH_RECORDS);
  CHECK_EQUAL(tally(SPROF_BRANCH, "/app", 0x1010, 0x1100), 1);
  CHECK_EQUAL(tally(SPROF_RANGE, "/app", 0x1000, 0x1010), 1);
  CHECK_EQUAL(tally(SPROF_RANGE, "/app", 0x1880, 0x1900), 1);
  CHECK_EQUAL(sprof_table_count(recording->tallies[SPROF_RANGE]), 2);
  CHECK_EQUAL(sprof_table_count(recording->tallies[SPROF_BRANCH]), 5);
  CHECK_EQUAL(facts.branches, 9);
  CHECK_EQUAL(facts.impossible, 5);
  CHECK(strstr(notices, "dropped 5 impossible"));
}

static void filtered_stacks_give_no_ranges(void) {
  const struct perf_branch calls[] = {{0x10020, 0x10100, 0}, {0x10200, 0x10000, 0}};
  FILE *out = begin(BRANCHES(PERF_SAMPLE_BRANCH_ANY_CALL));
  perf_sample(out, perf_at(1, 2), 0x10104, calls, 2);
  CHECK_OK(finish(out));
  CHECK_EQUAL(tally(SPROF_RANGE, "/app", 0x1000, 0x1020), 0);
  CHECK_EQUAL(ticks("/app", 0x1104), 1);
  CHECK(strstr(notices, "record with -b"));
}

static void the_stack_is_found_behind_other_fields(void) {
  struct perf_event_attr attribute = BRANCHES(PERF_SAMPLE_BRANCH_ANY | 1 << 17);
  attribute.sample_type |= PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW;
  attribute.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED;
  const uint64_t body[] = {0x10104, 1,       2, 1,                   // address, process, time, id
                           2,       9,       9, 1,       9,       2, // two counters
                           1,       0x10104,                         // a call chain
                           4,                                        // raw data
                           2,       9,                               // depth and index
                           0x10020, 0x10100, 0, 0x10200, 0x10000, 0};
  FILE *out = begin(attribute);
  perf_record(out, PERF_RECORD_SAMPLE, 0, body, sizeof body);
  CHECK_OK(finish(out));
  CHECK_EQUAL(tally(SPROF_RANGE, "/app", 0x1000, 0x1020), 1);
}

static void only_the_best_event_counts(void) {
  FILE *out = begin(perf_attribute(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0));
  perf_event(out, perf_attribute(PERF_TYPE_HARDWARE, UINT64_C(4) << 32, 0), 2);
  perf_event(out, perf_attribute(PERF_TYPE_HARDWARE, UINT64_C(8) << 32, 0), 3);
  perf_event(out, CLOCK, 4);
  static const uint64_t ids[] = {1, 1, 4, 2, 1, 3, 4};
  for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
    perf_sample(out, (struct perf_stamp){1, 1, 2 + i, ids[i]}, 0x10000 + ids[i], NULL, 0);
  CHECK_OK(finish(out));
  for (uint64_t id = 1; id <= 4; id++)
    CHECK_EQUAL(ticks("/app", 0x1000 + id), id == 2 || id == 3);
  CHECK_EQUAL(facts.samples, 7);
  CHECK(strstr(notices, "only the 2 samples"));
}

static void losses_are_reported_once(void) {
  FILE *out = begin(CLOCK);
  const uint64_t lost[] = {1, 42};
  perf_change(out, PERF_RECORD_LOST, 0, perf_at(1, 2), lost, 16, NULL);
  perf_change(out, PERF_RECORD_LOST_SAMPLES, 0, perf_at(1, 2), lost + 1, 8, NULL);
  perf_record(out, 9999, 0, "an unknown record", 17);
  tick(out, 1, 3, 0x10000);
  CHECK_OK(finish(out));
  CHECK_EQUAL(facts.lost, 42);
  CHECK(strstr(notices, "lost 42 samples"));
}

static void a_trace_alone_is_refused(void) {
  FILE *out = begin(CLOCK);
  perf_record(out, PERF_TRACE, 0, &(uint64_t){5}, 8);
  fputs("trace", out);
  CHECK_ERROR(finish(out), "perf inject");
  CHECK_ERROR(finish(begin(CLOCK)), "no samples");
}

// Spreads `count` copies of a record over compressed records of `piece` bytes.
static void write_compressed(FILE *out, const void *record, size_t size, size_t count,
                             size_t piece) {
  SPROF_AUTO struct sprof_buffer plain = {0};
  while (count--)
    sprof_write_bytes(&plain, record, size);
  SPROF_AUTO uint8_t *packed = SPROF_NEW(uint8_t, 1 << 16);
  size_t packed_size = ZSTD_compress(packed, 1 << 16, plain.items, plain.count, 1);
  for (size_t at = 0; CHECK(!ZSTD_isError(packed_size)) && at < packed_size; at += piece)
    perf_record(out, PERF_ZSTD, 0, packed + at,
                piece < packed_size - at ? piece : packed_size - at);
}

static void compressed_records_straddle(void) {
  const uint64_t sample[] = {UINT64_C(40) << 48 | PERF_RECORD_SAMPLE, 0x10008, 1, 2, 1};
  FILE *out = begin(CLOCK);
  write_compressed(out, sample, sizeof sample, 10000, 7);
  CHECK_OK(finish(out));
  CHECK_EQUAL(ticks("/app", 0x1008), 10000);

  out = begin(CLOCK);
  write_compressed(out, sample, sizeof sample - 1, 1, 100);
  CHECK_ERROR(finish(out), "cut off within a compressed record");
}

static void limits_are_enforced(void) {
  static const uint64_t padding[4096] = {UINT64_C(32768) << 48 | 9999};
  FILE *out = begin(CLOCK);
  write_compressed(out, padding, sizeof padding, 1500, 60000);
  CHECK_ERROR(finish(out), "more than 2000 times");

  out = begin(CLOCK);
  for (uint64_t i = 0; i < 1 << 14; i++)
    perf_map(out, perf_at(1, 2), (i + 1) << 24, 0x1000, 0, "/lib");
  CHECK_ERROR(finish(out), "too many mappings");
}

static void damage_is_an_error(void) {
  FILE *out = begin(CLOCK);
  perf_head(out, PERF_RECORD_SAMPLE, 0, 32);
  CHECK_ERROR(finish(out), "cut off at byte");

  out = begin(CLOCK);
  fwrite(&(uint64_t){0}, 8, 1, out);
  CHECK_ERROR(finish(out), "impossible size");

  out = begin(BRANCHES(PERF_SAMPLE_BRANCH_ANY));
  perf_record(out, PERF_RECORD_SAMPLE, 0, (uint64_t[]){0, 1, 2, 1, UINT64_C(1) << 61}, 40);
  CHECK_ERROR(finish(out), "too short");

  out = begin(CLOCK);
  perf_record(out, PERF_ZSTD, 0, "not compressed", 14);
  CHECK_ERROR(finish(out), "damaged compressed data");
}

int main(void) {
  RUN(mappings_replace_what_they_overlap);
  RUN(fork_copies_and_exec_forgets);
  RUN(records_apply_in_order_of_time);
  RUN(changes_without_a_time_keep_their_place);
  RUN(a_long_recording_needs_no_rounds);
  RUN(the_kernel_is_in_every_process);
  RUN(build_ids_may_come_last);
  RUN(impossible_branches_are_dropped);
  RUN(filtered_stacks_give_no_ranges);
  RUN(the_stack_is_found_behind_other_fields);
  RUN(only_the_best_event_counts);
  RUN(losses_are_reported_once);
  RUN(a_trace_alone_is_refused);
  RUN(compressed_records_straddle);
  RUN(limits_are_enforced);
  RUN(damage_is_an_error);
  sprof_recording_destroy(recording);
}
