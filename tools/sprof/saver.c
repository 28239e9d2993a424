#include "saver.h"

#include <libiberty/libiberty.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collect/raw/raw.h"
#include "export/export.h"
#include "profile/coverage.h"
#include "slices.h"
#include "symbolize/symbolize.h"

static const struct sprof_output_kind *kind_of(const struct sprof_record_options *options) {
  return options->is_raw ? &sprof_raw_kind : &sprof_profile_kind;
}

struct sprof_error *saver_init(struct saver *saver, const struct sprof_record_options *options) {
  SPROF_TRY(options->every ? slices_prepare(options->output)
                           : sprof_output_check(options->output, kind_of(options)));
  *saver = (struct saver){.options = options, .parts = memfd_create("sprof", MFD_CLOEXEC)};
  if (saver->parts < 0)
    return sprof_error_system("cannot start the recorder");
  saver->saved =
      mmap(NULL, sizeof *saver->saved, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (saver->saved != MAP_FAILED)
    return NULL;
  struct sprof_error *error = sprof_error_system("cannot start the recorder");
  close(saver->parts);
  return error;
}

void saver_deinit(struct saver *saver) {
  munmap(saver->saved, sizeof *saver->saved);
  close(saver->parts);
}

// It is empty if there are none.
static struct sprof_error *map_parts(const struct saver *saver, struct sprof_file *file) {
  SPROF_AUTO char *path = sprof_asprintf("/proc/self/fd/%d", saver->parts);
  return sprof_file_init(file, path);
}

static struct sprof_error *keep_parts(const struct saver *saver, const struct sprof_buffer *bytes) {
  if (pwrite(saver->parts, bytes->items, bytes->count, 0) != (ssize_t)bytes->count ||
      ftruncate(saver->parts, (off_t)bytes->count))
    return sprof_error_system("cannot keep the counts so far");
  return NULL;
}

static struct sprof_error *encode_profile(const struct saver *saver,
                                          const struct sprof_recording *recording,
                                          enum sprof_save occasion, struct sprof_buffer *out) {
  // Each slice would repeat the notices of the first.
  bool is_quiet = occasion == SPROF_SAVE_INTERIM || saver->saved->slices;
  const struct sprof_symbolize_options symbolizing = {.notice =
                                                          is_quiet ? NULL : saver->options->notice};
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file parts;
  SPROF_TRY(map_parts(saver, &parts));
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL, *latest = NULL;
  if (parts.size) {
    SPROF_TRY(sprof_profile_parse(parts.data, parts.size, &profile));
    sprof_error_destroy(sprof_symbolize(recording, &symbolizing, &latest));
  } else {
    SPROF_TRY(sprof_symbolize(recording, &symbolizing, &profile));
  }
  if (latest)
    sprof_profile_add(profile, latest, SPROF_ONE);
  if (saver->wants_coverage && occasion != SPROF_SAVE_PART)
    saver->saved->coverage = sprof_profile_coverage(profile);
  return sprof_error_prefix(sprof_profile_format(profile, SPROF_FORMAT_NATIVE, out),
                            "cannot write %s", saver->options->output);
}

static struct sprof_error *encode_raw(const struct saver *saver,
                                      const struct sprof_recording *recording,
                                      struct sprof_buffer *out) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file parts;
  SPROF_TRY(map_parts(saver, &parts));
  SPROF_TRY(sprof_raw_write(recording, out));
  if (!parts.size)
    return NULL;
  SPROF_CLEANUP(sprof_sum_deinit) struct sprof_sum sum = {0};
  SPROF_TRY(sprof_raw_read(parts.data, parts.size, &sum));
  SPROF_TRY(sprof_raw_read(out->items, out->count, &sum));
  out->count = 0;
  return sprof_raw_write_screened(sprof_sum_part(&sum, recording->source)->recording, out);
}

static struct sprof_error *save_slice(const struct saver *saver, const struct sprof_buffer *bytes) {
  const struct sprof_record_options *options = saver->options;
  struct sprof_error *error =
      slices_add(options->output, options->is_raw ? "raw" : "sprof", bytes, saver->keep);
  ++*(error ? &saver->saved->failures : &saver->saved->slices);
  return error;
}

struct sprof_error *saver_save(void *context, const struct sprof_recording *recording,
                               enum sprof_save occasion) {
  const struct saver *saver = context;
  const struct sprof_record_options *options = saver->options;
  // Only the last save is worth putting elsewhere.
  if (occasion == SPROF_SAVE_INTERIM)
    SPROF_TRY(sprof_output_check(options->output, kind_of(options)));
  SPROF_AUTO struct sprof_buffer bytes = {0};
  SPROF_TRY(options->is_raw ? encode_raw(saver, recording, &bytes)
                            : encode_profile(saver, recording, occasion, &bytes));
  if (occasion == SPROF_SAVE_PART)
    return keep_parts(saver, &bytes);
  if (occasion == SPROF_SAVE_SLICE)
    return save_slice(saver, &bytes);
  signal(SPROF_CANCEL_SIGNAL, SIG_IGN);
  // The command may yet fail.
  if (options->command)
    SPROF_TRY(sprof_backup_take(&saver->saved->backup, options->output, kind_of(options)));
  return sprof_output_write(options->output, kind_of(options), bytes.items, bytes.count);
}
