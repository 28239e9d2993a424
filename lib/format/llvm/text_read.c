#include <libiberty/safe-ctype.h>
#include <stdlib.h>

#include "llvm.h"
#include "support/lines.h"

// Part of a line. Functions that parse return NULL, or what is wrong.
struct span {
  char *start, *end;
};

struct reader {
  struct import import;
  // The instances that a line may belong to, by its indentation.
  SPROF_VECTOR(struct sprof_instance *) open;
  SPROF_VECTOR(struct frame) frames; // of the outermost of them
};

static bool is_number(struct span span) {
  const char *at = span.start;
  while (at < span.end && ISDIGIT(*at))
    at++;
  return at == span.end && at > span.start;
}

// Takes digits from the front. False if there are none, or too many.
static bool take_number(struct span *span, uint64_t limit, uint64_t *ret) {
  const char *start = span->start;
  for (*ret = 0; span->start < span->end && ISDIGIT(*span->start); span->start++)
    if (__builtin_mul_overflow(*ret, 10, ret) ||
        __builtin_add_overflow(*ret, *span->start - '0', ret))
      return false;
  return span->start > start && *ret <= limit;
}

static bool take_text(struct span *span, const char *text) {
  size_t length = strlen(text);
  bool found = (size_t)(span->end - span->start) >= length && !memcmp(span->start, text, length);
  span->start += found ? length : 0;
  return found;
}

static bool take_spaces(struct span *span) {
  const char *start = span->start;
  while (span->start < span->end && *span->start == ' ')
    span->start++;
  return span->start > start;
}

static bool take_location(struct span *span, struct sprof_key *ret) {
  uint64_t offset, discriminator = 0;
  if (!take_number(span, UINT16_MAX, &offset) ||
      (take_text(span, ".") && !take_number(span, UINT32_MAX, &discriminator)))
    return false;
  *ret = sprof_import_key((uint16_t)offset, (uint32_t)discriminator);
  return true;
}

// Takes the last colon and what follows it from the back. False if nothing would be left.
static bool drop_field(struct span *span, struct span *ret) {
  char *colon = memrchr(span->start, ':', (size_t)(span->end - span->start));
  if (!colon || colon == span->start)
    return false;
  *ret = (struct span){colon + 1, span->end};
  span->end = colon;
  return true;
}

static bool drop_count(struct span *span, uint64_t *ret) {
  struct span field;
  return drop_field(span, &field) && take_number(&field, UINT64_MAX, ret) &&
         field.start == field.end;
}

// No compiler makes a name of digits alone, so that is a hash.
static const struct sprof_symbol *symbol_of(struct reader *reader, struct span name,
                                            enum sprof_keys keys) {
  char after = *name.end;
  *name.end = '\0';
  const struct sprof_symbol *symbol = sprof_pool_symbol(
      reader->import.profile->pool,
      &(struct sprof_symbol){.name = name.start, .keys = keys, .name_is_md5 = is_number(name)});
  *name.end = after;
  return symbol;
}

static void add_frame(struct reader *reader, struct span name, struct sprof_key site) {
  sprof_push(&reader->frames, {symbol_of(reader, name, SPROF_KEYS_LLVM), site});
}

// "main:3.1 @ foo:2 @ bar"
static const char *read_context(struct reader *reader, struct span context) {
  static const char separator[] = " @ ";
  struct sprof_key site = {0};
  for (char *next; (next = memmem(context.start, (size_t)(context.end - context.start), separator,
                                  strlen(separator)));
       context.start = next + strlen(separator)) {
    struct span name = {context.start, next}, location;
    if (!drop_field(&name, &location))
      return "expected NAME:OFFSET before each '@' of a context";
    add_frame(reader, name, site);
    if (!take_location(&location, &site) || location.start != location.end)
      return "expected an offset up to 65535 in a context";
    if (reader->frames.count == SPROF_MAX_DEPTH)
      return SPROF_TOO_DEEP;
  }
  if (context.start == context.end)
    return "expected a name at the end of a context";
  add_frame(reader, context, site);
  return NULL;
}

