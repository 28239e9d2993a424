// Writes a profile's sections in one walk. Strings and symbols are numbered as the walk meets them.
#ifndef SPROF_STORE_ENCODER_H
#define SPROF_STORE_ENCODER_H

#include "layout.h"
#include "sprof/store.h"
#include "sprof/table.h"

struct encoded_body {
  const struct sprof_symbol *symbol;
  struct places places;
  struct sprof_body_facts facts;
  struct sprof_buffer instances;
  uint64_t last_end; // of the instance last listed
};

struct encoder {
  struct section_draft sections[SECTIONS];
  struct sprof_table *strings; // text -> uint32_t, its number
  struct sprof_table *bodies;  // symbol -> struct encoded_body
  struct sprof_table *targets; // symbol -> nothing
  uint64_t string_uses;        // in bytes
};

// Appends the function's tree of instances to its section, and lists each with its body.
void sprof_encode_tree(struct encoder *encoder, const struct sprof_function *function);

#endif
