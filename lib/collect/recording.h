// Address counts: what the recorder, perf.data and callgrind all reduce to.
#ifndef SPROF_COLLECT_RECORDING_H
#define SPROF_COLLECT_RECORDING_H

#include "binary/elf_file.h"
#include "profile/profile.h"

#define SPROF_MAX_BUILD_ID 32

// A file whose code ran.
struct sprof_object {
  const char *path; // as it was mapped; the file there may since have changed
  uint8_t build_id[SPROF_MAX_BUILD_ID];
  size_t build_id_size; // 0 if unknown
  int fd;               // the very file that ran, which the recording closes; or -1
  int debug_fd;         // likewise its separate debug file, if that was found as it ran; or 0
  enum sprof_addressing {
    SPROF_FILE_OFFSETS,
    SPROF_ELF_ADDRESSES,
    SPROF_KERNEL_OFFSETS, // from the symbol _text, or from _stext
  } addressing;
  bool from_stext;
};

static inline struct sprof_build_id sprof_object_build_id(const struct sprof_object *object) {
  return (struct sprof_build_id){object->build_id, object->build_id_size};
}

// From hexadecimal. Any other text leaves it without one.
void sprof_object_parse_build_id(struct sprof_object *object, const char *text);

// A place in code: an object's number above SPROF_OFFSET_BITS of offset. Object 0 stands for all
// code that is in no file.
typedef uint64_t sprof_address;
#define SPROF_OFFSET_BITS 40

static inline sprof_address sprof_address_of(uint32_t object, uint64_t offset) {
  return object && !(offset >> SPROF_OFFSET_BITS) ? (uint64_t)object << SPROF_OFFSET_BITS | offset
                                                  : 0;
}

static inline uint32_t sprof_address_object(sprof_address address) {
  return (uint32_t)(address >> SPROF_OFFSET_BITS);
}

static inline uint64_t sprof_address_offset(sprof_address address) {
  return address & ((UINT64_C(1) << SPROF_OFFSET_BITS) - 1);
}

struct sprof_tally {
  sprof_address from, to;
  uint64_t count;
  uint64_t first_seen, last_seen; // the recording's `now` when it was added
};

enum sprof_tally_kind {
  SPROF_RANGE,  // every instruction that starts in [from, to], of one object, ran `count` times
  SPROF_BRANCH, // the instruction at `from` jumped to or called `to`; returns may be left out
  SPROF_TICK,   // a timer found the program at `from`, which equals `to`
  SPROF_TALLY_KINDS
};

// What an observer saw at the instruction that starts at `address`.
struct sprof_address_note {
  sprof_address address;
  struct sprof_note note;
};

struct sprof_address_notes {
  struct sprof_address_note *items;
  size_t count, capacity;
};

#define SPROF_RECENT_TALLY_BITS 14

// A recording's source is one of so many low bits.
#define SPROF_RECORDED_SOURCES 4

struct sprof_recording {
  enum sprof_source source;
  uint64_t grain;   // the count that one observation stands for
  uint64_t samples; // that were taken, if it is sampled
  uint64_t now;     // any clock, from 1 up, that the producer advances; 0 if it has none
  struct sprof_period period;
  SPROF_VECTOR(struct sprof_object) objects;
  struct sprof_table *object_numbers;
  struct sprof_table *tallies[SPROF_TALLY_KINDS]; // values are struct sprof_tally
  // A direct-mapped cache before those tables, which takes nearly all additions.
  struct sprof_tally *recent[SPROF_TALLY_KINDS][1 << SPROF_RECENT_TALLY_BITS];
  struct sprof_table *notes; // values are struct sprof_address_note
};

struct sprof_recording *sprof_recording_create(enum sprof_source source);

// Accepts NULL.
void sprof_recording_destroy(struct sprof_recording *recording);

// The number of the object with this path, build ID and addressing, which is copied if it is new.
// Takes over object->fd.
uint32_t sprof_recording_object(struct sprof_recording *recording,
                                const struct sprof_object *object);

// A new one has a count of 0. Memory grows with the number of distinct tallies, not with the length
// of the run.
struct sprof_tally *sprof_recording_tally(struct sprof_recording *recording,
                                          enum sprof_tally_kind kind, sprof_address from,
                                          sprof_address to);

static inline void sprof_recording_add(struct sprof_recording *recording,
                                       enum sprof_tally_kind kind, sprof_address from,
                                       sprof_address to, uint64_t count) {
  uint64_t hash = (from + (to << 20)) * UINT64_C(0x9e3779b97f4a7c15);
  struct sprof_tally **slot = &recording->recent[kind][hash >> (64 - SPROF_RECENT_TALLY_BITS)];
  if (!*slot || (*slot)->from != from || (*slot)->to != to)
    *slot = sprof_recording_tally(recording, kind, from, to);
  (*slot)->count = sprof_add((*slot)->count, count);
  (*slot)->last_seen = recording->now;
}

// Drops all tallies of one kind.
void sprof_recording_clear(struct sprof_recording *recording, enum sprof_tally_kind kind);

// How many tallies and notes it has.
size_t sprof_recording_entries(const struct sprof_recording *recording);

// A value above the kind's greatest is left out.
void sprof_recording_add_note(struct sprof_recording *recording, sprof_address address,
                              struct sprof_note note);

#endif
