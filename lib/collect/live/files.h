// The files that programs have mapped as code. They are kept open, so that the profile is made from
// the very files that ran, whatever becomes of their names.
#ifndef SPROF_COLLECT_LIVE_FILES_H
#define SPROF_COLLECT_LIVE_FILES_H

#include <sys/types.h>
#include <time.h>

#include "collect/recording.h"

struct sprof_files {
  struct sprof_recording *recording;
  struct sprof_table *by_inode;
};

struct sprof_mapped_file {
  int fd; // or -1
  char *path;
  struct timespec written, changed;
  uint32_t object; // 0 until some of its code has run
};

// A line of /proc/PID/maps.
struct sprof_mapping {
  uint64_t start, end, offset;
  const char *path;
  struct sprof_mapped_file *file; // NULL for generated code
  uint64_t checked;               // the sample in which it was last found current
};

void sprof_files_init(struct sprof_files *files, struct sprof_recording *recording);
void sprof_files_deinit(struct sprof_files *files);

// The file behind one of the thread's mappings. It lasts as long as `files`.
struct sprof_mapped_file *sprof_files_open(struct sprof_files *files, pid_t tid,
                                           const struct sprof_mapping *mapping, uint64_t device,
                                           uint64_t inode);

// Whether the file has been written, renamed or removed since it was last opened.
bool sprof_mapped_file_changed(const struct sprof_mapped_file *file);

// The file's number in the recording.
uint32_t sprof_files_object(struct sprof_files *files, struct sprof_mapped_file *file);

#endif
