#include "pprof.h"

#include "format/pprof/message.h"
#include "support/table.h"

// 0 for code in no file.
static uint32_t object_of(const struct sprof_pprof *file, const Pprof__Mapping *mapping,
                          struct sprof_recording *recording) {
  struct sprof_object object = {.path = sprof_pprof_string(file, mapping->path), .fd = -1};
  sprof_object_parse_build_id(&object, sprof_pprof_string(file, mapping->build_id));
  if (!object.build_id_size && (!*object.path || *object.path == '['))
    return 0;
  return sprof_recording_object(recording, &object);
}

// False if no sample has an address in a file.
static bool add_ticks(const struct sprof_pprof *file, struct sprof_recording *recording) {
  struct sprof_table *objects = sprof_table_create(sizeof(uint32_t));
  bool any = false;
  sprof_foreach (leaf, &file->leaves) {
    const Pprof__Mapping *mapping = sprof_pprof_find(file->mappings, leaf->location->mapping);
    uint64_t address = leaf->location->address;
    sprof_address place = 0;
    if (mapping && address >= mapping->start && address < mapping->end) {
      bool added;
      uint32_t *object = sprof_table_get(objects, &mapping, sizeof(void *), &added);
      if (added)
        *object = object_of(file, mapping, recording);
      place = sprof_address_of(*object, address - mapping->start + mapping->offset);
    }
    any |= place != 0;
    sprof_recording_add(recording, SPROF_TICK, place, place, leaf->count);
    recording->samples = sprof_add(recording->samples, leaf->count);
  }
  sprof_table_destroy(objects);
  return any;
}

struct sprof_error *sprof_pprof_parse(const void *data, size_t size, const char *event,
                                      struct sprof_recording **recording,
                                      struct sprof_profile **profile) {
  SPROF_CLEANUP(sprof_pprof_deinit) struct sprof_pprof file;
  SPROF_TRY(sprof_pprof_init(&file, data, size, event));
  struct sprof_recording *ticks = sprof_recording_create(SPROF_SOURCE_TIME);
  if (add_ticks(&file, ticks)) {
    ticks->period = file.period;
    *recording = ticks;
    return NULL;
  }
  sprof_recording_destroy(ticks);
  SPROF_AUTO_PROFILE struct sprof_profile *lines = sprof_profile_create();
  SPROF_TRY(sprof_pprof_import(&file, lines));
  *profile = lines;
  lines = NULL;
  return NULL;
}
