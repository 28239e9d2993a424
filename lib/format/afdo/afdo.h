// GCC's AutoFDO files. Errors lack the file's name.
#ifndef SPROF_FORMAT_AFDO_AFDO_H
#define SPROF_FORMAT_AFDO_AFDO_H

#include "profile/profile.h"

#define AFDO_MAGIC UINT32_C(0x67636461)
#define AFDO_TAG_SUMMARY UINT32_C(0xa8000000)
#define AFDO_TAG_NAMES UINT32_C(0xaa000000)
#define AFDO_TAG_FUNCTIONS UINT32_C(0xac000000)
#define AFDO_TAG_MODULES UINT32_C(0xae000000)
#define AFDO_TAG_WORKING_SET UINT32_C(0xaf000000)
#define AFDO_NO_FILE UINT32_MAX

bool sprof_is_afdo(const void *data, size_t size);
struct sprof_error *sprof_afdo_read(const void *data, size_t size, struct sprof_profile *profile);

// Each takes a projection for that version, and caps its counts.
struct sprof_error *sprof_afdo2_write(struct sprof_profile *profile, struct sprof_buffer *out);
struct sprof_error *sprof_afdo3_write(struct sprof_profile *profile, struct sprof_buffer *out);

#endif
