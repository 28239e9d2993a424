#include "saver.h"

#include <libiberty/libiberty.h>
#include <sys/mman.h>
#include <unistd.h>

#include "export/export.h"
#include "profile/coverage.h"
#include "symbolize/symbolize.h"

struct sprof_error *saver_init(struct saver *saver, const struct sprof_record_options *options) {
  SPROF_TRY(sprof_output_check(options->output, &sprof_profile_kind));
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

static struct sprof_error *add_parts(const struct saver *saver, struct sprof_profile **sum) {
  if (lseek(saver->parts, 0, SEEK_END) <= 0)
    return NULL;
  if (!*sum)
    *sum = sprof_profile_create();
  SPROF_AUTO char *path = sprof_asprintf("/proc/self/fd/%d", saver->parts);
  return sprof_profile_add_file(*sum, path, SPROF_ONE);
}

static struct sprof_error *keep_parts(const struct saver *saver, struct sprof_profile *sum) {
  SPROF_AUTO struct sprof_buffer bytes = {0};
  SPROF_TRY(sprof_profile_format(sum, SPROF_FORMAT_NATIVE, &bytes));
  if (pwrite(saver->parts, bytes.items, bytes.count, 0) != (ssize_t)bytes.count ||
      ftruncate(saver->parts, (off_t)bytes.count))
    return sprof_error_system("cannot keep the counts so far");
  return NULL;
}

struct sprof_error *saver_save(void *context, const struct sprof_recording *recording,
                               enum sprof_save occasion) {
  const struct saver *saver = context;
  const struct sprof_record_options *options = saver->options;
  // Only the last save is worth putting elsewhere.
  if (occasion == SPROF_SAVE_INTERIM)
    SPROF_TRY(sprof_output_check(options->output, &sprof_profile_kind));
  const struct sprof_symbolize_options symbolizing = {
      .notice = occasion == SPROF_SAVE_INTERIM ? NULL : options->notice};
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  struct sprof_error *unplaced = sprof_symbolize(recording, &symbolizing, &profile);
  struct sprof_error *error = add_parts(saver, &profile);
  if (!profile)
    return unplaced;
  sprof_error_destroy(unplaced);
  SPROF_TRY(error);
  if (occasion == SPROF_SAVE_PART)
    return keep_parts(saver, profile);
  if (saver->wants_coverage)
    saver->saved->coverage = sprof_profile_coverage(profile);
  signal(SPROF_CANCEL_SIGNAL, SIG_IGN);
  // The command may yet fail.
  if (options->command)
    SPROF_TRY(sprof_backup_take(&saver->saved->backup, options->output, &sprof_profile_kind));
  return sprof_profile_write(profile, SPROF_FORMAT_NATIVE, options->output);
}
