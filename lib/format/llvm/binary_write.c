#include <stdlib.h>

#include "entries.h"
#include "format/common/cutoffs.h"
#include "format/common/name_table.h"

struct writer {
  const struct sprof_profile *profile;
  struct llvm_entries entries;
  struct name_table names;
  bool hash_names;
  SPROF_VECTOR(size_t) offsets; // of the entries, in their section
};

// Each writes one section, and returns the flags of its type.
typedef uint32_t section_writer(struct writer *writer, struct sprof_buffer *out);

// LLVM summarizes contexts as if each function had only one.
static struct sprof_profile *merge_contexts(const struct llvm_entries *entries) {
  struct sprof_profile *flat = sprof_profile_create();
  sprof_foreach (entry, &entries->list) {
    struct sprof_instance own = *entry->instance;
    own.children.count = 0;
    struct sprof_instance *sum = sprof_profile_function(flat, own.symbol)->root;
    sprof_instance_add(sum, &own, SPROF_ONE, NULL);
    sprof_foreach (child, &entry->instance->children)
      if (sprof_llvm_is_inlined(*child))
        sprof_instance_add(sprof_instance_child(sum, (*child)->site, (*child)->symbol), *child,
                           SPROF_ONE, NULL);
  }
  return flat;
}

static uint32_t write_summary(struct writer *writer, struct sprof_buffer *out) {
  const struct llvm_entries *entries = &writer->entries;
  SPROF_AUTO_PROFILE struct sprof_profile *merged =
      entries->has_contexts ? merge_contexts(entries) : NULL;
  sprof_cutoffs_write(merged ? merged : writer->profile, sprof_write_uleb, sprof_write_uleb, out);
  return (writer->profile->llvm_flags & LLVM_SUMMARY_FLAGS & ~LLVM_CONTEXT_SENSITIVE) |
         (entries->has_contexts ? LLVM_CONTEXT_SENSITIVE : 0);
}

static uint32_t write_names(struct writer *writer, struct sprof_buffer *out) {
  bool unique = writer->profile->llvm_flags & LLVM_UNIQUE_NAMES;
  sprof_write_uleb(out, writer->names.symbols.count);
  sprof_foreach (symbol, &writer->names.symbols) {
    if (writer->hash_names)
      sprof_write_fixed(out, strtoull((*symbol)->name, NULL, 10), 8);
    else
      sprof_write_string(out, (*symbol)->name);
    unique = unique || strstr((*symbol)->name, ".__uniq.");
  }
  return (writer->hash_names ? LLVM_NAMES_MD5 | LLVM_NAMES_FIXED_SIZE : 0) |
         (unique ? LLVM_NAMES_UNIQUE : 0);
}

static void write_name(const struct writer *writer, struct sprof_buffer *out,
                       const struct sprof_symbol *symbol) {
  sprof_write_uleb(out, sprof_name_table_index(&writer->names, symbol));
}

static void write_location(struct sprof_buffer *out, struct sprof_key key) {
  sprof_write_uleb(out, (uint32_t)key.line);
  sprof_write_uleb(out, key.discriminator);
}

static uint32_t write_contexts(struct writer *writer, struct sprof_buffer *out) {
  const struct llvm_entries *entries = &writer->entries;
  sprof_write_uleb(out, entries->has_contexts ? entries->list.count : 0);
  if (!entries->has_contexts)
    return 0;
  sprof_foreach (entry, &entries->list) {
    const struct frame *frames = &entries->frames.items[entry->first_frame];
    sprof_write_uleb(out, entry->frame_count);
    for (size_t i = 0; i < entry->frame_count; i++) {
      write_name(writer, out, frames[i].symbol);
      write_location(out, i + 1 < entry->frame_count ? frames[i + 1].site : (struct sprof_key){0});
    }
  }
  return 0;
}

static void write_entry_name(const struct writer *writer, struct sprof_buffer *out,
                             const struct llvm_entry *entry) {
  if (writer->entries.has_contexts)
    sprof_write_uleb(out, (size_t)(entry - writer->entries.list.items));
  else
    write_name(writer, out, entry->instance->symbol);
}

