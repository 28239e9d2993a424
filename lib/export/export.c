#include "export.h"

#include "format/common/name_table.h"
#include "format/pprof/pprof.h"
#include "order.h"
#include "project.h"

static enum consumer consumer_of(enum sprof_format format, bool has_md5_names) {
  if (format == SPROF_FORMAT_AFDO2)
    return CONSUMER_GCC_2;
  if (format == SPROF_FORMAT_AFDO3)
    return CONSUMER_GCC_3;
  // LLVM's text may mix hashes and names, but its binary form may not.
  return format == SPROF_FORMAT_LLVM_BINARY && has_md5_names ? CONSUMER_LLVM_MD5 : CONSUMER_LLVM;
}

struct sprof_error *sprof_profile_format(struct sprof_profile *profile, enum sprof_format format,
                                         struct sprof_buffer *out) {
  SPROF_TRY(sprof_require_samples(sprof_profile_total(profile)));
  sprof_profile_sort(profile);
  if (format == SPROF_FORMAT_NATIVE || format == SPROF_FORMAT_TEXT)
    return sprof_format_write(format, profile, out);
  if (format == SPROF_FORMAT_PPROF)
    return sprof_pprof_write(profile, out);
  if (format == SPROF_FORMAT_SYMBOL_ORDER)
    return sprof_order_write(profile, out);
  bool has_md5_names = sprof_has_md5_names(profile);
  enum consumer consumer = consumer_of(format, has_md5_names);
  if (has_md5_names && consumer < CONSUMER_LLVM)
    return sprof_error_create("the profile has MD5 hashes for names, which GCC by itself cannot "
                              "look up; load it with sprof's plugin instead");
  SPROF_AUTO_PROFILE struct sprof_profile *projection = sprof_profile_create();
  SPROF_TRY(sprof_project(profile, consumer, projection));
  return sprof_format_write(format, projection, out);
}

const struct sprof_output_kind *sprof_format_kind(enum sprof_format format) {
  static const struct sprof_output_kind pprof = {"a pprof file", sprof_is_pprof},
                                        order = {"a list of symbols", sprof_is_order};
  return format == SPROF_FORMAT_PPROF          ? &pprof
         : format == SPROF_FORMAT_SYMBOL_ORDER ? &order
                                               : &sprof_profile_kind;
}

struct sprof_error *sprof_profile_write(struct sprof_profile *profile, enum sprof_format format,
                                        const char *path) {
  SPROF_AUTO struct sprof_buffer out = {0};
  SPROF_TRY(
      sprof_error_prefix(sprof_profile_format(profile, format, &out), "cannot write %s", path));
  return sprof_output_write(path, sprof_format_kind(format), out.items, out.count);
}
