#include "afdo.h"
#include "format/common/cutoffs.h"
#include "format/common/name_table.h"
#include "support/table.h"

enum { INDIRECT_CALL_HISTOGRAM = 7, WORKING_SET_ENTRIES = 128, MAX_DISCRIMINATOR = 0xffff };

// GCC adds counts up in signed arithmetic, and keeps 61 bits of each.
#define MAX_COUNT (UINT64_C(1) << 50)

struct writer {
  struct sprof_buffer *out;
  uint32_t version;
  struct name_table names;
};

static void write_word(struct sprof_buffer *out, uint64_t word) {
  sprof_write_fixed(out, word, 4);
}

static void write_counter(struct sprof_buffer *out, uint64_t counter) {
  sprof_write_fixed(out, counter, 8);
}

static void write_text(struct sprof_buffer *out, const char *text) {
  write_word(out, strlen(text) + 1);
  sprof_write_string(out, text);
}

// Returns where the section's length goes.
static size_t begin_section(struct sprof_buffer *out, uint32_t tag) {
  write_word(out, tag);
  write_word(out, 0);
  return out->count - 4;
}

static void end_section(struct sprof_buffer *out, size_t length_at) {
  uint32_t words = (uint32_t)((out->count - length_at - 1) / 4);
  memcpy(out->items + length_at, &words, sizeof words);
}

static uint32_t file_number(struct sprof_table *files, const char *path) {
  return *path ? (uint32_t)sprof_table_index(sprof_table_get(files, path, strlen(path), NULL))
               : AFDO_NO_FILE;
}

static void write_name(struct writer *writer, struct sprof_table *files, const char *name,
                       const char *path) {
  write_text(writer->out, name);
  if (writer->version == 3)
    write_word(writer->out, file_number(files, path));
}

static void write_names(struct writer *writer) {
  size_t section = begin_section(writer->out, AFDO_TAG_NAMES);
  struct sprof_table *files = sprof_table_create(0);
  if (writer->version == 3) {
    sprof_foreach (symbol, &writer->names.symbols)
      file_number(files, (*symbol)->path);
    write_word(writer->out, sprof_table_count(files));
    for (size_t i = 0; i < sprof_table_count(files); i++)
      write_text(writer->out, sprof_table_key(files, sprof_table_value(files, i)));
  }
  write_word(writer->out, writer->names.symbols.count + 1);
  write_name(writer, files, "", ""); // GCC reserves the first
  sprof_foreach (symbol, &writer->names.symbols)
    write_name(writer, files, (*symbol)->name, (*symbol)->path);
  sprof_table_destroy(files);
  end_section(writer->out, section);
}

static size_t name_number(const struct writer *writer, const struct sprof_symbol *symbol) {
  return sprof_name_table_index(&writer->names, symbol) + 1;
}

static void write_location(struct sprof_buffer *out, struct sprof_key key) {
  write_word(out,
             (uint32_t)key.line << 16 |
                 (key.discriminator < MAX_DISCRIMINATOR ? key.discriminator : MAX_DISCRIMINATOR));
}

static void write_position(struct writer *writer, const struct sprof_record *record) {
  write_location(writer->out, record->key);
  write_word(writer->out, record->targets.count);
  write_counter(writer->out, record->count);
  sprof_foreach (target, &record->targets) {
    write_word(writer->out, INDIRECT_CALL_HISTOGRAM);
    write_counter(writer->out, name_number(writer, target->callee));
    write_counter(writer->out, target->count);
  }
}

// GCC 12 ignores discriminators, and takes a line's last count. So the largest goes last.
static void write_positions(struct writer *writer, const struct sprof_instance *instance) {
  const struct sprof_record *largest = NULL;
  sprof_foreach (record, &instance->records) {
    if (largest && largest->key.line == record->key.line && largest->count > record->count) {
      write_position(writer, record);
      continue;
    }
    if (largest)
      write_position(writer, largest);
    largest = record;
  }
  if (largest)
    write_position(writer, largest);
}

static void write_instance(struct writer *writer, const struct sprof_instance *instance) {
  write_word(writer->out, name_number(writer, instance->symbol));
  write_word(writer->out, instance->records.count);
  write_word(writer->out, instance->children.count);
  write_positions(writer, instance);
  sprof_foreach (child, &instance->children) {
    write_location(writer->out, (*child)->site);
    write_instance(writer, *child);
  }
}

static void write_functions(struct writer *writer, const struct sprof_profile *profile) {
  size_t section = begin_section(writer->out, AFDO_TAG_FUNCTIONS);
  write_word(writer->out, profile->functions.count);
  sprof_foreach (function, &profile->functions) {
    write_counter(writer->out, (*function)->root->head);
    if (writer->version == 3)
      write_counter(writer->out, (*function)->first_run);
    write_instance(writer, (*function)->root);
  }
  end_section(writer->out, section);
}

// No GCC uses what these sections hold, but some readers insist on them.
static void write_empty_section(struct sprof_buffer *out, uint32_t tag, size_t words) {
  size_t section = begin_section(out, tag);
  while (words--)
    write_word(out, 0);
  end_section(out, section);
}

static void limit(uint64_t *count) {
  *count = *count < MAX_COUNT ? *count : MAX_COUNT;
}

static void limit_counts(struct sprof_instance *instance) {
  limit(&instance->head);
  sprof_foreach (record, &instance->records) {
    limit(&record->count);
    sprof_foreach (target, &record->targets)
      limit(&target->count);
  }
  sprof_foreach (child, &instance->children)
    limit_counts(*child);
}

static struct sprof_error *encode(struct sprof_profile *profile, uint32_t version,
                                  struct sprof_buffer *out) {
  sprof_foreach (function, &profile->functions)
    limit_counts((*function)->root);
  struct writer writer = {.out = out, .version = version};
  sprof_name_table_init(&writer.names, profile);
  write_word(out, AFDO_MAGIC);
  write_word(out, version);
  write_word(out, 0);
  if (version == 3) {
    write_word(out, AFDO_TAG_SUMMARY);
    sprof_cutoffs_write(profile, write_counter, write_word, out);
  }
  write_names(&writer);
  write_functions(&writer, profile);
  write_empty_section(out, AFDO_TAG_MODULES, 1);
  write_empty_section(out, AFDO_TAG_WORKING_SET, (size_t)3 * WORKING_SET_ENTRIES);
  sprof_name_table_deinit(&writer.names);
  return NULL;
}

struct sprof_error *sprof_afdo2_write(struct sprof_profile *profile, struct sprof_buffer *out) {
  return encode(profile, 2, out);
}

struct sprof_error *sprof_afdo3_write(struct sprof_profile *profile, struct sprof_buffer *out) {
  return encode(profile, 3, out);
}
