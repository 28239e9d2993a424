// A profile and a unit to match with it, written in a few words each.
#ifndef SPROF_TESTS_SCENE_H
#define SPROF_TESTS_SCENE_H

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <unistd.h>

#include "apply/match.h"
#include "check.h"
#include "support/file.h"

// `code` lists the blocks from 1 on, between spaces, as OPERATIONS[:CALLEE]...[>BLOCK]... The
// first letter of OPERATIONS is the loose hash, and the callee * is indirect. Block n stands on
// line n, after `blank_lines` more.
struct function {
  const char *name, *code, *path, *owner;
  int32_t blank_lines;
};

struct scene {
  struct sprof_profile *profile;
  struct sprof_store *store;
  struct sprof_remap *remap;
  struct sprof_matcher *matcher;
  SPROF_VECTOR(const struct sprof_symbol *) locals;
  SPROF_VECTOR(struct sprof_instance *) sums;
};

static inline void scene_deinit(struct scene *scene) {
  sprof_foreach (sum, &scene->sums)
    sprof_instance_destroy(*sum);
  free(scene->sums.items);
  free(scene->locals.items);
  sprof_matcher_destroy(scene->matcher);
  sprof_remap_destroy(scene->remap);
  sprof_store_destroy(scene->store);
  sprof_profile_destroy(scene->profile);
}

#define SCENE(name)                                                                                \
  SPROF_CLEANUP(scene_deinit) struct scene name = {.profile = sprof_profile_create()}

static inline const char *add_block(struct sprof_pool *pool, struct sprof_shape *shape,
                                    const char *at, int32_t blank_lines) {
  uint32_t block = (uint32_t)shape->blocks.count, column = 1;
  int32_t line = (int32_t)block + blank_lines;
  size_t length = strcspn(at, ":> ");
  sprof_push(&shape->blocks,
             {{line, 0, 0}, (uint32_t)sprof_hash(at, length, 0), (uint32_t)*at, {0}});
  sprof_push(&shape->lines, {block, line, column});
  for (at += length; *at == ':'; at += length) {
    length = strcspn(++at, ":> ");
    const char *callee = sprof_pool_string(pool, at, *at == '*' ? 0 : length);
    sprof_push(&shape->calls, {{line, 0, column += 10}, block, callee});
  }
  size_t first = shape->edges.count;
  for (char *end; *at == '>'; at = end)
    sprof_push(&shape->edges, {block, (uint32_t)strtoul(at + 1, &end, 10), SPROF_EDGE_PLAIN});
  if (shape->edges.count == first + 2) {
    shape->edges.items[first].kind = SPROF_EDGE_TRUE;
    shape->edges.items[first + 1].kind = SPROF_EDGE_FALSE;
  }
  return at + (*at == ' ');
}

// Without code, the function has GCC's keys and no shape.
static inline const struct sprof_symbol *symbol_of(struct sprof_pool *pool,
                                                   struct function function) {
  SPROF_CLEANUP(sprof_shape_deinit) struct sprof_shape shape = {0};
  sprof_push(&shape.blocks, (struct sprof_shape_block){0});
  sprof_push(&shape.edges, {0, 1, SPROF_EDGE_PLAIN});
  for (const char *at = function.code; at && *at;)
    at = add_block(pool, &shape, at, function.blank_lines);
  sprof_shape_number(&shape);
  return sprof_pool_symbol(
      pool, &(struct sprof_symbol){.name = function.name,
                                   .path = function.path ? function.path : "a.c",
                                   .owner = function.owner,
                                   .keys = function.code ? SPROF_KEYS_BLOCK_MAP : SPROF_KEYS_GCC,
                                   .shape = function.code ? &shape : NULL});
}

// `counts` are by block, from the entry on, or else by line, from 0 on; "-" is no record.
static inline struct sprof_instance *fill(struct sprof_instance *instance, const char *counts) {
  const struct sprof_shape *shape = instance->symbol->shape;
  for (int32_t i = 0; *counts; i++) {
    struct sprof_key key = shape ? shape->blocks.items[i].key : (struct sprof_key){i, 0, 0};
    if (*counts != '-')
      sprof_instance_record(instance, key)->count = strtoull(counts, NULL, 10);
    if (*counts != '-' && !i)
      instance->head = strtoull(counts, NULL, 10);
    counts += strcspn(counts, " ");
    counts += *counts == ' ';
  }
  return instance;
}

static inline struct sprof_instance *sampled(struct scene *scene, struct function function,
                                             const char *counts) {
  struct sprof_function *added =
      sprof_profile_function(scene->profile, symbol_of(scene->profile->pool, function));
  added->sources = SPROF_SOURCE_BURSTS;
  return fill(added->root, counts);
}

