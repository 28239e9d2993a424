#include "producer.h"

#include <stdlib.h>

enum { FIRST_GCC_BY_STATEMENT = 13, FIRST_GCC_HIERARCHICAL = 16 };

// "GNU C17 12.2.0 -O2", "GNU GIMPLE 16.1.0": the version is the first word that begins with a
// digit.
static long gcc_version(const char *text) {
  while ((text = strchr(text, ' ')))
    if (*++text >= '0' && *text <= '9')
      return strtol(text, NULL, 10);
  return 0;
}

struct sprof_producer sprof_producer_parse(const char *text, enum sprof_discriminators of_llvm) {
  if (!text)
    return (struct sprof_producer){SPROF_KEYS_GCC, SPROF_OF_STATEMENTS};
  if (strncmp(text, "GNU ", strlen("GNU ")) != 0)
    return (struct sprof_producer){SPROF_KEYS_LLVM, of_llvm};
  long version = gcc_version(text);
  if (version >= FIRST_GCC_HIERARCHICAL)
    return (struct sprof_producer){SPROF_KEYS_GCC, SPROF_HIERARCHICAL};
  return (struct sprof_producer){SPROF_KEYS_GCC, version >= FIRST_GCC_BY_STATEMENT
                                                     ? SPROF_OF_STATEMENTS
                                                     : SPROF_OF_MACHINE_BLOCKS};
}

// A field has 1 bit if it is 0, 7 bits if it is below 32, and otherwise 14.
static uint32_t take_prefix_coded(uint32_t *packed) {
  uint32_t bits = *packed;
  if (bits & 1) {
    *packed >>= 1;
    return 0;
  }
  bool is_long = bits >> 6 & 1;
  *packed >>= is_long ? 14 : 7;
  return (bits >> 1 & 0x1f) | (is_long ? (bits >> 7 & 0x7f) << 5 : 0);
}

struct sprof_discriminator sprof_discriminator_decode(enum sprof_discriminators kind,
                                                      uint32_t packed) {
  struct sprof_discriminator result = {packed, 1};
  if (kind == SPROF_HIERARCHICAL) {
    result = (struct sprof_discriminator){packed & 0xff, packed >> 8 & 0x7f};
  } else if (kind == SPROF_PREFIX_CODED) {
    result.base = take_prefix_coded(&packed);
    result.factor = take_prefix_coded(&packed);
  } else if (kind == SPROF_FLOW_SENSITIVE) {
    result.base = packed & 0xff;
  } else if (kind == SPROF_PSEUDO_PROBES) {
    result.base = 0;
  }
  result.factor += !result.factor;
  return result;
}
