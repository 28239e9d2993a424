// A profile that is read in place: opening a native file costs the same whatever its size, and a
// function is checked and decoded only when it is asked for.
#ifndef SPROF_FORMAT_STORE_H
#define SPROF_FORMAT_STORE_H

#include "format/native/native.h"
#include "profile/summary.h"

struct sprof_store;

// Opens a profile of any format; one that is not native is converted in memory.
struct sprof_error *sprof_store_open(const char *path, struct sprof_store **ret);

// Accepts NULL.
void sprof_store_destroy(struct sprof_store *store);

// Damage that a query below meets makes it answer "nothing", and sticks. Returns NULL if there has
// been none, or a new error that names the file.
struct sprof_error *sprof_store_error(const struct sprof_store *store);

// Of the contents: the same for every lossless form of one profile. Never 0.
uint64_t sprof_store_checksum(const struct sprof_store *store);

const struct sprof_summary *sprof_store_summary(const struct sprof_store *store);

// Holds every symbol that the store hands out. Callers may intern their own there.
struct sprof_pool *sprof_store_pool(const struct sprof_store *store);

// Decodes and checks everything, into a profile with a pool of its own.
struct sprof_error *sprof_store_load(struct sprof_store *store, struct sprof_profile **ret);

// Opens, loads and closes.
struct sprof_error *sprof_store_read(const char *path, uint64_t *checksum,
                                     struct sprof_profile **ret);

// A body is a symbol that has at least one instance, at any depth. Bodies are numbered from 0.
struct sprof_bodies {
  uint32_t *items;
  size_t count, capacity;
};

size_t sprof_store_body_count(const struct sprof_store *store);

// Each appends the bodies that it finds, in a fixed order.
// By sprof_name_stem of the name; for an MD5 name, by its decimal form.
void sprof_store_find_name(struct sprof_store *store, const char *stem, struct sprof_bodies *ret);
// By the last component of the path.
void sprof_store_find_file(struct sprof_store *store, const char *file, struct sprof_bodies *ret);
void sprof_store_find_graph(struct sprof_store *store, uint64_t hash, struct sprof_bodies *ret);
void sprof_store_find_id(struct sprof_store *store, uint64_t id, struct sprof_bodies *ret);

// Where the function belongs in memory. A profile from an older sprof has no ranks.
size_t sprof_store_rank_count(const struct sprof_store *store);
uint32_t sprof_store_rank(struct sprof_store *store, const char *name);

// How often sampled code is taken to call the function, if that has no counts; otherwise 0.
double sprof_store_unseen_calls(struct sprof_store *store, const char *name);

bool sprof_store_has_md5_names(const struct sprof_store *store);

// Cheaper than the symbol, since no shape is decoded. "" after damage.
const char *sprof_store_name(struct sprof_store *store, uint32_t body);

// As cheap: the symbol without its shape, hashes and id. Its strings last as long as the store.
struct sprof_symbol sprof_store_identity(struct sprof_store *store, uint32_t body);

// NULL after damage.
const struct sprof_symbol *sprof_store_symbol(struct sprof_store *store, uint32_t body);

struct sprof_body_facts sprof_store_facts(struct sprof_store *store, uint32_t body);

enum sprof_instances {
  // The top-level instance and those without SPROF_INLINED_EARLY: the calls that a build still has
  // when it reads the profile.
  SPROF_OUTLINE_INSTANCES,
  SPROF_ALL_INSTANCES,
};

// The sum of those instances, wherever they stand, each with its whole subtree. NULL if there are
// none. The caller destroys it.
struct sprof_instance *sprof_store_sum(struct sprof_store *store, uint32_t body,
                                       enum sprof_instances which);

struct sprof_units {
  struct sprof_unit *items;
  size_t count, capacity;
};

// Appends the sampled programs' units, by the last component of the path.
void sprof_store_find_units(struct sprof_store *store, const char *file, struct sprof_units *ret);

#endif
