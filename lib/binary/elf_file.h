// One ELF file, of any class and processor, with sections that are unpacked on demand.
#ifndef SPROF_BINARY_ELF_FILE_H
#define SPROF_BINARY_ELF_FILE_H

#include <gelf.h>

#include "support/bytes.h"

struct sprof_build_id {
  const uint8_t *bytes;
  size_t size; // 0 if there is none
};

bool sprof_build_id_equal(struct sprof_build_id a, struct sprof_build_id b);

// In hexadecimal. The caller frees it.
char *sprof_build_id_text(struct sprof_build_id id);

struct sprof_elf {
  char *path;
  int fd;
  Elf *elf;
  GElf_Ehdr header;
  struct sprof_build_id build_id;
  SPROF_VECTOR(void *) unpacked;
};

// Opens `path`, or a duplicate of `fd` if that is not -1.
struct sprof_error *sprof_elf_open(const char *path, int fd, struct sprof_elf **ret);

// NULL if `path` is no readable ELF file, or lacks the build ID `id`, unless that is empty.
struct sprof_elf *sprof_elf_try(const char *path, struct sprof_build_id id);

// Accepts NULL.
void sprof_elf_destroy(struct sprof_elf *file);

// Closes the descriptor unless libdw will need it, since a recording can name thousands of files.
void sprof_elf_spare_descriptor(struct sprof_elf *file);

// `section` is each one in turn, and `header` its header.
#define sprof_foreach_section(section, header, file)                                               \
  for (Elf_Scn *section = NULL; (section = elf_nextscn((file)->elf, section));)                    \
    for (GElf_Shdr header, *once_ = gelf_getshdr(section, &header); once_; once_ = NULL)

// "" if it has none.
const char *sprof_elf_section_name(const struct sprof_elf *file, const GElf_Shdr *header);

// NULL unless the file holds the section's contents.
Elf_Scn *sprof_elf_section(const struct sprof_elf *file, const char *name);

// Unpacks the section in place, so that libdw too sees it as if it had never been compressed.
struct sprof_error *sprof_elf_unpack(struct sprof_elf *file, Elf_Scn *section,
                                     struct sprof_cursor *ret);

bool sprof_elf_has_section_prefix(const struct sprof_elf *file, const char *prefix);
bool sprof_elf_has_dwarf(const struct sprof_elf *file);

// Whether it has the note that BOLT adds, or any of the sections that BOLT renames.
bool sprof_elf_is_from_bolt(const struct sprof_elf *file);

// False for a separate debug file.
bool sprof_elf_has_code(const struct sprof_elf *file);

#endif
