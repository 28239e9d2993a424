#include "packing.h"

#include <libiberty/libiberty.h>
#include <zstd.h>

void sprof_pack(const struct sprof_buffer *contents, int level, struct sprof_buffer *out) {
  size_t room = ZSTD_compressBound(contents->count);
  sprof_reserve(out, out->count + room);
  size_t size =
      ZSTD_compress(out->items + out->count, room, contents->items, contents->count, level);
  if (ZSTD_isError(size))
    xmalloc_failed(room);
  out->count += size;
}

struct sprof_error *sprof_unpack(struct sprof_cursor frame, uint64_t limit,
                                 struct sprof_buffer *ret) {
  size_t size = sprof_cursor_left(&frame);
  unsigned long long claimed = ZSTD_getFrameContentSize(frame.at, size);
  if (claimed > limit)
    return sprof_error_create("contents of impossible size");
  sprof_reserve(ret, claimed + 1);
  size_t unpacked = ZSTD_decompress(ret->items, claimed, frame.at, size);
  if (ZSTD_isError(unpacked))
    return sprof_error_create("%s", ZSTD_getErrorName(unpacked));
  ret->count = unpacked;
  return NULL;
}
