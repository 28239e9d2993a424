// Each compiler packs other things into a discriminator.
#ifndef SPROF_SYMBOLIZE_DWARF_PRODUCER_H
#define SPROF_SYMBOLIZE_DWARF_PRODUCER_H

#include "profile/symbol.h"

struct sprof_producer {
  enum sprof_keys keys;
  enum sprof_discriminators {
    SPROF_OF_MACHINE_BLOCKS, // GCC up to 12: it says where the code is, not whose it is
    SPROF_OF_STATEMENTS,     // GCC 13 to 15
    SPROF_HIERARCHICAL,      // GCC 16
    SPROF_PREFIX_CODED,      // Clang
    SPROF_FLOW_SENSITIVE,    // Clang's -enable-fs-discriminator
    SPROF_PSEUDO_PROBES,     // Clang's -fpseudo-probe-for-profiling
  } discriminators;
};

// `text` is a unit's DW_AT_producer, or NULL. `of_llvm` is the kind that the binary shows.
struct sprof_producer sprof_producer_parse(const char *text, enum sprof_discriminators of_llvm);

struct sprof_discriminator {
  uint32_t base;
  uint32_t factor; // how many rounds of the source one round of this code does
};

struct sprof_discriminator sprof_discriminator_decode(enum sprof_discriminators kind,
                                                      uint32_t packed);

#endif
