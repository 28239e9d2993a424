#include "address_space.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "region.h"
#include "support/bytes.h"

enum {
  LAYOUTS = 256,
  // Constant pages are read again after this long, since a program may patch them unannounced.
  EPOCH_SECONDS = 16,
  // A burst may spend about the time of listing this many mappings on keeping them current.
  REGIONS_PER_BURST = 64,
  PAGEMAP_GROUP = 8, // entries that are read at once, for little more than the cost of one
  PAGEMAP_SLOTS = 32,
};

#define PAGEMAP_PRESENT (UINT64_C(1) << 63)
#define PAGEMAP_SWAPPED (UINT64_C(1) << 62)
#define PAGEMAP_FAILED (UINT64_MAX >> 1) // no true entry, and counts as swapped

struct layout {
  pid_t pid;
  uint64_t code_version, epoch, last_burst, listed_in_burst;
  uint64_t changes; // of code_version
  uint64_t version; // of its constant pages
  SPROF_VECTOR(struct region) regions;
};

struct address_space {
  struct layout *layout;
  pid_t tid;
  int memory, pagemap; // of that layout's process, or -1
  uint64_t burst;
  uint64_t system_page_size;
  struct layout own;
  struct pagemap_group {
    uint64_t first, burst;
    uint64_t entries[PAGEMAP_GROUP];
  } groups[PAGEMAP_SLOTS];
  pid_t pids[LAYOUTS];
  struct layout layouts[LAYOUTS];
};

static int open_file(pid_t tid, const char *name) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", tid, name);
  return open(path, O_RDONLY | O_CLOEXEC);
}

static void list_regions(struct layout *layout, pid_t tid) {
  layout->regions.count = 0;
  FILE *maps = fdopen(open_file(tid, "maps"), "r");
  if (!maps)
    return;
  char buffer[SPROF_PAGE_SIZE];
  setvbuf(maps, buffer, _IOFBF, sizeof buffer);
  SPROF_AUTO char *line = NULL;
  uint64_t inode_of_code = 0;
  for (size_t size = 0; getline(&line, &size, maps) > 0;) {
    struct region region = sprof_region_parse(line);
    if (region.kind == REGION_CODE)
      inode_of_code = region.inode;
    else if (region.kind == REGION_READ_ONLY && region.inode == inode_of_code)
      region.kind = REGION_CONSTANT;
    sprof_push(&layout->regions, region);
  }
  fclose(maps);
}

static int compare_address(const void *key, const void *element) {
  uint64_t address = *(const uint64_t *)key;
  const struct region *region = element;
  return address < region->start ? -1 : address >= region->end;
}

// An empty region if none is known to hold `address`.
static const struct region *find_region(const struct layout *layout, uint64_t address) {
  static const struct region none;
  const struct region *region = layout->regions.count
                                    ? bsearch(&address, layout->regions.items,
                                              layout->regions.count, sizeof none, compare_address)
                                    : NULL;
  return region ? region : &none;
}

// The page's entry in /proc/PID/pagemap, which shows device memory as absent.
static uint64_t pagemap_entry(struct address_space *space, uint64_t address) {
  uint64_t number = address / space->system_page_size, first = number - number % PAGEMAP_GROUP;
  struct pagemap_group *group = &space->groups[first / PAGEMAP_GROUP % PAGEMAP_SLOTS];
  if (group->first != first || group->burst != space->burst) {
    // The last group of all is short.
    memset(group->entries, 0, sizeof group->entries);
    if (pread(space->pagemap, group->entries, sizeof group->entries,
              (off_t)(first * sizeof *group->entries)) <= 0) {
      group->burst = 0;
      return PAGEMAP_FAILED;
    }
    group->first = first;
    group->burst = space->burst;
  }
  return group->entries[number - first];
}

static bool read_present(struct address_space *space, uint64_t address, void *data, size_t size) {
  return pagemap_entry(space, address) & PAGEMAP_PRESENT &&
         pread(space->memory, data, size, (off_t)address) == (ssize_t)size;
}

static uint64_t start_of_clock(const struct layout *layout) {
  sprof_foreach (region, &layout->regions)
    if (region->kind == REGION_CLOCK)
      return region->start;
  return 0;
}

// No process may read another's clock data, but the recorder has the same. Some of those pages
// fault, so the kernel does the copying.
static bool read_clock(const struct address_space *space, uint64_t address, uint8_t *data) {
  uint64_t own = start_of_clock(&space->own) + address - start_of_clock(space->layout);
  struct iovec from = {(void *)own, SPROF_PAGE_SIZE}, to = {data, SPROF_PAGE_SIZE};
  return find_region(&space->own, own)->kind == REGION_CLOCK &&
         process_vm_writev(getpid(), &from, 1, &to, 1, 0) == SPROF_PAGE_SIZE;
}

// Whether an absent page will be zeros. Heaps grow all the time, and there a new page is first
// written, whereas a newly mapped file is first read. So only reading needs a current list.
static bool is_anonymous(struct address_space *space, uint64_t address, enum access access) {
  struct layout *layout = space->layout;
  const struct region *region = find_region(layout, address);
  if (access == ACCESS_WRITE && (region->kind == REGION_ANONYMOUS || !region->end))
    return true;
  if (!region->inode &&
      space->burst - layout->listed_in_burst > layout->regions.count / REGIONS_PER_BURST) {
    list_regions(layout, space->tid);
    layout->listed_in_burst = space->burst;
  }
  return find_region(layout, address)->kind == REGION_ANONYMOUS;
}

