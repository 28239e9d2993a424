// sprof's own text form, which loses nothing (docs/profiles.md).
#ifndef SPROF_FORMAT_TEXT_TEXT_H
#define SPROF_FORMAT_TEXT_TEXT_H

#include "profile/profile.h"

#define TEXT_MAGIC "sprof-profile"
// Version 2 adds conditions, and 3 costs and samples. A profile is written in the lowest that can
// hold it.
enum { TEXT_VERSION = 3 };

static const char *const keys_words[SPROF_KEYS_KINDS] = {"none", "map", "gcc", "llvm"};
static const char *const edge_words[SPROF_EDGE_KINDS] = {"plain", "true", "false", "exceptional"};

// The bits of enum sprof_instance_flag, from the lowest.
static const char *const flag_words[] = {"early", "context", NULL};

bool sprof_is_text(const void *data, size_t size);
struct sprof_error *sprof_text_read(const void *data, size_t size, struct sprof_profile *profile);
struct sprof_error *sprof_text_write(struct sprof_profile *profile, struct sprof_buffer *out);

#endif
