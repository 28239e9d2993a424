#include "script.h"

#include <libiberty/demangle.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <sys/param.h>

#include "binary/binary.h"
#include "binary/elf_symbols.h"
#include "script_line.h"
#include "support/lines.h"
#include "tallier.h"

enum { SNIFFED_SIZE = 1 << 20, PAGE_MASK = 4095, MAX_FILES = 1 << 20 };

// What was read of a file that samples name.
struct file {
  uint32_t object;
  struct sprof_binary *binary; // or NULL
  struct sprof_elf_functions functions;
};

struct script {
  const struct sprof_perf_options *options;
  const char *const *binaries;
  size_t binary_count;
  struct tallier tallier;
  // Lines mostly have a thread's number where mappings have the process's. So the kernel's space,
  // which every locator falls back on, has the latest mappings of all.
  struct spaces spaces;
  struct sprof_table *files;     // by path
  struct sprof_table *events;    // by name; values are struct event
  struct sprof_table *functions; // by file, page offset and name; values are addresses
  bool has_mappings;
  uint64_t samples, unplaced;
  // The sample whose frames are being read, if its event is set.
  struct {
    const struct event *event;
    uint32_t pid;
    bool has_frame;
  } chain;
};

bool sprof_script_recognize(const void *data, size_t size) {
  SPROF_CLEANUP(sprof_lines_deinit) struct sprof_lines lines;
  sprof_lines_init(&lines, data, MIN(size, SNIFFED_SIZE));
  SPROF_AUTO struct branch_stack stack = {0};
  for (char *text; (text = sprof_lines_next(&lines));)
    if (*text != '#')
      return strlen(text) == lines.length &&
             sprof_script_line_parse(text, &stack).kind != LINE_OTHER;
  return false;
}

static void map(struct script *script, uint32_t pid, struct mapping mapping) {
  const uint32_t pids[] = {pid, KERNEL_PID};
  for (size_t i = 0; i < ARRAY_SIZE(pids); i++) {
    if (!sprof_spaces_map(&script->spaces, pids[i], mapping)) {
      sprof_spaces_exec(&script->spaces, pids[i]);
      sprof_spaces_map(&script->spaces, pids[i], mapping);
    }
  }
}

static void add_mapping(struct script *script, struct script_line *line) {
  struct sprof_object object = {.path = line->path, .fd = -1};
  if (line->build_id)
    sprof_object_parse_build_id(&object, line->build_id);
  if (line->path[0] == '/' && line->path[1] != '/')
    line->mapping.object = sprof_recording_object(script->tallier.recording, &object);
  map(script, line->pid, line->mapping);
  script->has_mappings = true;
}

static struct file *file_at(struct script *script, const char *path) {
  bool added;
  struct file *file = sprof_table_get(script->files, path, strlen(path), &added);
  if (!added)
    return file;
  file->object = sprof_recording_object(script->tallier.recording,
                                        &(struct sprof_object){.path = path, .fd = -1});
  const char *source = path;
  for (size_t i = 0; i < script->binary_count; i++)
    if (!strcmp(lbasename(script->binaries[i]), lbasename(path)))
      source = script->binaries[i];
  sprof_error_destroy(sprof_binary_open(source, &file->binary));
  if (file->binary)
    file->functions =
        sprof_elf_functions_read(file->binary->file, sprof_binary_debug_file(file->binary));
  return file;
}

// perf demangles names, and leaves out their parameters.
static bool is_called(const struct sprof_elf_function *function, const char *name) {
  SPROF_AUTO char *demangled = cplus_demangle_v3(function->name, DMGL_NO_OPTS);
  return !strcmp(function->name, name) || (demangled && !strcmp(demangled, name));
}

