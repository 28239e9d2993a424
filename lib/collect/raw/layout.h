// What the writer and the reader agree on. Released numbers here never change.
#ifndef SPROF_COLLECT_RAW_LAYOUT_H
#define SPROF_COLLECT_RAW_LAYOUT_H

#define RAW_MAGIC "\x89spraw\r\n"

enum { RAW_MAGIC_SIZE = 8, RAW_VERSION = 1, RAW_VERSION_SIZE = 4 };

// Of the unpacked contents.
enum { RAW_MAX_SIZE = 1 << 28, RAW_MAX_OBJECTS = 1 << 20 };

#endif