static bool split_header(struct span *line, uint64_t *total, uint64_t *head) {
  return drop_count(line, head) && drop_count(line, total);
}

static const char *read_header(struct reader *reader, struct span line) {
  uint64_t total, head;
  if (!split_header(&line, &total, &head))
    return "expected NAME:TOTAL:ENTRIES";
  if (reader->frames.count)
    sprof_import_pass_on(&reader->import, reader->frames.items->symbol);
  reader->frames.count = 0;
  bool is_context = *line.start == '[' && line.end[-1] == ']';
  const char *problem = NULL;
  if (is_context)
    problem = read_context(reader, (struct span){line.start + 1, line.end - 1});
  else
    add_frame(reader, line, (struct sprof_key){0});
  if (problem)
    return problem;
  struct sprof_instance *instance =
      sprof_import_context(&reader->import, reader->frames.items, reader->frames.count, total);
  instance->head = sprof_add(instance->head, head);
  if (is_context) {
    instance->flags |= SPROF_IS_CONTEXT;
    reader->import.profile->llvm_flags |= LLVM_CONTEXT_SENSITIVE;
  }
  sprof_push(&reader->open, instance);
  return NULL;
}

// Takes a number that a space or the end follows.
static bool take_count(struct span *span, uint64_t *ret) {
  return take_number(span, UINT64_MAX, ret) && (take_spaces(span) || span->start == span->end);
}

// Names may hold colons and spaces, so each ends at the first colon that a count follows.
// Without a record, they are only checked.
static const char *read_targets(struct reader *reader, struct span rest,
                                struct sprof_record *record) {
  for (struct span name = rest; rest.start < rest.end;) {
    name.end = memchr(rest.start, ':', (size_t)(rest.end - rest.start));
    if (!name.end || name.end == name.start)
      return "expected NAME:COUNT for each target of a call";
    rest.start = name.end + 1;
    uint64_t count;
    if (take_count(&rest, &count)) {
      if (record)
        sprof_push(&record->targets, {symbol_of(reader, name, SPROF_KEYS_NONE), count});
      name.start = rest.start;
    } else if (rest.start == rest.end) {
      return "expected NAME:COUNT for each target of a call";
    }
  }
  return NULL;
}

static const char *read_inlined(struct reader *reader, struct span rest, struct sprof_key site,
                                struct sprof_instance *parent) {
  uint64_t total;
  if (!drop_count(&rest, &total))
    return "expected a count, or NAME:TOTAL, after the offset";
  if (reader->frames.count + reader->open.count > SPROF_MAX_DEPTH)
    return SPROF_TOO_DEEP;
  struct sprof_instance *child =
      sprof_import_child(parent, site, symbol_of(reader, rest, SPROF_KEYS_LLVM));
  child->total = total;
  sprof_push(&reader->open, child);
  return NULL;
}

static const char *read_metadata(struct reader *reader, struct span line,
                                 struct sprof_instance *instance) {
  if (take_text(&line, "!CFGChecksum:"))
    return LLVM_PROBE_REFUSAL;
  if (!strcmp(line.start, "!Flat"))
    return NULL;
  uint64_t attributes;
  bool known = take_text(&line, "!Attributes:");
  take_spaces(&line);
  if (!known || !take_number(&line, UINT32_MAX, &attributes) || line.start != line.end)
    return "expected !Attributes: NUMBER";
  instance->llvm_attributes |= (uint32_t)attributes;
  if (attributes & LLVM_SHOULD_BE_INLINED)
    reader->import.profile->llvm_flags |= LLVM_PREINLINED;
  return NULL;
}