// Its ELF address, or 0. A file is mapped in whole pages, which tells overloads and namesakes
// apart.
static uint64_t find_function(struct script *script, const struct file *file, const char *name,
                              uint64_t start) {
  SPROF_AUTO char *key =
      sprof_asprintf("%u %u %s", file->object, (unsigned)(start & PAGE_MASK), name);
  bool added;
  uint64_t *address = sprof_table_get(script->functions, key, strlen(key), &added);
  for (size_t i = 0; added && i < file->functions.count && !*address; i++) {
    const struct sprof_elf_function *function = &file->functions.items[i];
    if (!((function->address ^ start) & PAGE_MASK) && is_called(function, name))
      *address = function->address;
  }
  return *address;
}

// The mapping of the segment that has the ELF address `known` at `address`; zeros if there is none.
static struct mapping segment_at(const struct file *file, uint64_t known, uint64_t address) {
  if (file->binary)
    sprof_foreach (segment, &file->binary->segments)
      if (segment->p_flags & PF_X && known - segment->p_vaddr < segment->p_filesz) {
        uint64_t start = address - (known - segment->p_vaddr);
        return (struct mapping){start, start + segment->p_filesz, segment->p_offset, file->object};
      }
  return (struct mapping){0};
}

static bool is_in_file(const struct script *script, sprof_address place, const char *path) {
  return !strcmp(script->tallier.recording->objects.items[sprof_address_object(place)].path, path);
}

// Makes the process's space hold the line's address, as far as the line tells where that is.
static void map_by_place(struct script *script, uint32_t pid, const struct script_line *line) {
  struct locator locator = sprof_spaces_locator(&script->spaces, pid);
  sprof_address place = sprof_locator_address(&locator, line->address);
  if (!line->path || (place && is_in_file(script, place, line->path)))
    return;
  struct mapping mapping = {line->address, line->address + 1, 0, 0};
  if (line->path[0] == '/' && line->path[1] != '/') {
    const struct file *file = file_at(script, line->path);
    uint64_t function =
        line->has_offset && line->symbol
            ? find_function(script, file, line->symbol, line->address - line->offset)
            : 0;
    if (function)
      mapping = segment_at(file, function + line->offset, line->address);
    else if (line->kind == LINE_FRAME) // whose addresses are offsets in their files
      mapping = (struct mapping){line->address, line->address + 1, line->address, file->object};
    else if (file->binary && file->binary->file->header.e_type == ET_EXEC)
      mapping = segment_at(file, line->address, line->address);
    else if (!file->binary) // so that the file is reported as missing
      mapping.object = file->object;
    else
      script->unplaced++;
  }
  map(script, pid, mapping);
}

// Lines that have neither mappings nor paths.
static struct sprof_error *map_only_binary(struct script *script) {
  const struct file *file = script->binary_count == 1 ? file_at(script, script->binaries[0]) : NULL;
  if (!file || !file->binary || file->binary->file->header.e_type != ET_EXEC)
    return sprof_error_create("does not say which files its addresses are in; print it with 'perf "
                              "script --show-mmap-events'%s",
                              file ? "" : ", or name a program at a fixed address with --binary");
  sprof_foreach (segment, &file->binary->segments)
    map(script, KERNEL_PID, segment_at(file, segment->p_vaddr, segment->p_vaddr));
  script->has_mappings = true;
  return NULL;
}

static const struct event *event_named(struct script *script, const char *name) {
  bool added;
  struct event *event = sprof_table_get(script->events, name, strlen(name), &added);
  if (added) {
    *event = sprof_event_from_name(name);
    event->counter = sprof_table_index(event);
  }
  return event;
}

static void count(struct script *script, const struct event *event, uint32_t pid, uint64_t address,
                  const struct branch_stack *stack) {
  const char *wanted = script->options->event;
  if (wanted && !sprof_event_is_called(event, wanted))
    return;
  struct locator locator = sprof_spaces_locator(&script->spaces, pid);
  struct sample sample = {address, (uint32_t)event->counter, (uint32_t)stack->count};
  sprof_tallier_add(&script->tallier, &locator, event, &sample, stack->items);
  script->samples++;
}

