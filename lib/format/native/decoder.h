// Decodes parts of a native profile into one pool. Failures go to the cursor or the container;
// sprof_container_accept tells of both.
#ifndef SPROF_FORMAT_NATIVE_DECODER_H
#define SPROF_FORMAT_NATIVE_DECODER_H

#include "encoding.h"
#include "native.h"

struct decoded_body {
  const struct sprof_symbol *symbol;
  struct places places;
};

struct decoder {
  struct container *file;
  struct sprof_pool *pool;
  // By number; NULL until first needed.
  struct decoded_body **bodies;
  const struct sprof_symbol **targets;
  SPROF_VECTOR(struct decoded_body *) decoded;
  uint64_t string_uses; // in bytes
};

void sprof_decoder_init(struct decoder *decoder, struct container *file, struct sprof_pool *pool);

// Accepts a decoder of all zeros.
void sprof_decoder_deinit(struct decoder *decoder);

struct properties {
  uint64_t total, flags, llvm_flags;
};

struct properties sprof_decode_properties(struct container *file);

// The string whose number comes next, in place. "" after damage.
const char *sprof_decode_string(struct container *file, struct sprof_cursor *in);

// The same, for a string that will be copied.
const char *sprof_decode_name(struct decoder *decoder, struct sprof_cursor *in);

// The part of a symbol before its shape, with strings in place.
struct sprof_symbol sprof_decode_identity(struct container *file, struct sprof_cursor *in);

struct body_entry {
  struct sprof_body_facts facts;
  struct sprof_cursor instances, symbol;
};

struct body_entry sprof_decode_body_entry(struct container *file, uint64_t number);

// NULL after damage.
const struct decoded_body *sprof_decode_body(struct decoder *decoder, uint64_t number);
const struct sprof_symbol *sprof_decode_target(struct decoder *decoder, uint64_t number);

// An instance with its subtree, which the caller destroys. NULL after damage.
struct sprof_instance *sprof_decode_tree(struct decoder *decoder, struct sprof_cursor *in);

// Checks and decodes the whole file into an empty profile.
void sprof_decode_profile(struct container *file, struct sprof_profile *profile);

#endif