static void write_body(const struct writer *writer, struct sprof_buffer *out,
                       const struct sprof_instance *instance, uint64_t total) {
  sprof_write_uleb(out, total);
  sprof_write_uleb(out, instance->records.count);
  sprof_foreach (record, &instance->records) {
    write_location(out, record->key);
    sprof_write_uleb(out, record->count);
    sprof_write_uleb(out, record->targets.count);
    sprof_foreach (target, &record->targets) {
      write_name(writer, out, target->callee);
      sprof_write_uleb(out, target->count);
    }
  }
  size_t inlined = 0;
  sprof_foreach (child, &instance->children)
    inlined += sprof_llvm_is_inlined(*child);
  sprof_write_uleb(out, inlined);
  sprof_foreach (child, &instance->children)
    if (sprof_llvm_is_inlined(*child)) {
      write_location(out, (*child)->site);
      write_name(writer, out, (*child)->symbol);
      write_body(writer, out, *child, (*child)->total);
    }
}

static uint32_t write_functions(struct writer *writer, struct sprof_buffer *out) {
  size_t start = out->count;
  sprof_foreach (entry, &writer->entries.list) {
    sprof_push(&writer->offsets, out->count - start);
    sprof_write_uleb(out, entry->instance->head);
    write_entry_name(writer, out, entry);
    write_body(writer, out, entry->instance, entry->total);
  }
  return 0;
}

// Clang loads only the functions that this section lists.
static uint32_t write_offsets(struct writer *writer, struct sprof_buffer *out) {
  sprof_write_uleb(out, writer->offsets.count);
  for (size_t i = 0; i < writer->offsets.count; i++) {
    write_entry_name(writer, out, &writer->entries.list.items[i]);
    sprof_write_uleb(out, writer->offsets.items[i]);
  }
  return writer->entries.has_contexts ? LLVM_OFFSETS_ORDERED : 0;
}

static uint32_t write_symbol_list(struct writer *writer, struct sprof_buffer *out) {
  sprof_foreach (name, &writer->profile->listed_names)
    sprof_write_string(out, *name);
  return 0;
}

static void write_attributes(const struct writer *writer, struct sprof_buffer *out,
                             const struct sprof_instance *instance) {
  sprof_write_uleb(out, instance->llvm_attributes);
  if (writer->entries.has_contexts)
    return;
  sprof_write_uleb(out, instance->children.count);
  sprof_foreach (child, &instance->children) {
    write_location(out, (*child)->site);
    write_name(writer, out, (*child)->symbol);
    write_attributes(writer, out, *child);
  }
}

static uint32_t write_metadata(struct writer *writer, struct sprof_buffer *out) {
  if (!writer->entries.has_contexts && !writer->entries.has_attributes &&
      !(writer->profile->llvm_flags & LLVM_PREINLINED))
    return 0;
  sprof_foreach (entry, &writer->entries.list) {
    write_entry_name(writer, out, entry);
    write_attributes(writer, out, entry->instance);
  }
  return LLVM_METADATA_ATTRIBUTES;
}

struct table_row {
  uint64_t type, flags, offset, size;
};

// In the file's order. Readers follow the table's, in which the offsets come before the functions.
static const struct {
  enum llvm_section type;
  size_t row;
  section_writer *write;
} sections[] = {{LLVM_SUMMARY, 0, write_summary},         {LLVM_NAMES, 1, write_names},
                {LLVM_CONTEXTS, 2, write_contexts},       {LLVM_FUNCTIONS, 4, write_functions},
                {LLVM_SYMBOL_LIST, 5, write_symbol_list}, {LLVM_OFFSETS, 3, write_offsets},
                {LLVM_METADATA, 6, write_metadata}};

enum { SECTION_COUNT = sizeof sections / sizeof *sections };

static void writer_deinit(struct writer *writer) {
  sprof_name_table_deinit(&writer->names);
  sprof_llvm_entries_deinit(&writer->entries);
  free(writer->offsets.items);
}

struct sprof_error *sprof_llvm_binary_write(struct sprof_profile *profile,
                                            struct sprof_buffer *out) {
  SPROF_CLEANUP(writer_deinit)
  struct writer writer = {.profile = profile, .hash_names = sprof_has_md5_names(profile)};
  sprof_llvm_entries_init(&writer.entries, profile);
  sprof_name_table_init(&writer.names, profile);
  sprof_write_uleb(out, LLVM_MAGIC | LLVM_EXTENSIBLE);
  sprof_write_uleb(out, LLVM_VERSION);
  sprof_write_fixed(out, SECTION_COUNT, 8);
  size_t table_at = out->count;
  struct table_row table[SECTION_COUNT] = {0};
  sprof_write_bytes(out, table, sizeof table);
  for (size_t i = 0; i < SECTION_COUNT; i++) {
    size_t start = out->count;
    uint64_t flags = (uint64_t)sections[i].write(&writer, out) << 32;
    table[sections[i].row] = (struct table_row){sections[i].type, flags, start, out->count - start};
  }
  memcpy(out->items + table_at, table, sizeof table);
  return NULL;
}
