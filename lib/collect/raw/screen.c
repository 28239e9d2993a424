#include "screen.h"

#include "binary/addresses.h"
#include "binary/binary.h"
#include "binary/elf_symbols.h"

// The file of one object; zeros if it cannot be read.
struct caller {
  uint32_t object;
  struct sprof_binary *binary;
  struct sprof_elf_dynamic dynamic;
  struct sprof_elf_functions functions;
};

static void caller_deinit(struct caller *caller) {
  free(caller->dynamic.exports.items);
  free(caller->dynamic.slots.items);
  free(caller->functions.items);
  sprof_binary_destroy(caller->binary);
}

static void caller_open(struct caller *caller, const struct sprof_recording *recording,
                        uint32_t number) {
  caller_deinit(caller);
  *caller = (struct caller){.object = number};
  const struct sprof_object *object = &recording->objects.items[number];
  struct sprof_elf *file = NULL;
  sprof_error_destroy(sprof_elf_open(object->path, object->fd, &file));
  if (!file || !sprof_build_id_equal(file->build_id, sprof_object_build_id(object))) {
    sprof_elf_destroy(file);
    return;
  }
  caller->binary = sprof_binary_create(file, NULL, SPROF_REACH_LOCAL);
  caller->dynamic = sprof_elf_dynamic_read(file);
  // Only a static program holds the C library itself.
  if (!caller->dynamic.slots.count)
    caller->functions = sprof_elf_functions_read(file, NULL);
}

// "" if it is unknown.
static const char *callee_at(const struct caller *caller, uint64_t offset) {
  uint64_t address;
  if (!caller->binary || !sprof_binary_address(caller->binary, offset, &address))
    return "";
  struct sprof_instruction call = sprof_binary_decode(caller->binary, address);
  // A stub's own jump would gather the notes of all its callers.
  if (sprof_binary_is_stub(caller->binary, address))
    return "";
  const struct sprof_elf_slot *slot =
      item_at(&caller->dynamic.slots, sprof_binary_call_slot(caller->binary, &call));
  if (slot)
    return slot->name;
  const struct sprof_elf_function *function =
      sprof_elf_function_entered(&caller->functions, call.target);
  return function ? function->name : "";
}

static bool is_same_register(const struct sprof_address_note *a,
                             const struct sprof_address_note *b) {
  return a->address == b->address && a->note.kind == b->note.kind &&
         a->note.value / SPROF_REGISTER_VALUES == b->note.value / SPROF_REGISTER_VALUES;
}

// A value that most calls have stays, and the others count as any large one. Returns their end.
static const struct sprof_address_note *screen_register(const struct sprof_address_note *first,
                                                        const struct sprof_address_note *end,
                                                        struct sprof_address_notes *kept) {
  struct sprof_address_note usual = *first, others = *first;
  others.note.value =
      sprof_register_note((unsigned)(first->note.value / SPROF_REGISTER_VALUES), UINT64_MAX);
  others.note.count = 0;
  const struct sprof_address_note *seen = first;
  for (; seen < end && is_same_register(first, seen); seen++) {
    others.note.count = sprof_add(others.note.count, seen->note.count);
    usual = seen->note.count > usual.note.count ? *seen : usual;
  }
  if (usual.note.value != others.note.value && usual.note.count > others.note.count / 2) {
    sprof_push(kept, usual);
    others.note.count -= usual.note.count;
  }
  if (others.note.count)
    sprof_push(kept, others);
  return seen;
}

void sprof_screen_notes(const struct sprof_recording *recording,
                        struct sprof_address_notes *notes) {
  SPROF_AUTO struct sprof_address_notes all = *notes;
  *notes = (struct sprof_address_notes){0};
  SPROF_CLEANUP(caller_deinit) struct caller caller = {0};
  for (const struct sprof_address_note *seen = all.items;
       all.count && seen < all.items + all.count;) {
    if (seen->note.kind == SPROF_NOTE_REGISTER) {
      seen = screen_register(seen, all.items + all.count, notes);
      continue;
    }
    const struct sprof_note_kind *kind = sprof_note_kind(seen->note.kind);
    if (kind->callees && sprof_address_object(seen->address) != caller.object)
      caller_open(&caller, recording, sprof_address_object(seen->address));
    if (!kind->callees ||
        sprof_note_kind_allows(kind, SPROF_STATEMENT_CALL,
                               callee_at(&caller, sprof_address_offset(seen->address))))
      sprof_push(notes, *seen);
    seen++;
  }
}
