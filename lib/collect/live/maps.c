#include "maps.h"

#include <stdlib.h>

#include "moved_text.h"
#include "system.h"

// For an address that has no mapping, which a burst that went astray may come to.
#define LEAST_AGE_TO_READ (20 * MILLISECOND)
// Code that is in no file cannot be checked.
#define LONGEST_TRUST SECOND

void sprof_vma_hold(const struct sprof_vma *vma) {
  if (vma->file)
    vma->file->references++;
}

void sprof_vma_release(const struct sprof_vma *vma) {
  if (vma->file)
    vma->file->references--;
}

static void note_new_code(struct sprof_maps *maps) {
  maps->code_version = ++maps->files->code_versions;
}

void sprof_maps_deinit(struct sprof_maps *maps) {
  sprof_maps_clear(maps);
  free(maps->vmas.items);
}

void sprof_maps_clear(struct sprof_maps *maps) {
  sprof_foreach (vma, &maps->vmas)
    sprof_vma_release(vma);
  maps->vmas.count = 0;
  maps->is_current = true;
  note_new_code(maps);
}

void sprof_maps_copy(struct sprof_maps *maps, const struct sprof_maps *parent) {
  sprof_maps_clear(maps);
  sprof_foreach (vma, &parent->vmas) {
    sprof_vma_hold(vma);
    sprof_push(&maps->vmas, *vma);
  }
  maps->is_current = parent->is_current;
  maps->has_unopened = parent->has_unopened;
}

static bool names_file(const struct sprof_vma *vma) {
  return vma->inode && vma->path[0] == '/';
}

// As "[vdso]" is.
static bool is_kernels(const struct sprof_vma *vma) {
  return vma->path[0] == '[' && vma->path[1] == 'v';
}

static void keep_part(struct sprof_maps *maps, struct sprof_vma vma, uint64_t start, uint64_t end) {
  if (start >= end)
    return;
  vma.offset += start - vma.start;
  vma.start = start;
  vma.end = end;
  sprof_vma_hold(&vma);
  sprof_push(&maps->vmas, vma);
}

void sprof_maps_insert(struct sprof_maps *maps, struct sprof_vma vma) {
  SPROF_AUTO __typeof__(maps->vmas) old = maps->vmas;
  maps->vmas = (__typeof__(maps->vmas)){0};
  sprof_reserve(&maps->vmas, old.count + 2);
  bool replaces_file = false;
  sprof_foreach (other, &old) {
    keep_part(maps, *other, other->start, other->end < vma.start ? other->end : vma.start);
    replaces_file |= other->start < vma.end && other->end > vma.start &&
                     (other->file || other->state != SPROF_VMA_KNOWN);
  }
  vma.path = sprof_files_path(maps->files, vma.path);
  vma.file = NULL;
  vma.state = names_file(&vma) ? SPROF_VMA_UNOPENED
              : replaces_file  ? SPROF_VMA_MAYBE_MOVED
                               : SPROF_VMA_KNOWN;
  sprof_push(&maps->vmas, vma);
  sprof_foreach (other, &old) {
    keep_part(maps, *other, other->start > vma.end ? other->start : vma.end, other->end);
    sprof_vma_release(other);
  }
  maps->has_unopened |= vma.state == SPROF_VMA_UNOPENED;
  if (vma.state != SPROF_VMA_KNOWN)
    note_new_code(maps);
}

// "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH"
bool sprof_vma_parse(char *line, struct sprof_vma *ret) {
  *ret = (struct sprof_vma){.start = strtoull(line, &line, 16), .path = ""};
  if (*line != '-')
    return false;
  ret->end = strtoull(line + 1, &line, 16);
  if (strnlen(line, 6) < 6)
    return false;
  bool is_executable = line[3] == 'x';
  ret->offset = strtoull(line + 5, &line, 16);
  line += strspn(line, " ");
  ret->inode = strtoull(line + strcspn(line, " "), &line, 10);
  ret->path = line + strspn(line, " ");
  return is_executable;
}

static int compare_address(const void *key, const void *element) {
  uint64_t address = *(const uint64_t *)key;
  const struct sprof_vma *vma = element;
  return address < vma->start ? -1 : address >= vma->end;
}

struct sprof_vma *sprof_vma_search(struct sprof_vma *vmas, size_t count, uint64_t address) {
  return count ? bsearch(&address, vmas, count, sizeof *vmas, compare_address) : NULL;
}

static bool is_same_mapping(const struct sprof_vma *a, const struct sprof_vma *b) {
  return a->start == b->start && a->end == b->end && a->inode == b->inode &&
         (!a->inode || (a->path == b->path && a->offset == b->offset));
}

