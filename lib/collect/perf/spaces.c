#include "spaces.h"

#include <stdlib.h>

#include "support/search.h"

// Of code from files: in one process, and in all together.
enum { MAX_PROCESS_MAPPINGS = 1 << 14, MAX_MAPPINGS = 1 << 23 };

static struct space *space_of(struct spaces *spaces, uint32_t pid) {
  return sprof_table_get(spaces->by_pid, &pid, sizeof pid, NULL);
}

void sprof_spaces_init(struct spaces *spaces) {
  *spaces = (struct spaces){.by_pid = sprof_table_create(sizeof(struct space))};
  spaces->kernel = space_of(spaces, KERNEL_PID);
}

void sprof_spaces_deinit(struct spaces *spaces) {
  for (size_t i = 0; i < sprof_table_count(spaces->by_pid); i++)
    free(((struct space *)sprof_table_value(spaces->by_pid, i))->items);
  sprof_table_destroy(spaces->by_pid);
}

static size_t first_ending_after(const struct space *space, uint64_t address) {
  return sprof_lower_bound(mapping, space, mapping->end <= address);
}

// Replaces the mappings from `first` up to `last`.
static bool splice(struct spaces *spaces, struct space *space, size_t first, size_t last,
                   const struct mapping *items, size_t count) {
  size_t total = space->count - (last - first) + count;
  sprof_reserve(space, total);
  if (last < space->count)
    memmove(space->items + first + count, space->items + last,
            (space->count - last) * sizeof *items);
  if (count)
    memcpy(space->items + first, items, count * sizeof *items);
  spaces->mapping_count = spaces->mapping_count - space->count + total;
  space->count = total;
  return total <= MAX_PROCESS_MAPPINGS && spaces->mapping_count <= MAX_MAPPINGS;
}

bool sprof_spaces_map(struct spaces *spaces, uint32_t pid, struct mapping mapping) {
  if (mapping.start >= mapping.end)
    return true;
  struct space *space = space_of(spaces, pid);
  size_t first = first_ending_after(space, mapping.start), last = first;
  while (last < space->count && space->items[last].start < mapping.end)
    last++;

  struct mapping pieces[3];
  size_t count = 0;
  if (first < last && space->items[first].start < mapping.start) {
    pieces[count] = space->items[first];
    pieces[count++].end = mapping.start;
  }
  if (mapping.object)
    pieces[count++] = mapping;
  if (first < last && space->items[last - 1].end > mapping.end) {
    const struct mapping *old = &space->items[last - 1];
    pieces[count++] = (struct mapping){mapping.end, old->end,
                                       old->offset + (mapping.end - old->start), old->object};
  }
  return splice(spaces, space, first, last, pieces, count);
}

bool sprof_spaces_fork(struct spaces *spaces, uint32_t pid, uint32_t parent) {
  if (pid == parent)
    return true;
  struct space *child = space_of(spaces, pid), *source = space_of(spaces, parent);
  return splice(spaces, child, 0, child->count, source->items, source->count);
}

void sprof_spaces_exec(struct spaces *spaces, uint32_t pid) {
  struct space *space = space_of(spaces, pid);
  spaces->mapping_count -= space->count;
  free(space->items);
  *space = (struct space){0};
}

struct locator sprof_spaces_locator(const struct spaces *spaces, uint32_t pid) {
  const struct space *process = sprof_table_find(spaces->by_pid, &pid, sizeof pid);
  return (struct locator){
      .pid = pid, .process = process ? process : spaces->kernel, .kernel = spaces->kernel};
}

static const struct mapping *mapping_at(const struct space *space, uint64_t address) {
  size_t index = first_ending_after(space, address);
  return index < space->count && space->items[index].start <= address ? &space->items[index] : NULL;
}

bool sprof_locator_seek(struct locator *locator, uint64_t address) {
  const struct mapping *found = mapping_at(locator->process, address);
  if (!found)
    found = mapping_at(locator->kernel, address);
  if (found)
    locator->latest = *found;
  return found;
}
