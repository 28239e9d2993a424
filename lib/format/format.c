#include "format.h"

#include <libiberty/libiberty.h>

#include "format/afdo/afdo.h"
#include "format/llvm/llvm.h"
#include "format/native/native.h"
#include "format/text/text.h"

// Messages of readers and writers give the cause and the remedy; the file's name is added here.
struct format {
  const char *name;
  // Whether the data, which is not empty, begins like a file of this format.
  bool (*sniff)(const void *data, size_t size);
  // Fills an empty profile, and copies all that it keeps.
  struct sprof_error *(*read)(const void *data, size_t size, struct sprof_profile *profile);
  struct sprof_error *(*write)(struct sprof_profile *profile, struct sprof_buffer *out);
};

static struct sprof_error *write_native(struct sprof_profile *profile, struct sprof_buffer *out) {
  sprof_native_write(profile, out);
  if (out->count > UINT32_MAX)
    return sprof_error_create("the profile would pass the limit of 4 GiB; trim it with 'sprof "
                              "merge --trim'");
  return NULL;
}

static const struct format formats[SPROF_FORMATS] = {
    [SPROF_FORMAT_NATIVE] = {"sprof", sprof_is_native, sprof_native_read, write_native},
    [SPROF_FORMAT_TEXT] = {"text", sprof_is_text, sprof_text_read, sprof_text_write},
    [SPROF_FORMAT_AFDO2] = {"afdo2", sprof_is_afdo, sprof_afdo_read, sprof_afdo2_write},
    [SPROF_FORMAT_AFDO3] = {"afdo3", sprof_is_afdo, sprof_afdo_read, sprof_afdo3_write},
    [SPROF_FORMAT_LLVM_TEXT] = {"llvm-text", sprof_is_llvm_text, sprof_llvm_text_read,
                                sprof_llvm_text_write},
    [SPROF_FORMAT_LLVM_BINARY] = {"llvm-binary", sprof_is_llvm_binary, sprof_llvm_binary_read,
                                  sprof_llvm_binary_write},
};

const char *sprof_format_name(enum sprof_format format) {
  return format == SPROF_FORMAT_PPROF          ? "pprof"
         : format == SPROF_FORMAT_SYMBOL_ORDER ? "symbol-order"
                                               : formats[format].name;
}

#define NATIVE_AS_TEXT "\x89sprof\n"
#define RECORD "make one with 'sprof record'"
#define CONVERT "a recording, not a profile; turn it into one with 'sprof convert'"
#define UNPACK "a compressed file, not a profile; unpack it first"
#define INSTRUMENTED "a profile of LLVM's instrumentation, not of samples; " RECORD

// Files that people pass by mistake.
static const struct {
  const char *magic, *description;
} other_files[] = {
    {"\177ELF", "a program or an object file, not a profile; " RECORD},
    {"PERFILE2", CONVERT},
    {"2ELIFREP", CONVERT},
    {"# callgrind format", CONVERT},
    {"\x89spraw", CONVERT},
    {"adcg", "a .gcda file of instrumented counts, not a sampled profile; give it to GCC's "
             "-fprofile-use, or " RECORD},
    {"oncg", "a .gcno file of coverage notes, not a profile; " RECORD},
    {"\x81rforpl\xff", INSTRUMENTED},
    {"\xfflprofi\x81", INSTRUMENTED},
    {"\x1f\x8b", UNPACK ", or if it is pprof's, give it to 'sprof convert'"},
    {"\x28\xb5\x2f\xfd", UNPACK},
    {"\3757zXZ", UNPACK},
    {NATIVE_AS_TEXT, "a profile whose line ends were converted as if it were text; restore it from "
                     "a good copy, and mark it as binary"},
    {"version https://git-lfs", "a Git LFS pointer, not a profile; fetch it with 'git lfs pull'"},
};

static bool starts_with(const void *data, size_t size, const char *magic) {
  return size >= strlen(magic) && !memcmp(data, magic, strlen(magic));
}

static bool is_profile(const void *data, size_t size) {
  for (const struct format *format = formats; format < formats + SPROF_FORMATS; format++)
    if (format->sniff(data, size))
      return format != &formats[SPROF_FORMAT_LLVM_TEXT] || sprof_is_surely_llvm_text(data, size);
  return starts_with(data, size, NATIVE_AS_TEXT) || starts_with(data, size, "\x89sprof\r");
}

const struct sprof_output_kind sprof_profile_kind = {"a profile", is_profile};

static struct sprof_error *refuse(const void *data, size_t size) {
  for (size_t i = 0; i < ARRAY_SIZE(other_files); i++)
    if (starts_with(data, size, other_files[i].magic))
      return sprof_error_create("this is %s", other_files[i].description);
  return sprof_error_create("this is not a profile in any format that sprof reads; " RECORD);
}

struct sprof_error *sprof_require_samples(uint64_t total) {
  return total ? NULL : sprof_error_create("the profile holds no samples; record a longer run");
}

static struct sprof_error *fill(const void *data, size_t size, struct sprof_profile *profile) {
  if (!size)
    return sprof_error_create("the file is empty, not a profile; " RECORD);
  for (const struct format *format = formats; format < formats + SPROF_FORMATS; format++)
    if (format->sniff(data, size)) {
      SPROF_TRY(format->read(data, size, profile));
      uint64_t passed_on = profile->feed ? profile->feed->total : 0;
      return sprof_require_samples(sprof_add(passed_on, sprof_profile_total(profile)));
    }
  return refuse(data, size);
}

struct sprof_error *sprof_profile_parse(const void *data, size_t size, struct sprof_profile **ret) {
  struct sprof_profile *profile = sprof_profile_create();
  struct sprof_error *error = fill(data, size, profile);
  if (error)
    sprof_profile_destroy(profile);
  else
    *ret = profile;
  return error;
}

struct sprof_error *sprof_profile_parse_period(const void *data, size_t size,
                                               struct sprof_period *ret) {
  if (size && sprof_is_native(data, size))
    return sprof_native_read_period(data, size, ret);
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  SPROF_TRY(sprof_profile_parse(data, size, &profile));
  *ret = profile->period;
  return NULL;
}

struct sprof_error *sprof_profile_map(struct sprof_file *file, const char *path) {
  struct sprof_error *error = sprof_file_init(file, path);
  if (!error)
    return NULL;
  struct sprof_error *advised =
      sprof_error_create("%s; name a profile that can be read, or " RECORD, error->message);
  sprof_error_destroy(error);
  return advised;
}

struct sprof_error *sprof_profile_read(const char *path, struct sprof_profile **ret) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file;
  SPROF_TRY(sprof_profile_map(&file, path));
  return sprof_error_prefix(sprof_profile_parse(file.data, file.size, ret), "%s", path);
}

struct sprof_error *sprof_profile_add_file(struct sprof_profile *sum, const char *path,
                                           struct sprof_ratio weight) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file;
  SPROF_TRY(sprof_profile_map(&file, path));
  struct sprof_feed feed = {.sum = sum, .weight = weight};
  SPROF_AUTO_PROFILE struct sprof_profile *rest = sprof_profile_create_feeding(&feed);
  SPROF_TRY(sprof_error_prefix(fill(file.data, file.size, rest), "%s", path));
  sprof_profile_add(sum, rest, weight);
  return NULL;
}

struct sprof_error *sprof_format_write(enum sprof_format format, struct sprof_profile *profile,
                                       struct sprof_buffer *out) {
  return formats[format].write(profile, out);
}
