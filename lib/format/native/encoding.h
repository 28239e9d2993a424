// What the writer and the reader of the sections agree on. Released numbers here never change.
#ifndef SPROF_FORMAT_NATIVE_ENCODING_H
#define SPROF_FORMAT_NATIVE_ENCODING_H

#include "container.h"
#include "profile/profile.h"

// An instance's first number. The model's own flags follow these bits.
enum {
  FOLLOWS_SHAPE = 1, // its records have no keys, but a code for each place of the shape
  HAS_TOTAL = 2,     // other than the sum of its records and its children's totals
  HAS_CHILDREN = 4,
  HAS_ATTRIBUTES = 8,
  INSTANCE_BITS = 4,
};

// A key's first number. The step from the previous key's line follows these bits.
enum { HAS_DISCRIMINATOR = 1, HAS_COLUMN = 2, HAS_DETAILS = 4, KEY_BITS = 3 };

enum place_code { PLACE_UNKNOWN, PLACE_ZERO, PLACE_COUNT, PLACE_DETAILS };
enum { CODE_BITS = 2, CODES_PER_BYTE = 4 };

// The first number of a record's details. The number of targets follows these bits.
enum { HAS_DOUBT = 1, HAS_NOTES = 2, DETAIL_BITS = 2 };

// An unseen function's calls are stored as a logarithm, in which 1 is so many doublings from 0.
enum { CALL_STEPS = 8, CALL_DOUBLINGS_TO_ONE = 16 };

enum { HAS_MD5_NAMES = 1 }; // among the properties

// Each use of a shared string costs the reader a copy, so all uses together are bounded by the
// size of the strings. The writer repeats a string where it would pass that bound.
static inline uint64_t string_allowance(uint64_t strings_size) {
  return 64 * strings_size + ((uint64_t)16 << 20);
}

struct places {
  struct sprof_key *items;
  size_t count, capacity;
};

// The keys of a shape's blocks and calls, in order and without repeats.
struct places sprof_shape_places(const struct sprof_shape *shape);

// The keys of the indexes by name and by file.
uint64_t sprof_name_key(const char *name, size_t length);
uint64_t sprof_file_key(const char *path);

#endif
