#include "store.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>

#include "format.h"
#include "format/native/decoder.h"
#include "support/search.h"

struct sprof_store {
  char *path;
  struct sprof_file bytes;
  struct container file;
  struct decoder decoder;
  struct sprof_pool *pool;
  struct properties properties;
  struct sprof_summary summary;
};

static void read_summary(struct container *file, struct sprof_summary *summary) {
  struct sprof_cursor in = sprof_container_section(file, SECTION_SUMMARY);
  summary->total = sprof_read_uleb(&in);
  summary->max_count = sprof_read_uleb(&in);
  summary->sources = sprof_read_u32(&in);
  summary->grain = sprof_read_uleb(&in);
  for (size_t i = 0; i <= SPROF_PERMILLE;) {
    size_t last = i + sprof_read_index(&in, SPROF_PERMILLE + 1 - i);
    uint64_t threshold = sprof_read_uleb(&in);
    if (i && threshold > summary->threshold[i - 1])
      sprof_cursor_fail(&in, "a threshold that rises");
    while (i <= last)
      summary->threshold[i++] = threshold;
  }
  sprof_container_accept(file, &in);
}

static struct sprof_error *make_native(struct sprof_file *bytes) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  SPROF_TRY(sprof_profile_parse(bytes->data, bytes->size, &profile));
  struct sprof_buffer native = {0};
  sprof_native_write(profile, &native);
  sprof_file_deinit(bytes);
  *bytes = (struct sprof_file){native.items, native.count, false};
  return NULL;
}

static struct sprof_error *read_front(struct sprof_store *store) {
  if (!sprof_is_native(store->bytes.data, store->bytes.size))
    SPROF_TRY(make_native(&store->bytes));
  SPROF_TRY(sprof_container_init(&store->file, store->bytes.data, store->bytes.size));
  store->properties = sprof_decode_properties(&store->file);
  read_summary(&store->file, &store->summary);
  SPROF_TRY(sprof_container_error(&store->file));
  store->pool = sprof_pool_create();
  sprof_decoder_init(&store->decoder, &store->file, store->pool);
  return sprof_require_samples(store->properties.total);
}

struct sprof_error *sprof_store_open(const char *path, struct sprof_store **ret) {
  struct sprof_store *store = SPROF_NEW(struct sprof_store, 1);
  store->path = xstrdup(path);
  struct sprof_error *error = sprof_profile_map(&store->bytes, path);
  if (!error)
    error = sprof_error_prefix(read_front(store), "%s", path);
  if (error)
    sprof_store_destroy(store);
  else
    *ret = store;
  return error;
}

void sprof_store_destroy(struct sprof_store *store) {
  if (!store)
    return;
  sprof_decoder_deinit(&store->decoder);
  sprof_pool_destroy(store->pool);
  sprof_container_deinit(&store->file);
  sprof_file_deinit(&store->bytes);
  free(store->path);
  free(store);
}

struct sprof_error *sprof_store_error(const struct sprof_store *store) {
  return sprof_error_prefix(sprof_container_error(&store->file), "%s", store->path);
}

uint64_t sprof_store_checksum(const struct sprof_store *store) {
  return store->file.checksum;
}

const struct sprof_summary *sprof_store_summary(const struct sprof_store *store) {
  return &store->summary;
}

struct sprof_pool *sprof_store_pool(const struct sprof_store *store) {
  return store->pool;
}

struct sprof_error *sprof_store_load(struct sprof_store *store, struct sprof_profile **ret) {
  struct sprof_profile *profile = sprof_profile_create();
  sprof_decode_profile(&store->file, profile);
  struct sprof_error *error = sprof_store_error(store);
  if (error)
    sprof_profile_destroy(profile);
  else
    *ret = profile;
  return error;
}

struct sprof_error *sprof_store_read(const char *path, uint64_t *checksum,
                                     struct sprof_profile **ret) {
  struct sprof_store *store;
  SPROF_TRY(sprof_store_open(path, &store));
  *checksum = store->file.checksum;
  struct sprof_error *error = sprof_store_load(store, ret);
  sprof_store_destroy(store);
  return error;
}

