#include "moved_text.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "maps.h"
#include "system.h"

enum { COMPARED_SIZE = 256, NEIGHBOURS = 4 };

static bool has_same_bytes(pid_t tid, uint64_t address, int fd, uint64_t offset, size_t size) {
  uint8_t running[COMPARED_SIZE], stored[COMPARED_SIZE];
  int memory = open(PROC_PATH("%d/mem", tid), O_RDONLY | O_CLOEXEC);
  if (memory < 0)
    return false;
  bool same = pread(memory, running, size, (off_t)address) == (ssize_t)size &&
              pread(fd, stored, size, (off_t)offset) == (ssize_t)size &&
              !memcmp(running, stored, size);
  close(memory);
  return same;
}

// The offset in the file of the code at `address`, if `neighbour` is one of its segments; or 0.
static uint64_t find_offset(int fd, const struct sprof_vma *neighbour, pid_t tid, uint64_t address,
                            uint64_t end) {
  Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
  SPROF_AUTO SPROF_VECTOR(GElf_Phdr) segments = {0};
  GElf_Phdr header;
  for (int i = 0; elf && gelf_getphdr(elf, i, &header); i++)
    if (header.p_type == PT_LOAD)
      sprof_push(&segments, header);
  elf_end(elf);
  // Segments may share a page of the file, so the neighbour may be any of several.
  sprof_foreach (known, &segments) {
    if (neighbour->offset + (uint64_t)getpagesize() <= known->p_offset ||
        neighbour->offset >= known->p_offset + known->p_filesz)
      continue;
    uint64_t bias = neighbour->start - (known->p_vaddr + neighbour->offset - known->p_offset);
    sprof_foreach (text, &segments) {
      uint64_t into = address - bias - text->p_vaddr;
      if (text->p_flags & PF_X && into < text->p_filesz &&
          has_same_bytes(tid, address, fd, text->p_offset + into,
                         MIN(MIN(text->p_filesz - into, end - address), COMPARED_SIZE)))
        return text->p_offset + into;
    }
  }
  return 0;
}

void sprof_moved_text_identify(struct sprof_files *files, pid_t tid, uint64_t address,
                               struct sprof_vma *vma) {
  SPROF_AUTO char *text = sprof_proc_read(PROC_PATH("%d/maps", tid));
  SPROF_AUTO SPROF_VECTOR(struct sprof_vma) named = {0};
  size_t below = 0;
  struct sprof_vma other;
  for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
    sprof_vma_parse(line, &other);
    if (other.inode && other.path[0] == '/' && other.inode != vma->inode) {
      sprof_push(&named, other);
      below += other.start < address;
    }
  }
  size_t first = below - MIN(below, NEIGHBOURS / 2);
  for (size_t i = first; i < MIN(first + NEIGHBOURS, named.count); i++) {
    struct sprof_mapped_file *file = sprof_files_open(files, tid, &named.items[i]);
    uint64_t offset = find_offset(file->fd, &named.items[i], tid, address, vma->end);
    if (offset) {
      vma->file = file;
      vma->offset = offset - (address - vma->start);
      return;
    }
  }
}
