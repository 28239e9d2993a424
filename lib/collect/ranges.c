#include "ranges.h"

#include <stdlib.h>
#include <sys/param.h>

#include "binary/addresses.h"
#include "binary/binary.h"
#include "binary/elf_symbols.h"
#include "support/lines.h"
#include "support/words.h"

enum { SNIFFED_SIZE = 4096, LONGEST_RANGE = 1 << 20, MOST_TRIED = 1000, PAGE = 4096 };

struct entries {
  struct sprof_tally *items;
  size_t count, capacity;
};

static const struct list {
  enum sprof_tally_kind kind;
  const char *separator, *form;
} lists[] = {{SPROF_RANGE, "-", "FROM-TO:COUNT"},
             {SPROF_TICK, NULL, "ADDRESS:COUNT"},
             {SPROF_BRANCH, "->", "FROM->TO:COUNT"}};

static bool parse_length(const char *line, uint64_t *ret) {
  return line && sprof_take_number(&line, 10, ret) && !*line;
}

static bool parse_entry(const char *line, const struct list *list, struct sprof_tally *ret) {
  if (!line || !sprof_take_number(&line, 16, &ret->from))
    return false;
  ret->to = ret->from;
  return (!list->separator ||
          (sprof_take_text(&line, list->separator) && sprof_take_number(&line, 16, &ret->to))) &&
         sprof_take_text(&line, ":") && sprof_take_number(&line, 10, &ret->count) && !*line;
}

bool sprof_ranges_recognize(const void *data, size_t size) {
  SPROF_CLEANUP(sprof_lines_deinit) struct sprof_lines lines;
  sprof_lines_init(&lines, data, MIN(size, SNIFFED_SIZE));
  uint64_t length;
  for (int i = 0; i < 2 && parse_length(sprof_lines_next(&lines), &length); i++)
    if (length)
      return parse_entry(sprof_lines_next(&lines), &lists[i], &(struct sprof_tally){0});
  return false;
}

static struct sprof_error *parse_list(struct sprof_lines *lines, const struct list *list,
                                      struct entries *entries) {
  uint64_t length;
  if (!parse_length(sprof_lines_next(lines), &length))
    return sprof_error_create("line %zu: expected the number of lines of the form %s",
                              lines->number, list->form);
  for (; length; length--) {
    struct sprof_tally entry;
    const char *line = sprof_lines_next(lines);
    if (!line)
      return sprof_error_create("cut off after line %zu; copy it again", lines->number);
    if (!parse_entry(line, list, &entry))
      return sprof_error_create("line %zu: expected %s", lines->number, list->form);
    if (entry.count && (list->kind != SPROF_RANGE || entry.to - entry.from <= LONGEST_RANGE))
      sprof_push(entries, entry);
  }
  return NULL;
}

// How many of the first entries begin at an instruction, if `base` is added.
static size_t count_fitting(const struct sprof_binary *binary,
                            const struct sprof_elf_functions *functions,
                            const struct entries *entries, uint64_t base) {
  size_t fitting = 0;
  for (size_t i = 0; i < MIN(entries->count, MOST_TRIED); i++) {
    uint64_t address = base + entries->items[i].from;
    const struct sprof_elf_function *function = sprof_elf_function_at(functions, address);
    if (!function)
      continue;
    struct sprof_instructions code =
        sprof_binary_instructions(binary, function->address, function->address + function->size);
    fitting += item_at(&code, address) != NULL;
  }
  return fitting;
}

// Releases of AutoFDO differ: they count from the start of the file, or of the code's mapping, or
// give ELF addresses. Only the code can tell which.
static struct sprof_error *find_base(const char *path, const struct entries *entries,
                                     uint64_t *ret) {
  struct sprof_binary *binary;
  SPROF_TRY(sprof_binary_open(path, &binary));
  SPROF_AUTO struct sprof_elf_functions functions =
      sprof_elf_functions_read(binary->file, sprof_binary_debug_file(binary));
  *ret = 0;
  size_t most = count_fitting(binary, &functions, entries, 0);
  sprof_foreach (segment, &binary->segments) {
    const uint64_t bases[] = {segment->p_vaddr - segment->p_offset, segment->p_vaddr & -PAGE};
    for (size_t i = 0; segment->p_flags & PF_X && i < sizeof bases / sizeof *bases; i++) {
      size_t fitting = count_fitting(binary, &functions, entries, bases[i]);
      *ret = fitting > most ? bases[i] : *ret;
      most = MAX(most, fitting);
    }
  }
  sprof_binary_destroy(binary);
  return NULL;
}

static void add_list(const struct entries *entries, enum sprof_tally_kind kind, uint32_t object,
                     uint64_t base, struct sprof_recording *recording) {
  sprof_foreach (entry, entries)
    sprof_recording_add(recording, kind, sprof_address_of(object, base + entry->from),
                        sprof_address_of(object, base + entry->to), entry->count);
}

struct sprof_error *sprof_ranges_parse(const void *data, size_t size, const char *binary,
                                       bool ignore_ranges, struct sprof_recording *recording) {
  SPROF_CLEANUP(sprof_lines_deinit) struct sprof_lines lines;
  sprof_lines_init(&lines, data, size);
  SPROF_AUTO struct entries ranges = {0}, ticks = {0}, branches = {0};
  SPROF_TRY(parse_list(&lines, &lists[0], &ranges));
  SPROF_TRY(parse_list(&lines, &lists[1], &ticks));
  SPROF_TRY(parse_list(&lines, &lists[2], &branches));
  bool has_ranges = !ignore_ranges && ranges.count;
  uint64_t base;
  SPROF_TRY(find_base(binary, has_ranges ? &ranges : &ticks, &base));
  uint32_t object = sprof_recording_object(
      recording,
      &(struct sprof_object){.path = binary, .fd = -1, .addressing = SPROF_ELF_ADDRESSES});
  recording->source = has_ranges ? SPROF_SOURCE_BRANCH_RECORDS : SPROF_SOURCE_TIME;
  add_list(has_ranges ? &ranges : &ticks, has_ranges ? SPROF_RANGE : SPROF_TICK, object, base,
           recording);
  if (has_ranges)
    add_list(&branches, SPROF_BRANCH, object, base, recording);
  sprof_foreach (tick, &ticks)
    recording->samples = sprof_add(recording->samples, tick->count);
  return NULL;
}