size_t sprof_store_body_count(const struct sprof_store *store) {
  return sprof_container_count(&store->file, SECTION_BODIES);
}

enum { INDEX_ROW_SIZE = KEY_SIZE + WORD_SIZE };

static struct sprof_cursor index_row(struct container *file, enum section index, uint64_t row) {
  return sprof_container_part(file, index, (struct extent){row * INDEX_ROW_SIZE, INDEX_ROW_SIZE});
}

// The first row whose key is not less.
static uint64_t first_row(struct container *file, enum section index, uint64_t key) {
  return sprof_search(row, file->sections[index].size / INDEX_ROW_SIZE, ({
                        struct sprof_cursor in = index_row(file, index, row);
                        sprof_read_fixed(&in, KEY_SIZE) < key;
                      }));
}

// Appends the numbers of the entries of `list` that the index has under `key`.
static void find(struct container *file, enum section index, enum section list, uint64_t key,
                 struct sprof_bodies *ret) {
  uint64_t rows = file->sections[index].size / INDEX_ROW_SIZE, low = first_row(file, index, key);
  size_t start = ret->count;
  for (; low < rows && !file->damage.failure; low++) {
    struct sprof_cursor in = index_row(file, index, low);
    if (sprof_read_fixed(&in, KEY_SIZE) != key)
      break;
    uint32_t number = (uint32_t)sprof_read_fixed(&in, WORD_SIZE);
    if (number >= sprof_container_count(file, list) ||
        (ret->count > start && number <= ret->items[ret->count - 1]))
      sprof_cursor_fail(&in, "a wrong row of an index");
    sprof_container_accept(file, &in);
    sprof_push(ret, number);
  }
  if (file->damage.failure)
    ret->count = start;
}

void sprof_store_find_name(struct sprof_store *store, const char *stem, struct sprof_bodies *ret) {
  find(&store->file, SECTION_BY_NAME, SECTION_BODIES, sprof_name_key(stem, strlen(stem)), ret);
}

void sprof_store_find_file(struct sprof_store *store, const char *file, struct sprof_bodies *ret) {
  find(&store->file, SECTION_BY_FILE, SECTION_BODIES, sprof_file_key(file), ret);
}

void sprof_store_find_graph(struct sprof_store *store, uint64_t hash, struct sprof_bodies *ret) {
  find(&store->file, SECTION_BY_GRAPH, SECTION_BODIES, hash, ret);
}

void sprof_store_find_id(struct sprof_store *store, uint64_t id, struct sprof_bodies *ret) {
  find(&store->file, SECTION_BY_ID, SECTION_BODIES, id, ret);
}

// The least number that the index has for the name's stem, or `limit` if it has none below that.
static uint32_t number_by_name(struct container *file, enum section index, const char *name,
                               uint32_t limit) {
  uint64_t key = sprof_name_key(name, sprof_name_stem(name)), row = first_row(file, index, key);
  if (row == file->sections[index].size / INDEX_ROW_SIZE)
    return limit;
  struct sprof_cursor in = index_row(file, index, row);
  uint64_t found = sprof_read_fixed(&in, KEY_SIZE), number = sprof_read_fixed(&in, WORD_SIZE);
  return found == key && number < limit ? (uint32_t)number : limit;
}

size_t sprof_store_rank_count(const struct sprof_store *store) {
  return store->file.sections[SECTION_RANKS].size / INDEX_ROW_SIZE;
}

uint32_t sprof_store_rank(struct sprof_store *store, const char *name) {
  return number_by_name(&store->file, SECTION_RANKS, name, SPROF_LAST_RANK);
}

double sprof_store_unseen_calls(struct sprof_store *store, const char *name) {
  const uint32_t none = 128 * CALL_STEPS;
  uint32_t steps = number_by_name(&store->file, SECTION_UNSEEN_CALLS, name, none);
  return steps == none ? 0 : exp2((double)steps / CALL_STEPS - CALL_DOUBLINGS_TO_ONE);
}

