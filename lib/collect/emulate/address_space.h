// Reads the memory of other processes in a way that they cannot notice. Only pages that are present
// are read, so nothing is faulted in, no userfaultfd handler is asked, and no device is touched.
// Reading goes through /proc, because process_vm_readv would unshare pages after a fork.
#ifndef SPROF_COLLECT_EMULATE_ADDRESS_SPACE_H
#define SPROF_COLLECT_EMULATE_ADDRESS_SPACE_H

#include "burst.h"
#include "pages.h"

// Remembers the mappings of many processes, and stands for one of them at a time.
struct address_space;

struct address_space *sprof_address_space_create(void);
void sprof_address_space_destroy(struct address_space *space);

bool sprof_address_space_can_read(pid_t pid);

// Turns to the sample's process. The reader is good for one burst.
struct page_reader sprof_address_space_enter(struct address_space *space,
                                             const struct sprof_sample *sample);

// Has the mappings listed again before the next burst of this process.
void sprof_address_space_forget(struct address_space *space);

// Whether `address` is in the code of a program or library.
bool sprof_address_space_has_code(const struct address_space *space, uint64_t address);

#endif