static enum page_kind read_page(void *context, uint64_t address, enum access access,
                                uint8_t *data) {
  struct address_space *space = context;
  enum region_kind kind = find_region(space->layout, address)->kind;
  if (kind == REGION_CLOCK)
    return read_clock(space, address, data) ? PAGE_VARIABLE : PAGE_UNREADABLE;
  if (read_present(space, address, data, SPROF_PAGE_SIZE))
    return kind == REGION_CODE || kind == REGION_CONSTANT ? PAGE_CONSTANT : PAGE_VARIABLE;
  if (pagemap_entry(space, address) & (PAGEMAP_PRESENT | PAGEMAP_SWAPPED) ||
      !is_anonymous(space, address, access))
    return PAGE_UNREADABLE;
  memset(data, 0, SPROF_PAGE_SIZE);
  return PAGE_UNTOUCHED;
}

// The kernel gives each exec some random bytes, which forks inherit.
static uint64_t identify_exec(struct address_space *space) {
  Elf64_auxv_t entries[64] = {0};
  int fd = open_file(space->tid, "auxv");
  ssize_t size = fd < 0 ? 0 : read(fd, entries, sizeof entries);
  if (fd >= 0)
    close(fd);
  uint64_t identity;
  for (ssize_t i = 0; i < size / (ssize_t)sizeof *entries; i++)
    if (entries[i].a_type == AT_RANDOM &&
        read_present(space, entries[i].a_un.a_val, &identity, sizeof identity))
      return identity;
  return (uint64_t)space->layout->pid;
}

// The workers that a server forks get the same version, and so share pages and translations.
static uint64_t version_of(struct address_space *space) {
  const struct layout *layout = space->layout;
  uint64_t origin[] = {identify_exec(space), layout->changes, layout->epoch};
  uint64_t version = sprof_hash(origin, sizeof origin, 0);
  sprof_foreach (region, &layout->regions)
    if (region->kind == REGION_CODE || region->kind == REGION_CONSTANT)
      version = sprof_hash(region, offsetof(struct region, kind), version);
  return version;
}

// The process's own, or else the one that was used longest ago, which it takes over.
static struct layout *layout_for(struct address_space *space, const struct sprof_sample *sample) {
  for (size_t i = 0; i < LAYOUTS; i++)
    if (space->pids[i] == sample->pid)
      return &space->layouts[i];
  struct layout *oldest = space->layouts;
  for (struct layout *layout = oldest; layout < space->layouts + LAYOUTS; layout++)
    if (layout->last_burst < oldest->last_burst)
      oldest = layout;
  space->pids[oldest - space->layouts] = sample->pid;
  free(oldest->regions.items);
  *oldest = (struct layout){.pid = sample->pid, .code_version = sample->code_version};
  return oldest;
}

static void close_files(struct address_space *space) {
  if (space->memory >= 0)
    close(space->memory);
  if (space->pagemap >= 0)
    close(space->pagemap);
}

struct page_reader sprof_address_space_enter(struct address_space *space,
                                             const struct sprof_sample *sample) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  uint64_t epoch = 1 + (uint64_t)now.tv_sec / EPOCH_SECONDS;
  struct layout *layout = layout_for(space, sample);
  space->burst++;
  // Open files stay with the memory that the process had before an exec, and then read nothing.
  bool has_execed = layout == space->layout &&
                    pagemap_entry(space, sample->registers->stack_pointer) == PAGEMAP_FAILED;
  bool has_changed = layout->code_version != sample->code_version || has_execed;
  bool is_outdated = has_changed || layout->epoch != epoch || !layout->regions.count;
  if (is_outdated || layout != space->layout || space->memory < 0 || space->pagemap < 0) {
    close_files(space);
    space->memory = open_file(sample->tid, "mem");
    space->pagemap = open_file(sample->tid, "pagemap");
  }
  space->layout = layout;
  space->tid = sample->tid;
  layout->last_burst = space->burst;
  if (is_outdated) {
    layout->code_version = sample->code_version;
    layout->changes += has_changed;
    layout->epoch = epoch;
    layout->listed_in_burst = space->burst;
    list_regions(layout, sample->tid);
    layout->version = version_of(space);
  }
  return (struct page_reader){read_page, space, layout->version};
}

void sprof_address_space_forget(struct address_space *space) {
  space->layout->epoch = 0;
}

bool sprof_address_space_has_code(const struct address_space *space, uint64_t address) {
  return find_region(space->layout, address)->kind == REGION_CODE;
}

bool sprof_address_space_can_read(pid_t pid) {
  int memory = open_file(pid, "mem");
  if (memory < 0)
    return false;
  close(memory);
  int pagemap = open_file(pid, "pagemap");
  return pagemap >= 0 && !close(pagemap);
}

struct address_space *sprof_address_space_create(void) {
  struct address_space *space = SPROF_NEW(struct address_space, 1);
  space->memory = space->pagemap = -1;
  space->system_page_size = (uint64_t)sysconf(_SC_PAGESIZE);
  list_regions(&space->own, getpid());
  return space;
}

void sprof_address_space_destroy(struct address_space *space) {
  close_files(space);
  free(space->own.regions.items);
  for (size_t i = 0; i < LAYOUTS; i++)
    free(space->layouts[i].regions.items);
  free(space);
}
