// Some programs put their own code on huge pages: they copy it to memory that belongs to no ELF
// file, and map that where the code was. The file's other segments still lie around it.
#ifndef SPROF_COLLECT_LIVE_MOVED_TEXT_H
#define SPROF_COLLECT_LIVE_MOVED_TEXT_H

#include "files.h"

// If the code at `address`, in `vma`, is such a copy, sets the mapping's file and offset to those
// of the original. Counts no references.
void sprof_moved_text_identify(struct sprof_files *files, pid_t tid, uint64_t address,
                               struct sprof_vma *vma);

#endif
