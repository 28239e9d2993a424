// A perf sample lacks the FS base, which points to the thread's control block. That block begins
// with its own address, and glibc keeps the list of the thread's robust mutexes in it.
#include <sys/syscall.h>
#include <unistd.h>

#include "cpu.h"
#include "thread_pointer.h"

enum { BLOCK_ALIGNMENT = 64, LONGEST_BLOCK = 2048 };

uint64_t sprof_find_thread_pointer(pid_t tid, struct pages *pages) {
  uint64_t list = 0, word;
  size_t size;
  if (syscall(SYS_get_robust_list, tid, &list, &size) || list < LONGEST_BLOCK)
    return UNKNOWN_BASE;
  for (uint64_t at = list - list % BLOCK_ALIGNMENT; list - at < LONGEST_BLOCK;
       at -= BLOCK_ALIGNMENT)
    if (sprof_pages_copy(pages, at, &word, sizeof word, ACCESS_READ) && word == at)
      return at;
  return UNKNOWN_BASE;
}
