// The files that programs have mapped as code. The profile is made from the very files that ran,
// whatever becomes of their names, so each is kept open. But an open file keeps its space on disk:
// one that has been removed, or was made during the recording and so may soon be, is kept as a copy
// in memory.
#ifndef SPROF_COLLECT_LIVE_FILES_H
#define SPROF_COLLECT_LIVE_FILES_H

#include <sys/types.h>
#include <time.h>

#include "collect/recording.h"

struct sprof_mapped_file {
  int fd, debug_fd; // or -1
  bool is_elf;
  char *path;
  uint8_t build_id[SPROF_MAX_BUILD_ID];
  size_t build_id_size;
  uint64_t copied;         // bytes; 0 while the descriptors are those of the originals
  uint64_t removed;        // bytes on disk that only the descriptor holds
  struct timespec changed; // of the original
  size_t references;
  uint32_t object; // 0 until some of its code has run
};

// An executable part of an address space.
struct sprof_vma {
  uint64_t start, end, offset;
  uint64_t inode;
  const char *path;               // as the kernel tells it
  struct sprof_mapped_file *file; // counted among its references; NULL for generated code
  // What is still to be found out about `file`.
  enum { SPROF_VMA_KNOWN, SPROF_VMA_UNOPENED, SPROF_VMA_MAYBE_MOVED } state;
  bool is_doubtful; // it may have gone unnoticed
};

struct sprof_files {
  SPROF_VECTOR(struct sprof_mapped_file *) all;
  struct sprof_table *by_key, *paths;
  struct timespec start;
  bool is_raw; // no copies are made, and no debug files sought
  size_t descriptors, most_descriptors;
  uint64_t code_versions; // handed out so far
};

void sprof_files_init(struct sprof_files *files);
void sprof_files_deinit(struct sprof_files *files);

// A copy that lasts as long as `files`, and is the same for equal paths.
const char *sprof_files_path(struct sprof_files *files, const char *path);

// The file behind a mapping of thread `tid`. Without a reference it lasts until the next
// sprof_files_restart.
struct sprof_mapped_file *sprof_files_open(struct sprof_files *files, pid_t tid,
                                           const struct sprof_vma *vma);

// Gives back the disk space of files that have been removed.
void sprof_files_release_removed(struct sprof_files *files);

// Whether files that no process uses any more take too much memory, or too many descriptors.
bool sprof_files_are_full(const struct sprof_files *files);

// For a new recording: forgets those files, and the numbers of the others.
void sprof_files_restart(struct sprof_files *files);

// Gives the recording's objects the descriptors, for a process that ends once it has read them.
void sprof_files_lend(const struct sprof_files *files, struct sprof_recording *recording);

// The file's number in the recording.
uint32_t sprof_mapped_file_object(struct sprof_mapped_file *file,
                                  struct sprof_recording *recording);

// Whether what has the file's name, for thread `tid`, has changed since the file was last opened.
bool sprof_mapped_file_has_changed(const struct sprof_mapped_file *file, pid_t tid);

#endif
