#include "binary.h"

#include <stdlib.h>

#include "operands.h"
#include "support/table.h"

static void list_segments(struct sprof_binary *binary) {
  size_t count = 0, file_size = 0;
  elf_getphdrnum(binary->file->elf, &count);
  elf_rawfile(binary->file->elf, &file_size);
  GElf_Phdr segment;
  for (size_t i = 0; i < count && gelf_getphdr(binary->file->elf, (int)i, &segment); i++)
    if (segment.p_type == PT_LOAD && segment.p_offset <= file_size &&
        segment.p_filesz <= file_size - segment.p_offset)
      sprof_push(&binary->segments, segment);
}

static void list_stubs(struct sprof_binary *binary) {
  static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
  GElf_Shdr header;
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (gelf_getshdr(sprof_elf_section(binary->file, names[i]), &header))
      sprof_push(&binary->stubs, header);
}

struct sprof_binary *sprof_binary_create(struct sprof_elf *file, struct sprof_elf *debug,
                                         enum sprof_reach reach) {
  struct sprof_binary *binary = SPROF_NEW(struct sprof_binary, 1);
  *binary = (struct sprof_binary){.file = file, .debug = debug, .searched = debug, .reach = reach};
  binary->decoded = sprof_table_create(sizeof(struct sprof_instructions));
  list_segments(binary);
  list_stubs(binary);
  sprof_elf_spare_descriptor(file);
  return binary;
}

struct sprof_error *sprof_binary_open(const char *path, struct sprof_binary **ret) {
  struct sprof_elf *file;
  SPROF_TRY(sprof_elf_open(path, -1, &file));
  *ret = sprof_binary_create(file, NULL, SPROF_REACH_SERVERS);
  return NULL;
}

void sprof_binary_destroy(struct sprof_binary *binary) {
  if (!binary)
    return;
  sprof_elf_destroy(binary->debug);
  sprof_elf_destroy(binary->file);
  for (size_t i = 0; i < sprof_table_count(binary->decoded); i++)
    free(((struct sprof_instructions *)sprof_table_value(binary->decoded, i))->items);
  sprof_table_destroy(binary->decoded);
  free(binary->segments.items);
  free(binary->stubs.items);
  free(binary);
}

struct sprof_elf *sprof_binary_debug_file(struct sprof_binary *binary) {
  if (!binary->searched && !sprof_elf_has_dwarf(binary->file))
    binary->debug = sprof_lookup_debug(binary->file, binary->reach);
  binary->searched = true;
  return binary->debug ? binary->debug : binary->file;
}

struct sprof_error *sprof_binary_section(struct sprof_binary *binary, const char *name,
                                         struct sprof_cursor *ret) {
  struct sprof_elf *file =
      sprof_elf_section(binary->file, name) ? binary->file : sprof_binary_debug_file(binary);
  Elf_Scn *section = sprof_elf_section(file, name);
  *ret = sprof_cursor_over("", 0);
  return section ? sprof_elf_unpack(file, section, ret) : NULL;
}

bool sprof_binary_address(const struct sprof_binary *binary, uint64_t offset, uint64_t *ret) {
  sprof_foreach (segment, &binary->segments) {
    if (offset - segment->p_offset < segment->p_filesz && segment->p_flags & PF_X) {
      *ret = offset - segment->p_offset + segment->p_vaddr;
      return true;
    }
  }
  return false;
}

static struct sprof_cursor contents_from(const struct sprof_binary *binary,
                                         const GElf_Phdr *segment, uint64_t skip) {
  return sprof_cursor_over(elf_rawfile(binary->file->elf, NULL) + segment->p_offset + skip,
                           segment->p_filesz - skip);
}

struct sprof_cursor sprof_binary_code(const struct sprof_binary *binary, uint64_t address) {
  sprof_foreach (segment, &binary->segments)
    if (address - segment->p_vaddr < segment->p_filesz && segment->p_flags & PF_X)
      return contents_from(binary, segment, address - segment->p_vaddr);
  return sprof_cursor_over("", 0);
}

bool sprof_binary_has_code(const struct sprof_binary *binary, uint64_t address, uint64_t size) {
  struct sprof_cursor code = sprof_binary_code(binary, address);
  return sprof_cursor_left(&code) >= size;
}

struct sprof_instruction sprof_binary_decode(const struct sprof_binary *binary, uint64_t address) {
  return sprof_instruction_decode(binary->file->header.e_machine,
                                  sprof_binary_code(binary, address), address);
}

bool sprof_binary_leads_to(const struct sprof_binary *binary, uint64_t from, uint64_t to) {
  while (from < to) {
    struct sprof_instruction next = sprof_binary_decode(binary, from);
    if (next.control == SPROF_UNDECODED)
      return true;
    from += next.size;
    if (from > to)
      return false;
    // Inline assembly may jump or call past data of its own.
    if (next.control != SPROF_BRANCHES && next.target >= from && next.target <= to)
      from = next.target;
    else if (next.control == SPROF_JUMPS || next.control == SPROF_LEAVES)
      return true;
  }
  return true;
}

bool sprof_binary_is_from_bolt(const struct sprof_binary *binary) {
  return sprof_elf_is_from_bolt(binary->file) ||
         (binary->debug && sprof_elf_is_from_bolt(binary->debug));
}

struct sprof_instructions sprof_binary_instructions(const struct sprof_binary *binary,
                                                    uint64_t begin, uint64_t end) {
  bool added;
  const uint64_t span[] = {begin, end};
  struct sprof_instructions *all = sprof_table_get(binary->decoded, span, sizeof span, &added);
  struct sprof_cursor code = sprof_binary_code(binary, begin);
  while (added && begin < end && sprof_cursor_left(&code)) {
    struct sprof_instruction next =
        sprof_instruction_decode(binary->file->header.e_machine, code, begin);
    sprof_push(all, next);
    sprof_read_bytes(&code, next.size);
    begin += next.size;
  }
  return *all;
}

// Pointers, relocations and the dynamic symbols all hold an address as an aligned word.
void sprof_binary_scan_addresses(const struct sprof_binary *binary,
                                 void (*found)(void *context, uint64_t address), void *context) {
  sprof_foreach (segment, &binary->segments) {
    struct sprof_cursor data = contents_from(binary, segment, 0);
    if (segment->p_flags & PF_X)
      sprof_operand_addresses(binary->file->header.e_machine, data, segment->p_vaddr, found,
                              context);
    sprof_read_bytes(&data, -segment->p_vaddr % sizeof(uint64_t));
    while (sprof_cursor_left(&data) >= sizeof(uint64_t))
      found(context, sprof_read_fixed(&data, sizeof(uint64_t)));
  }
}

bool sprof_binary_is_stub(const struct sprof_binary *binary, uint64_t address) {
  sprof_foreach (section, &binary->stubs)
    if (address - section->sh_addr < section->sh_size)
      return true;
  return false;
}

uint64_t sprof_binary_call_slot(const struct sprof_binary *binary,
                                const struct sprof_instruction *call) {
  if (call->target && !sprof_binary_is_stub(binary, call->target))
    return 0;
  uint64_t start = call->target ? call->target : call->address;
  return sprof_operand_slot(binary->file->header.e_machine, sprof_binary_code(binary, start),
                            start);
}
