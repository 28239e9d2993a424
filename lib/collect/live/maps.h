// From a process's addresses to places in files. Nothing tells the recorder of exec or dlclose, so
// each sample checks the few mappings that it uses, which costs far less than reading them all.
#ifndef SPROF_COLLECT_LIVE_MAPS_H
#define SPROF_COLLECT_LIVE_MAPS_H

#include "files.h"

struct sprof_maps {
  struct sprof_files *files;
  SPROF_VECTOR(struct sprof_mapping) mappings; // of code, by address
  char *text;                                  // holds their paths
  uint64_t read_at;
  uint64_t sample, read_in_sample;
};

void sprof_maps_deinit(struct sprof_maps *maps);

// Begins a sample. Here and below, `tid` is any live thread of the process.
void sprof_maps_begin(struct sprof_maps *maps, pid_t tid);

// Makes sure that what is known of `address` is current, and returns its mapping, or NULL. The
// result lasts until the next call.
const struct sprof_mapping *sprof_maps_check(struct sprof_maps *maps, pid_t tid, uint64_t address);

// Needs no live process.
sprof_address sprof_maps_translate(const struct sprof_maps *maps, uint64_t address);

#endif
