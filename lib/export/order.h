// The order in which a linker should lay out functions, as lld's --symbol-ordering-file takes it.
#ifndef SPROF_EXPORT_ORDER_H
#define SPROF_EXPORT_ORDER_H

#include "profile/profile.h"

// A name on each line, for the functions that ran as such.
struct sprof_error *sprof_order_write(const struct sprof_profile *profile,
                                      struct sprof_buffer *out);

bool sprof_is_order(const void *data, size_t size);

#endif
