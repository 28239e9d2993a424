// Memory on huge pages. Each burst starts with cold caches, and on small pages would wait mostly
// for the page tables.
#ifndef SPROF_COLLECT_EMULATE_HUGE_H
#define SPROF_COLLECT_EMULATE_HUGE_H

#include <stddef.h>

// Zeroed, and not inherited by a fork. NULL, with errno set, if there is none.
void *sprof_huge_map(size_t size);

void sprof_huge_unmap(void *memory, size_t size);

#endif
