// Finds a call by its line and callee in logarithmic time: a macro may put thousands on one line.
#include <stdlib.h>

#include "pairing.h"

enum { INDIRECT = 0 }; // in place of a name's hash

static uint32_t hash_of_text(const char *text) {
  return (uint32_t)sprof_hash(text, strlen(text), 0) | 1;
}

static uint32_t hash_of_name(struct sprof_names *names, const char *name) {
  return (uint32_t)sprof_names_key(names, name).key | 1;
}

// A call is listed under each spelling that sprof_names_agree accepts.
void sprof_callees_index(struct sprof_pairing *pairing, struct sprof_names *names) {
  sprof_foreach (call, &pairing->local->shape->calls) {
    struct sprof_place place = {{call->key.line, INDIRECT, call->key.column},
                                (uint32_t)pairing->calls.count};
    sprof_push(&pairing->calls, place);
    if (*call->callee)
      place.key.discriminator = hash_of_name(names, call->callee);
    sprof_push(&pairing->callees, place);
    if (*call->callee && pairing->old->name_is_md5) {
      place.key.discriminator = hash_of_text(sprof_names_md5(names, call->callee));
      sprof_push(&pairing->callees, place);
    }
    if (sprof_name_is_mangled(call->callee)) {
      place.key.discriminator = hash_of_text(sprof_names_plain(names, call->callee));
      sprof_push(&pairing->callees, place);
    }
  }
  sprof_places_sort(&pairing->calls);
  sprof_places_sort(&pairing->callees);
}

// The place at `index`, if it has the line and the discriminator of `key`.
static const struct sprof_place *alike_at(const struct sprof_places *places, size_t index,
                                          struct sprof_key key) {
  const struct sprof_place *place = index < places->count ? &places->items[index] : NULL;
  return place && place->key.line == key.line && place->key.discriminator == key.discriminator
             ? place
             : NULL;
}

// Either may be NULL. In a tie, the first.
static const struct sprof_place *nearer(uint32_t column, const struct sprof_place *a,
                                        const struct sprof_place *b) {
  if (!a || !b)
    return a ? a : b;
  return llabs((int64_t)b->key.column - column) < llabs((int64_t)a->key.column - column) ? b : a;
}

static const struct sprof_place *nearest(const struct sprof_places *places, struct sprof_key key) {
  size_t index = sprof_places_search(places, key);
  const struct sprof_place *before = index ? alike_at(places, index - 1, key) : NULL;
  if (before)
    before = &places->items[sprof_places_search(places, before->key)];
  return nearer(key.column, before, alike_at(places, index, key));
}

static const struct sprof_place *nearest_to(const struct sprof_pairing *pairing,
                                            struct sprof_names *names, struct sprof_key key,
                                            const struct sprof_symbol *callee, uint32_t hash) {
  key.discriminator = hash;
  const struct sprof_place *place = nearest(&pairing->callees, key);
  const struct sprof_shape_call *calls = pairing->local->shape->calls.items;
  return place && sprof_names_agree(names, callee, calls[place->index].callee) ? place : NULL;
}

uint32_t sprof_callees_find(const struct sprof_pairing *pairing, struct sprof_names *names,
                            int64_t line, uint32_t column, const struct sprof_symbol *callee,
                            bool *agrees) {
  *agrees = false;
  if (!sprof_places_on_line(&pairing->calls, line).count)
    return SPROF_NOWHERE;
  struct sprof_key key = {(int32_t)line, INDIRECT, column};
  const struct sprof_place *place = nearest_to(
      pairing, names, key, callee,
      callee->name_is_md5 ? hash_of_text(callee->name) : hash_of_name(names, callee->name));
  if (!callee->name_is_md5 && !sprof_name_is_mangled(callee->name))
    place = nearer(column, place,
                   nearest_to(pairing, names, key, callee,
                              hash_of_text(sprof_names_plain(names, callee->name))));
  *agrees = place;
  if (!place) {
    place = nearest(&pairing->calls, key);
    if (!column || place->key.column != column)
      place = nearest(&pairing->callees, key);
  }
  return place ? place->index : SPROF_NOWHERE;
}