static const char *read_indented(struct reader *reader, struct span line,
                                 struct sprof_instance *instance) {
  if (*line.start == '!')
    return read_metadata(reader, line, instance);
  struct sprof_key key;
  if (!take_location(&line, &key) || !take_text(&line, ":") || !take_spaces(&line))
    return "expected 'OFFSET: ' or 'OFFSET.DISCRIMINATOR: ', with an offset up to 65535";
  // The types of the objects at a virtual call. GCC goes by the call's targets alone.
  if (!strcmp(line.start, "vtables"))
    return NULL;
  if (take_text(&line, "vtables "))
    return read_targets(reader, line, NULL);
  struct span targets = line;
  uint64_t count;
  if (take_count(&targets, &count))
    return read_targets(reader, targets, sprof_import_record(instance, key, count));
  return read_inlined(reader, line, key, instance);
}

// The next line that is not a comment, without its indentation. False at the end.
static bool next_line(struct sprof_lines *lines, struct span *ret, size_t *indentation) {
  for (char *text; (text = sprof_lines_next(lines));) {
    *ret = (struct span){text, text + lines->length};
    take_spaces(ret);
    *indentation = (size_t)(ret->start - text);
    if (*ret->start != '#')
      return true;
  }
  return false;
}

static bool holds_nul(struct span line) {
  return memchr(line.start, '\0', (size_t)(line.end - line.start));
}

static const char *read_line(struct reader *reader, struct span line, size_t indentation) {
  if (holds_nul(line))
    return "this is not text";
  if (indentation > reader->open.count)
    return "indented further than one space beyond its function";
  reader->open.count = indentation;
  return indentation ? read_indented(reader, line, reader->open.items[indentation - 1])
                     : read_header(reader, line);
}

static bool begins_with_location(struct span line) {
  struct sprof_key key;
  return take_location(&line, &key) && take_text(&line, ": ");
}

// By either of the first two lines, so that a bad one can be reported.
bool sprof_is_llvm_text(const void *data, size_t size) {
  enum { ENOUGH = 1 << 20 };
  SPROF_CLEANUP(sprof_lines_deinit) struct sprof_lines lines;
  sprof_lines_init(&lines, data, size < ENOUGH ? size : ENOUGH);
  struct span line;
  size_t indentation;
  for (int i = 0; i < 2 && next_line(&lines, &line, &indentation); i++) {
    uint64_t total, head;
    if (holds_nul(line))
      return false;
    if (indentation ? begins_with_location(line) : split_header(&line, &total, &head))
      return true;
  }
  return false;
}

static bool is_identifier(struct span name) {
  const char *at = name.start;
  while (at < name.end && ISIDNUM(*at))
    at++;
  return at == name.end && ISIDST(*name.start);
}

// Headers, and then a function's first line; or nothing but headers with functions' names.
bool sprof_is_surely_llvm_text(const void *data, size_t size) {
  SPROF_CLEANUP(sprof_lines_deinit) struct sprof_lines lines;
  sprof_lines_init(&lines, data, size);
  bool any = false, identifiers = true;
  struct span line;
  for (size_t indentation; next_line(&lines, &line, &indentation); any = true) {
    uint64_t total, head;
    if (indentation)
      return any && indentation == 1 && (*line.start == '!' || begins_with_location(line));
    if (!split_header(&line, &total, &head))
      return false;
    identifiers &= is_identifier(line);
  }
  return any && identifiers;
}

struct sprof_error *sprof_llvm_text_read(const void *data, size_t size,
                                         struct sprof_profile *profile) {
  struct reader reader = {0};
  sprof_import_init(&reader.import, profile, SPROF_KEYS_LLVM);
  SPROF_CLEANUP(sprof_lines_deinit) struct sprof_lines lines;
  sprof_lines_init(&lines, data, size);
  const char *problem = NULL;
  struct span line;
  for (size_t indentation; !problem && next_line(&lines, &line, &indentation);)
    problem = read_line(&reader, line, indentation);
  sprof_import_settle(&reader.import);
  sprof_import_deinit(&reader.import);
  free(reader.open.items);
  free(reader.frames.items);
  return problem ? sprof_error_create("line %zu: %s", lines.number, problem) : NULL;
}
