// Writes a profile's sections in one walk. Strings and symbols are numbered as the walk meets them.
#ifndef SPROF_FORMAT_NATIVE_ENCODER_H
#define SPROF_FORMAT_NATIVE_ENCODER_H

#include "encoding.h"
#include "native.h"
#include "support/table.h"

struct encoded_body {
  const struct sprof_symbol *symbol;
  struct places places;
  struct sprof_body_facts facts;
  struct sprof_buffer instances;
  uint64_t last_end; // of the instance last listed
};

// Where a symbol stands in each list, counting from 1; 0 if it is not there.
struct numbers {
  uint32_t body, target;
};

struct encoder {
  struct section_draft sections[SECTIONS];
  struct sprof_table *strings;              // text -> uint32_t, its number
  SPROF_VECTOR(struct encoded_body) bodies; // has room for every symbol, so that none moves
  SPROF_VECTOR(const struct sprof_symbol *) targets;
  struct numbers *numbers; // by the symbol's own number
  uint64_t string_uses;    // in bytes
};

// Appends the function's tree of instances to its section, and lists each with its body.
void sprof_encode_tree(struct encoder *encoder, const struct sprof_function *function);

#endif
