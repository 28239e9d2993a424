// The file is made of words of the program's own size: a header of 0, 3, 0, the period and 0; then
// each stack's count, depth and addresses; then 0, 1, 0. The text of /proc/self/maps follows.
#include "collect/live/maps.h"
#include "collect/perf/spaces.h"
#include "pprof.h"
#include "support/lines.h"

// 0 if it is no such file.
static size_t word_size(const void *data, size_t size) {
  for (size_t word = 8; word >= 4; word /= 2) {
    struct sprof_cursor in = sprof_cursor_over(data, size);
    if (!sprof_read_fixed(&in, word) && sprof_read_fixed(&in, word) == 3 &&
        !sprof_read_fixed(&in, word) && sprof_read_fixed(&in, word) && !in.failure)
      return word;
  }
  return 0;
}

bool sprof_gperftools_recognize(const void *data, size_t size) {
  return word_size(data, size);
}

// False at the end of the stacks.
static bool read_stack(struct sprof_cursor *in, size_t word, uint64_t *count, uint64_t *address) {
  *count = sprof_read_fixed(in, word);
  uint64_t depth = sprof_read_fixed(in, word);
  *address = depth ? sprof_read_fixed(in, word) : 0;
  if (depth > 1)
    sprof_read_bytes(in, depth < UINT32_MAX ? (depth - 1) * word : UINT64_MAX);
  return !in->failure && *count;
}

static struct sprof_error *read_maps(struct sprof_cursor text, struct spaces *spaces,
                                     struct sprof_recording *recording) {
  SPROF_CLEANUP(sprof_lines_deinit) struct sprof_lines lines;
  sprof_lines_init(&lines, text.at, sprof_cursor_left(&text));
  struct sprof_vma vma;
  for (char *line; (line = sprof_lines_next(&lines));) {
    if (!sprof_vma_parse(line, &vma) || vma.path[0] != '/')
      continue;
    uint32_t object =
        sprof_recording_object(recording, &(struct sprof_object){.path = vma.path, .fd = -1});
    if (!sprof_spaces_map(spaces, 0, (struct mapping){vma.start, vma.end, vma.offset, object}))
      return sprof_error_create("has too many mappings");
  }
  if (recording->objects.count == 1)
    return sprof_error_create("lacks the list of mapped files at its end; copy it again");
  return NULL;
}

struct sprof_error *sprof_gperftools_parse(const void *data, size_t size,
                                           struct sprof_recording *recording) {
  enum { HEADER_WORDS = 5 };
  size_t word = word_size(data, size);
  struct sprof_cursor stacks = sprof_cursor_over(data, size);
  sprof_read_bytes(&stacks, HEADER_WORDS * word);
  struct sprof_cursor rest = stacks;
  uint64_t count, address;
  while (read_stack(&rest, word, &count, &address))
    continue;
  if (rest.failure)
    return sprof_error_create("the gperftools profile is cut off; let the program end by exit, or "
                              "call ProfilerStop");
  SPROF_CLEANUP(sprof_spaces_deinit) struct spaces spaces;
  sprof_spaces_init(&spaces);
  SPROF_TRY(read_maps(rest, &spaces, recording));
  struct locator locator = sprof_spaces_locator(&spaces, 0);
  while (read_stack(&stacks, word, &count, &address)) {
    sprof_address place = sprof_locator_address(&locator, address);
    sprof_recording_add(recording, SPROF_TICK, place, place, count);
    recording->samples = sprof_add(recording->samples, count);
  }
  return recording->samples ? NULL : sprof_error_create("holds no samples; record a longer run");
}
