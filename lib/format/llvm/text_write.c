// Writes in llvm-profdata's order, so that the two can be compared line by line.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "entries.h"

struct writer {
  FILE *out;
  const char *bad_name; // one that would not be read back as it is
};

// The format has no quoting, so a name must not look like anything that may stand beside it.
static bool is_writable(const char *name) {
  // The last three are byte-order marks.
  static const char *const reserved[] = {" ",        "#",       "[", "vtables ", "\xef\xbb\xbf",
                                         "\xff\xfe", "\xfe\xff"};
  for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
    if (!strncmp(name, reserved[i], strlen(reserved[i])))
      return false;
  if (!*name || strpbrk(name, "\r\n") || strstr(name, " @ "))
    return false;
  for (const char *field = name; field; field = strchr(field + 1, ':')) {
    const char *start = field + (*field == ':');
    size_t digits = strspn(start, "0123456789");
    if (digits && start[digits] == ' ')
      return false;
  }
  return true;
}

static void write_name(struct writer *writer, const struct sprof_symbol *symbol) {
  const char *name = symbol->name;
  if (!is_writable(name))
    writer->bad_name = name;
  fputs(name, writer->out);
}

static void write_location(struct writer *writer, struct sprof_key key) {
  fprintf(writer->out, "%" PRId32, key.line);
  if (key.discriminator)
    fprintf(writer->out, ".%" PRIu32, key.discriminator);
}

static void begin_line(struct writer *writer, int depth, struct sprof_key key) {
  fprintf(writer->out, "%*s", depth, "");
  write_location(writer, key);
  fputs(": ", writer->out);
}

static int commonest_first(const void *left, const void *right) {
  const struct sprof_target *a = left, *b = right;
  return a->count != b->count ? SPROF_ORDER(b->count, a->count)
                              : sprof_symbol_compare(a->callee, b->callee);
}

static void write_record(struct writer *writer, int depth, const struct sprof_record *record) {
  begin_line(writer, depth, record->key);
  fprintf(writer->out, "%" PRIu64, record->count);
  SPROF_AUTO SPROF_VECTOR(struct sprof_target) targets = {0};
  sprof_foreach (target, &record->targets)
    sprof_push(&targets, *target);
  sprof_sort(&targets, commonest_first);
  sprof_foreach (target, &targets) {
    fputc(' ', writer->out);
    write_name(writer, target->callee);
    fprintf(writer->out, ":%" PRIu64, target->count);
  }
  fputc('\n', writer->out);
}

static void write_body(struct writer *writer, int depth, const struct sprof_instance *instance) {
  sprof_foreach (record, &instance->records)
    write_record(writer, depth, record);
  sprof_foreach (child, &instance->children)
    if (sprof_llvm_is_inlined(*child)) {
      begin_line(writer, depth, (*child)->site);
      write_name(writer, (*child)->symbol);
      fprintf(writer->out, ":%" PRIu64 "\n", (*child)->total);
      write_body(writer, depth + 1, *child);
    }
  if (instance->llvm_attributes)
    fprintf(writer->out, "%*s!Attributes: %" PRIu32 "\n", depth, "", instance->llvm_attributes);
}

static void write_entry(struct writer *writer, const struct llvm_entries *entries,
                        const struct llvm_entry *entry) {
  const struct frame *frames = &entries->frames.items[entry->first_frame];
  fputs(entries->has_contexts ? "[" : "", writer->out);
  write_name(writer, frames->symbol);
  for (const struct frame *frame = frames + 1; frame < frames + entry->frame_count; frame++) {
    fputc(':', writer->out);
    write_location(writer, frame->site);
    fputs(" @ ", writer->out);
    write_name(writer, frame->symbol);
  }
  fprintf(writer->out, "%s:%" PRIu64 ":%" PRIu64 "\n", entries->has_contexts ? "]" : "",
          entry->total, entry->instance->head);
  write_body(writer, 1, entry->instance);
}

static int hottest_first(const void *left, const void *right) {
  const struct llvm_entry *a = left, *b = right;
  return a->total != b->total ? SPROF_ORDER(b->total, a->total)
                              : SPROF_ORDER(a->first_frame, b->first_frame);
}

struct sprof_error *sprof_llvm_text_write(struct sprof_profile *profile, struct sprof_buffer *out) {
  SPROF_CLEANUP(sprof_llvm_entries_deinit) struct llvm_entries entries;
  sprof_llvm_entries_init(&entries, profile);
  struct writer writer = {.out = open_memstream((char **)&out->items, &out->count)};
  if (!writer.out)
    return sprof_error_system("cannot make the text");
  sprof_sort(&entries.list, hottest_first);
  sprof_foreach (entry, &entries.list)
    write_entry(&writer, &entries, entry);
  if (ferror(writer.out) | fclose(writer.out))
    return sprof_error_system("cannot make the text");
  out->capacity = out->count;
  if (writer.bad_name)
    return sprof_error_create("LLVM's text cannot hold the name '%s'; use --to llvm-binary",
                              writer.bad_name);
  return NULL;
}
