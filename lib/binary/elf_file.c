#include "elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

// ELFCOMPRESS_ZSTD, which older headers lack and older libelf cannot unpack.
enum { COMPRESSED_BY_ZSTD = 2 };

bool sprof_build_id_equal(struct sprof_build_id a, struct sprof_build_id b) {
  if (!a.size || !b.size)
    return false;
  // Older versions of perf cut or pad every ID to 20 bytes.
  const size_t perf_size = 20, common = a.size < b.size ? a.size : b.size;
  if (a.size != b.size && a.size != perf_size && b.size != perf_size)
    return false;
  const struct sprof_build_id longer = a.size < b.size ? b : a;
  for (size_t i = common; common < perf_size && i < longer.size; i++)
    if (longer.bytes[i])
      return false;
  return !memcmp(a.bytes, b.bytes, common);
}

char *sprof_build_id_text(struct sprof_build_id id) {
  char *text = SPROF_NEW(char, 2 * id.size + 1);
  for (size_t i = 0; i < id.size; i++)
    snprintf(text + 2 * i, 3, "%02x", id.bytes[i]);
  return text;
}

static struct sprof_error *load(struct sprof_elf *file) {
  struct stat status;
  if (file->fd < 0 || fstat(file->fd, &status))
    return sprof_error_system("%s", file->path);
  elf_version(EV_CURRENT);
  if (S_ISREG(status.st_mode))
    file->elf = elf_begin(file->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
  if (!file->elf || !gelf_getehdr(file->elf, &file->header))
    return sprof_error_create("%s: not an ELF file; name a compiled program or library",
                              file->path);
  size_t sections;
  if (elf_getshdrnum(file->elf, &sections) || (file->header.e_shoff && !sections))
    return sprof_error_create("%s: the ELF file is cut off or damaged; copy or build it again",
                              file->path);
  const void *id;
  ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
  if (size > 0)
    file->build_id = (struct sprof_build_id){id, (size_t)size};
  return NULL;
}

struct sprof_error *sprof_elf_open(const char *path, int fd, struct sprof_elf **ret) {
  struct sprof_elf *file = SPROF_NEW(struct sprof_elf, 1);
  file->path = xstrdup(path);
  // A recording may name anything, and opening a pipe would wait for its writer.
  file->fd = fd < 0 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)
                    : fcntl(fd, F_DUPFD_CLOEXEC, 0);
  struct sprof_error *error = load(file);
  if (error)
    sprof_elf_destroy(file);
  else
    *ret = file;
  return error;
}

struct sprof_elf *sprof_elf_try(const char *path, struct sprof_build_id id) {
  struct sprof_elf *file = NULL;
  sprof_error_destroy(sprof_elf_open(path, -1, &file));
  if (!file || !id.size || sprof_build_id_equal(file->build_id, id))
    return file;
  sprof_elf_destroy(file);
  return NULL;
}

void sprof_elf_destroy(struct sprof_elf *file) {
  if (!file)
    return;
  elf_end(file->elf);
  if (file->fd >= 0)
    close(file->fd);
  sprof_foreach (data, &file->unpacked)
    free(*data);
  free(file->unpacked.items);
  free(file->path);
  free(file);
}

void sprof_elf_spare_descriptor(struct sprof_elf *file) {
  if (sprof_elf_has_dwarf(file) || elf_cntl(file->elf, ELF_C_FDREAD))
    return;
  close(file->fd);
  file->fd = -1;
}

const char *sprof_elf_section_name(const struct sprof_elf *file, const GElf_Shdr *header) {
  size_t names;
  const char *name =
      elf_getshdrstrndx(file->elf, &names) ? NULL : elf_strptr(file->elf, names, header->sh_name);
  return name ? name : "";
}

Elf_Scn *sprof_elf_section(const struct sprof_elf *file, const char *name) {
  sprof_foreach_section (section, header, file)
    if (header.sh_type != SHT_NOBITS && header.sh_size &&
        !strcmp(sprof_elf_section_name(file, &header), name))
      return section;
  return NULL;
}

static bool unpack_zstd(struct sprof_elf *file, Elf_Scn *section, GElf_Shdr header, size_t size) {
  Elf_Data *data = elf_getdata(section, NULL);
  size_t skip = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
  // The size is the file's own claim, so failing to allocate it is an error and not the end.
  void *plain = data && data->d_size > skip && size ? malloc(size) : NULL;
  if (!plain)
    return false;
  sprof_push(&file->unpacked, plain);
  if (ZSTD_decompress(plain, size, (const char *)data->d_buf + skip, data->d_size - skip) != size)
    return false;
  data->d_buf = plain;
  data->d_size = header.sh_size = size;
  data->d_type = ELF_T_BYTE;
  header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
  return gelf_update_shdr(section, &header);
}

static bool unpack(struct sprof_elf *file, Elf_Scn *section, const GElf_Shdr *header) {
  GElf_Chdr packing;
  if (!(header->sh_flags & SHF_COMPRESSED))
    return true;
  if (!gelf_getchdr(section, &packing))
    return false;
  return packing.ch_type == COMPRESSED_BY_ZSTD
             ? unpack_zstd(file, section, *header, packing.ch_size)
             : elf_compress(section, 0, 0) > 0;
}

struct sprof_error *sprof_elf_unpack(struct sprof_elf *file, Elf_Scn *section,
                                     struct sprof_cursor *ret) {
  GElf_Shdr header = {0};
  Elf_Data *data = gelf_getshdr(section, &header) && unpack(file, section, &header)
                       ? elf_getdata(section, NULL)
                       : NULL;
  if (!data || !data->d_buf)
    return sprof_error_create("%s: section %s is damaged; copy or build the file again", file->path,
                              sprof_elf_section_name(file, &header));
  *ret = sprof_cursor_over(data->d_buf, data->d_size);
  return NULL;
}

bool sprof_elf_has_section_prefix(const struct sprof_elf *file, const char *prefix) {
  sprof_foreach_section (section, header, file)
    if (!strncmp(sprof_elf_section_name(file, &header), prefix, strlen(prefix)))
      return true;
  return false;
}

bool sprof_elf_has_dwarf(const struct sprof_elf *file) {
  return sprof_elf_section(file, ".debug_info") || sprof_elf_section(file, ".zdebug_info");
}

bool sprof_elf_is_from_bolt(const struct sprof_elf *file) {
  return sprof_elf_has_section_prefix(file, ".bolt.") ||
         sprof_elf_has_section_prefix(file, ".note.bolt_");
}

bool sprof_elf_has_code(const struct sprof_elf *file) {
  bool removed = false;
  sprof_foreach_section (section, header, file) {
    if (!(header.sh_flags & SHF_EXECINSTR))
      continue;
    if (header.sh_type != SHT_NOBITS)
      return true;
    removed = true;
  }
  return !removed;
}
