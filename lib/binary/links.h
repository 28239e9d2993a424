// Where calls lead, and which functions can be reached in other ways, from the files alone.
#ifndef SPROF_BINARY_LINKS_H
#define SPROF_BINARY_LINKS_H

#include "symbolize/module.h"

struct sprof_callee {
  struct sprof_module *module; // NULL if it is in no module that can be mapped
  uint64_t address;
};

struct sprof_links;

// `modules` must outlive the result.
struct sprof_links *sprof_links_create(struct sprof_modules *modules);
void sprof_links_destroy(struct sprof_links *links);

// Follows a call in `module`, also through the procedure linkage table or the global offset table.
// False if it goes through any other pointer.
bool sprof_links_follow(struct sprof_links *links, struct sprof_module *module,
                        const struct sprof_instruction *call, struct sprof_callee *ret);

// Whether the function is exported or its address is taken, so that more than direct calls may
// enter it. The first question about a module reads all of its code and data.
bool sprof_links_is_used(struct sprof_links *links, struct sprof_callee function);

// Makes the answer to that question true.
void sprof_links_note_use(struct sprof_links *links, struct sprof_callee function);

#endif