// `call` is an index among the calls of a shape, or else a line.
static inline struct sprof_key site(const struct sprof_instance *caller, int32_t call) {
  const struct sprof_shape *shape = caller->symbol->shape;
  return shape ? shape->calls.items[call].key : (struct sprof_key){call, 0, 0};
}

static inline struct sprof_instance *inlined(struct scene *scene, struct sprof_instance *caller,
                                             int32_t call, struct function function,
                                             const char *counts) {
  return fill(
      sprof_instance_child(caller, site(caller, call), symbol_of(scene->profile->pool, function)),
      counts);
}

static inline void called(struct scene *scene, struct sprof_instance *caller, int32_t call,
                          struct function function, uint64_t count) {
  struct sprof_pool *pool = scene->profile->pool;
  sprof_record_add_target(sprof_instance_record(caller, site(caller, call)),
                          sprof_pool_target(pool, symbol_of(pool, function)), count);
}

static inline void linked(struct scene *scene, const char *path, const char *owner) {
  sprof_profile_program(scene->profile, "app", &(struct sprof_unit){path, owner}, 1);
}

static inline void with_rules(struct scene *scene, const char *rules) {
  CHECK_OK(sprof_remap_parse("rules", rules, strlen(rules), &scene->remap));
}

static inline void open_store(struct scene *scene) {
  sprof_foreach (function, &scene->profile->functions)
    sprof_instance_sum((*function)->root);
  SPROF_AUTO struct sprof_buffer bytes = {0};
  sprof_native_write(scene->profile, &bytes);
  SPROF_AUTO char *path = make_temp_file(".sprof");
  FILE *file = fopen(path, "w");
  CHECK(file && fwrite(bytes.items, 1, bytes.count, file) == bytes.count && !fclose(file));
  if (!CHECK_OK(sprof_store_open(path, &scene->store)))
    exit(1);
  unlink(path);
}

// The list ends at a function without a name. May be called again, for another unit.
static inline void compile_list(struct scene *scene, struct sprof_unit unit,
                                const struct function *functions) {
  if (!scene->store)
    open_store(scene);
  sprof_matcher_destroy(scene->matcher);
  scene->locals.count = 0;
  for (; functions->name; functions++)
    sprof_push(&scene->locals, symbol_of(sprof_store_pool(scene->store), *functions));
  scene->matcher = sprof_matcher_create(scene->store, scene->remap, unit, false,
                                        scene->locals.items, scene->locals.count);
}

#define COMPILE(scene, path, owner, ...)                                                           \
  compile_list((scene), (struct sprof_unit){(path), (owner)},                                      \
               (const struct function[]){__VA_ARGS__, {0}})

static inline const struct sprof_match *match_of(const struct scene *scene, size_t local) {
  return sprof_matcher_match(scene->matcher, scene->locals.items[local]);
}

// SPROF_MATCH_STATUSES if there is none.
static inline enum sprof_match_status status_of(const struct scene *scene, size_t local) {
  const struct sprof_match *match = match_of(scene, local);
  return match->outcomes.count ? match->outcomes.items[0].status : SPROF_MATCH_STATUSES;
}

static inline struct sprof_instance *sum_of(struct scene *scene, size_t local) {
  sprof_push(&scene->sums,
             sprof_matcher_sum(scene->matcher, scene->locals.items[local], SPROF_ALL_INSTANCES));
  return scene->sums.items[scene->sums.count - 1];
}

static inline struct sprof_record *block_of(const struct sprof_instance *instance, size_t block) {
  return sprof_instance_find(instance, instance->symbol->shape->blocks.items[block].key);
}

// Whether the blocks have these counts, where "-" is any.
static inline bool has_counts(const struct sprof_instance *instance, const char *counts) {
  bool holds = instance;
  for (size_t i = 0; instance && *counts; i++) {
    if (*counts != '-' && !equal(block_of(instance, i)->count, strtoull(counts, NULL, 10)))
      holds = false;
    counts += strcspn(counts, " ");
    counts += *counts == ' ';
  }
  return holds;
}

static inline struct sprof_instance *child_of(const struct scene *scene,
                                              const struct sprof_instance *caller, int32_t call,
                                              size_t local) {
  return caller ? sprof_instance_find_child(caller, site(caller, call), scene->locals.items[local])
                : NULL;
}

static inline uint64_t calls_of(const struct sprof_instance *caller, int32_t call,
                                const char *name) {
  const struct sprof_record *record =
      caller ? sprof_instance_find(caller, site(caller, call)) : NULL;
  for (size_t i = 0; record && i < record->targets.count; i++)
    if (!strcmp(record->targets.items[i].callee->name, name))
      return record->targets.items[i].count;
  return 0;
}

#endif
