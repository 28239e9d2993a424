#include "maps.h"

#include <fcntl.h>
#include <stdlib.h>

#include "system.h"

// Code that is in no file cannot be checked, so nothing is trusted for longer than this.
#define MAX_AGE SECOND

void sprof_maps_deinit(struct sprof_maps *maps) {
  free(maps->mappings.items);
  free(maps->text);
}

// "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH"
static void add_line(struct sprof_maps *maps, pid_t tid, char *line) {
  struct sprof_mapping mapping = {.checked = maps->sample};
  mapping.start = strtoull(line, &line, 16);
  mapping.end = strtoull(line + 1, &line, 16);
  if (strnlen(line, 6) < 6 || line[3] != 'x')
    return;
  mapping.offset = strtoull(line + 5, &line, 16);
  uint64_t device = strtoull(line, &line, 16) << 32;
  device |= strtoull(line + 1, &line, 16);
  uint64_t inode = strtoull(line, &line, 10);
  mapping.path = line + strspn(line, " ");
  if (inode && *mapping.path == '/')
    mapping.file = sprof_files_open(maps->files, tid, &mapping, device, inode);
  sprof_push(&maps->mappings, mapping);
}

// The last mappings of a process that has ended are kept.
static void read_all(struct sprof_maps *maps, pid_t tid) {
  maps->read_at = sprof_now();
  maps->read_in_sample = maps->sample;
  char *text = sprof_proc_read(AT_FDCWD, PROC_PATH("%d/maps", tid));
  if (!text || !*text) {
    free(text);
    return;
  }
  free(maps->text);
  maps->text = text;
  maps->mappings.count = 0;
  for (char *line; (line = strsep(&text, "\n")) && *line;)
    add_line(maps, tid, line);
}

void sprof_maps_begin(struct sprof_maps *maps, pid_t tid) {
  maps->sample++;
  if (maps->text && sprof_now() - maps->read_at > MAX_AGE)
    read_all(maps, tid);
}

static int compare_address(const void *key, const void *element) {
  uint64_t address = *(const uint64_t *)key;
  const struct sprof_mapping *mapping = element;
  return address < mapping->start ? -1 : address >= mapping->end;
}

static struct sprof_mapping *find(const struct sprof_maps *maps, uint64_t address) {
  if (!maps->mappings.count)
    return NULL;
  return bsearch(&address, maps->mappings.items, maps->mappings.count, sizeof(struct sprof_mapping),
                 compare_address);
}

static bool is_current(const struct sprof_mapping *mapping, pid_t tid) {
  if (!mapping->file)
    return true;
  SPROF_AUTO char *path = sprof_proc_link(
      PROC_PATH("%d/map_files/%jx-%jx", tid, (uintmax_t)mapping->start, (uintmax_t)mapping->end));
  return path && !strcmp(path, mapping->path) && !sprof_mapped_file_changed(mapping->file);
}

const struct sprof_mapping *sprof_maps_check(struct sprof_maps *maps, pid_t tid, uint64_t address) {
  struct sprof_mapping *mapping = find(maps, address);
  if (maps->read_in_sample == maps->sample || (mapping && mapping->checked == maps->sample))
    return mapping;
  if (mapping && is_current(mapping, tid)) {
    mapping->checked = maps->sample;
    return mapping;
  }
  read_all(maps, tid);
  return find(maps, address);
}

sprof_address sprof_maps_translate(const struct sprof_maps *maps, uint64_t address) {
  const struct sprof_mapping *mapping = find(maps, address);
  if (!mapping || !mapping->file)
    return 0;
  return sprof_address_of(sprof_files_object(maps->files, mapping->file),
                          address - mapping->start + mapping->offset);
}