bool sprof_store_has_md5_names(const struct sprof_store *store) {
  return store->properties.flags & HAS_MD5_NAMES;
}

const char *sprof_store_name(struct sprof_store *store, uint32_t body) {
  struct body_entry entry = sprof_decode_body_entry(&store->file, body);
  return sprof_decode_string(&store->file, &entry.symbol);
}

struct sprof_symbol sprof_store_identity(struct sprof_store *store, uint32_t body) {
  struct body_entry entry = sprof_decode_body_entry(&store->file, body);
  return sprof_decode_identity(&store->file, &entry.symbol);
}

const struct sprof_symbol *sprof_store_symbol(struct sprof_store *store, uint32_t body) {
  const struct decoded_body *decoded = sprof_decode_body(&store->decoder, body);
  return decoded ? decoded->symbol : NULL;
}

struct sprof_body_facts sprof_store_facts(struct sprof_store *store, uint32_t body) {
  return sprof_decode_body_entry(&store->file, body).facts;
}

// Adds the instance at `extent` to `*sum`, which may be NULL.
static void add_instance(struct sprof_store *store, const struct sprof_symbol *symbol,
                         struct extent extent, struct sprof_series *series,
                         struct sprof_instance **sum) {
  struct sprof_cursor in = sprof_container_part(&store->file, SECTION_FUNCTIONS, extent);
  struct sprof_instance *instance = sprof_decode_tree(&store->decoder, &in);
  if (!instance)
    return;
  if (instance->symbol != symbol || sprof_cursor_left(&in))
    sprof_cursor_fail(&in, "an instance that is listed wrongly");
  sprof_container_accept(&store->file, &in);
  if (!*sum) {
    *sum = instance;
    return;
  }
  sprof_series_add(series, *sum, instance, NULL);
  sprof_instance_destroy(instance);
}

struct sprof_instance *sprof_store_sum(struct sprof_store *store, uint32_t body,
                                       enum sprof_instances which) {
  const struct sprof_symbol *symbol = sprof_store_symbol(store, body);
  struct sprof_cursor list = sprof_decode_body_entry(&store->file, body).instances;
  struct sprof_instance *sum = NULL;
  struct sprof_series series = {0};
  // Instances overlap only by nesting, which bounds the work.
  uint64_t allowance = (SPROF_MAX_DEPTH + 1) * store->file.sections[SECTION_FUNCTIONS].size;
  for (uint64_t end = 0; sprof_container_accept(&store->file, &list) && sprof_cursor_left(&list);) {
    end += sprof_read_uleb(&list);
    uint64_t size_and_early = sprof_read_uleb(&list), size = size_and_early >> 1;
    if (__builtin_sub_overflow(allowance, size, &allowance))
      sprof_cursor_fail(&list, "instances that overlap");
    else if (which == SPROF_ALL_INSTANCES || !(size_and_early & 1))
      add_instance(store, symbol, (struct extent){end - size, size}, &series, &sum);
  }
  sprof_series_end(&series, sum);
  if (!store->file.damage.failure)
    return sum;
  sprof_instance_destroy(sum);
  return NULL;
}

void sprof_store_find_units(struct sprof_store *store, const char *file, struct sprof_units *ret) {
  SPROF_AUTO struct sprof_bodies numbers = {0};
  find(&store->file, SECTION_UNITS_BY_FILE, SECTION_UNITS, sprof_file_key(file), &numbers);
  sprof_foreach (number, &numbers) {
    struct sprof_cursor in = sprof_container_entry(&store->file, SECTION_UNITS, *number);
    struct sprof_unit held = {.path = sprof_decode_string(&store->file, &in)};
    held.owner = sprof_decode_string(&store->file, &in);
    if (!store->file.damage.failure)
      sprof_push(ret, held);
  }
}
