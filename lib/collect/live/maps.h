// Which file's code lies where in a process. It is read from /proc, and kept current by the
// kernel's perf records or else by sprof_maps_check.
#ifndef SPROF_COLLECT_LIVE_MAPS_H
#define SPROF_COLLECT_LIVE_MAPS_H

#include "collect/emulate/burst.h"
#include "files.h"

// All zeros but `files` is a process that has not been read.
struct sprof_maps {
  struct sprof_files *files;
  SPROF_VECTOR(struct sprof_vma) vmas; // by address, without overlaps
  bool is_current;                     // if not, they are read when next needed
  bool has_unopened;
  uint64_t read_at;
  uint64_t code_version; // as in struct sprof_sample
};

void sprof_maps_deinit(struct sprof_maps *maps);

// As after exec.
void sprof_maps_clear(struct sprof_maps *maps);

// As after fork.
void sprof_maps_copy(struct sprof_maps *maps, const struct sprof_maps *parent);

// As after mmap. Takes the addresses, offset, inode and path from `vma`.
void sprof_maps_insert(struct sprof_maps *maps, struct sprof_vma vma);

// Reads the maps unless they are current, and opens their files. Here and below, `tid` is any live
// thread of the process. The last mappings of a process that has ended are kept.
void sprof_maps_prepare(struct sprof_maps *maps, pid_t tid);

// The mapping at `address`, with its file, or NULL. It lasts until the maps are next used.
const struct sprof_vma *sprof_maps_find(struct sprof_maps *maps, pid_t tid, uint64_t address);

// After a time in which nothing would have told of an exec or a dlclose.
void sprof_maps_doubt(struct sprof_maps *maps);

// Reads the maps again if what they have at `address`, or where the burst ran, is in doubt and no
// longer there. That costs far less than reading them each time.
void sprof_maps_check(struct sprof_maps *maps, pid_t tid, uint64_t address,
                      const struct sprof_burst *burst);

// For a copy of a mapping, so that its file stays.
void sprof_vma_hold(const struct sprof_vma *vma);
void sprof_vma_release(const struct sprof_vma *vma);

// Takes a line of /proc/PID/maps apart, in place. Returns whether the memory is executable.
bool sprof_vma_parse(char *line, struct sprof_vma *ret);

// The one among `count` mappings in order that holds `address`, or NULL.
struct sprof_vma *sprof_vma_search(struct sprof_vma *vmas, size_t count, uint64_t address);

#endif