static struct sprof_error *add_line(struct script *script, struct script_line *line,
                                    const struct branch_stack *stack) {
  if (line->kind == LINE_MAPPING)
    add_mapping(script, line);
  if (line->kind != LINE_SAMPLE && line->kind != LINE_FRAME)
    return NULL;
  // Of a call chain only the first real frame counts. Its branch stack has a line of its own.
  bool continues = line->kind == LINE_FRAME || (!line->has_address && !line->pid && !line->event);
  if (!continues || !script->chain.event) {
    script->chain.event = event_named(script, line->event ? line->event : "");
    script->chain.pid = line->pid;
    script->chain.has_frame = false;
  }
  if (line->kind == LINE_FRAME &&
      (script->chain.has_frame || (line->path && !strcmp(line->path, "inlined"))))
    return NULL;
  if (!line->has_address && !stack->count)
    return NULL;
  if (!line->path && !script->has_mappings && !sprof_table_count(script->files))
    SPROF_TRY(map_only_binary(script));
  map_by_place(script, script->chain.pid, line);
  count(script, script->chain.event, script->chain.pid, line->address, stack);
  script->chain.has_frame = true;
  return NULL;
}

static struct sprof_error *check_samples(const struct script *script) {
  if (!script->samples && script->options->event) {
    SPROF_AUTO struct event_list all = {0};
    for (size_t i = 0; i < sprof_table_count(script->events); i++)
      sprof_push(&all, *(const struct event *)sprof_table_value(script->events, i));
    return sprof_event_missing(&all, script->options->event);
  }
  if (!script->samples)
    return sprof_error_create(
        "holds no sample with an address; print it with 'perf script -F +ip'");
  if (script->unplaced > script->samples / 2)
    return sprof_error_create("most samples' symbols are missing, or do not fit their files; print "
                              "it with 'perf script --show-mmap-events', and give the build that "
                              "was recorded with --binary");
  if (script->tallier.kept < script->samples && script->options->notice &&
      script->tallier.quality != QUALITY_BRANCH_STACK)
    script->options->notice("events cannot be added up, so only one was used; --event chooses it");
  return NULL;
}

static struct sprof_error *read_lines(struct script *script, const void *data, size_t size) {
  SPROF_CLEANUP(sprof_lines_deinit) struct sprof_lines lines;
  sprof_lines_init(&lines, data, size);
  SPROF_AUTO struct branch_stack stack = {0};
  for (char *text; (text = sprof_lines_next(&lines));) {
    struct script_line line = sprof_script_line_parse(text, &stack);
    SPROF_TRY(add_line(script, &line, &stack));
    if (script->tallier.recording->objects.count > MAX_FILES)
      return sprof_error_create("more than %d files of code; record fewer processes", MAX_FILES);
  }
  return check_samples(script);
}

struct sprof_error *sprof_script_parse(const void *data, size_t size,
                                       const struct sprof_perf_options *options,
                                       const char *const *binaries, size_t binary_count,
                                       struct sprof_recording *recording) {
  struct script script = {
      .options = options,
      .binaries = binaries,
      .binary_count = binary_count,
      .tallier = {.recording = recording, .ignore_stacks = options->ignore_branch_stacks},
      .files = sprof_table_create(sizeof(struct file)),
      .events = sprof_table_create(sizeof(struct event)),
      .functions = sprof_table_create(sizeof(uint64_t))};
  sprof_spaces_init(&script.spaces);
  struct sprof_error *error = read_lines(&script, data, size);
  sprof_tallier_finish(&script.tallier);
  recording->samples = script.tallier.kept;
  for (size_t i = 0; i < sprof_table_count(script.files); i++) {
    struct file *file = sprof_table_value(script.files, i);
    free(file->functions.items);
    sprof_binary_destroy(file->binary);
  }
  sprof_table_destroy(script.files);
  sprof_table_destroy(script.events);
  sprof_table_destroy(script.functions);
  sprof_spaces_deinit(&script.spaces);
  return error;
}