// Files are opened anew, since one may have taken another's name and inode.
static void read_all(struct sprof_maps *maps, pid_t tid) {
  maps->read_at = sprof_now();
  maps->is_current = true;
  SPROF_AUTO char *text = sprof_proc_read(PROC_PATH("%d/maps", tid));
  if (!text || !*text)
    return;
  SPROF_AUTO __typeof__(maps->vmas) old = maps->vmas;
  maps->vmas = (__typeof__(maps->vmas)){0};
  bool has_new_code = !maps->code_version;
  struct sprof_vma vma;
  for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
    if (!sprof_vma_parse(line, &vma))
      continue;
    vma.path = sprof_files_path(maps->files, vma.path);
    const struct sprof_vma *before = sprof_vma_search(old.items, old.count, vma.start);
    bool is_same = before && is_same_mapping(before, &vma);
    if (names_file(&vma)) {
      vma.file = sprof_files_open(maps->files, tid, &vma);
      vma.state = vma.file->is_elf ? SPROF_VMA_KNOWN : SPROF_VMA_MAYBE_MOVED;
      has_new_code |= !is_same || before->file != vma.file;
    } else if (is_same) {
      vma = *before;
      vma.is_doubtful = false;
    } else {
      vma.state = is_kernels(&vma) ? SPROF_VMA_KNOWN : SPROF_VMA_MAYBE_MOVED;
      has_new_code |= before && before->file;
    }
    sprof_vma_hold(&vma);
    sprof_push(&maps->vmas, vma);
  }
  sprof_foreach (before, &old)
    sprof_vma_release(before);
  maps->has_unopened = false;
  if (has_new_code)
    note_new_code(maps);
}

void sprof_maps_prepare(struct sprof_maps *maps, pid_t tid) {
  if (!maps->is_current)
    read_all(maps, tid);
  if (!maps->has_unopened)
    return;
  maps->has_unopened = false;
  sprof_foreach (vma, &maps->vmas) {
    if (vma->state == SPROF_VMA_UNOPENED) {
      vma->file = sprof_files_open(maps->files, tid, vma);
      vma->state = vma->file->is_elf ? SPROF_VMA_KNOWN : SPROF_VMA_MAYBE_MOVED;
      sprof_vma_hold(vma);
    }
  }
}

static struct sprof_vma *find(const struct sprof_maps *maps, uint64_t address) {
  return sprof_vma_search(maps->vmas.items, maps->vmas.count, address);
}

const struct sprof_vma *sprof_maps_find(struct sprof_maps *maps, pid_t tid, uint64_t address) {
  struct sprof_vma *vma = find(maps, address);
  // The kernel has no record for mremap.
  if (!vma && sprof_now() - maps->read_at > LEAST_AGE_TO_READ) {
    read_all(maps, tid);
    vma = find(maps, address);
  }
  if (vma && vma->state == SPROF_VMA_MAYBE_MOVED) {
    sprof_vma_release(vma);
    sprof_moved_text_identify(maps->files, tid, address, vma);
    sprof_vma_hold(vma);
    vma->state = SPROF_VMA_KNOWN;
  }
  return vma;
}

static bool is_still_mapped(const struct sprof_maps *maps, const struct sprof_vma *vma, pid_t tid) {
  if (!names_file(vma))
    return sprof_now() - maps->read_at < LONGEST_TRUST || is_kernels(vma);
  SPROF_AUTO char *path = sprof_proc_link(
      PROC_PATH("%d/map_files/%jx-%jx", tid, (uintmax_t)vma->start, (uintmax_t)vma->end));
  // The path of a file that has been removed ends in a mark.
  return path && !strcmp(path, vma->path) &&
         (strcmp(path, vma->file->path) != 0 || !sprof_mapped_file_has_changed(vma->file, tid));
}

void sprof_maps_doubt(struct sprof_maps *maps) {
  sprof_foreach (vma, &maps->vmas)
    vma->is_doubtful = true;
}

// NULL if the maps had to be read again.
static const struct sprof_vma *check(struct sprof_maps *maps, pid_t tid, uint64_t address) {
  struct sprof_vma *vma = find(maps, address);
  if (vma && (!vma->is_doubtful || is_still_mapped(maps, vma, tid))) {
    vma->is_doubtful = false;
    return vma;
  }
  read_all(maps, tid);
  return NULL;
}

void sprof_maps_check(struct sprof_maps *maps, pid_t tid, uint64_t address,
                      const struct sprof_burst *burst) {
  sprof_maps_prepare(maps, tid);
  const struct sprof_vma *vma = check(maps, tid, address);
  for (size_t i = 0; vma && i < burst->runs.count; i++)
    if (burst->runs.items[i].begin - vma->start >= vma->end - vma->start)
      vma = check(maps, tid, burst->runs.items[i].begin);
}
