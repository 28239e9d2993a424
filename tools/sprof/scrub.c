// sprof scrub: takes the options that `sprof flags` prints out of installed files. Many packages
// store their own CFLAGS for others to build with, on machines that have neither sprof nor the
// profile.
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <libiberty/libiberty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "plain_path.h"
#include "support/file.h"
#include "support/memory.h"

static const char argument_option[] = "-fplugin-arg-sprof-";
static const char profile_option[] = "-fprofile-dir=sprof=";
static const char clang_option[] = "-Wno-unused-command-line-argument";

// A file that holds neither of these was not written by a build with this sprof. So a manual that
// merely mentions the options stays as it is.
struct own_options {
  char *plugin, *specs;
};

struct contents {
  char *bytes;
  size_t size;
};

static void own_options_deinit(struct own_options *own) {
  free(own->plugin);
  free(own->specs);
}

static bool begins(const char *at, const char *end, const char *prefix) {
  return (size_t)(end - at) >= strlen(prefix) && !memcmp(at, prefix, strlen(prefix));
}

static const char *skip_plain(const char *at, const char *end, const char *also) {
  while (at < end && (is_plain_byte(*at) || (*at && strchr(also, *at))))
    at++;
  return at;
}

// The length of the option of ours that begins at `at`, or 0.
static size_t measure_option(const struct own_options *own, const char *at, const char *end) {
  if (*at != '-')
    return 0;
  if (begins(at, end, own->plugin))
    return strlen(own->plugin);
  if (begins(at, end, own->specs))
    return strlen(own->specs);
  if (begins(at, end, argument_option) || begins(at, end, profile_option))
    return skip_plain(at, end, "=,") - at;
  return 0;
}

static bool names_file(const char *option, size_t length) {
  return memmem(option, length, "=/", 2);
}

// Where an option cannot vanish, as an element of a list cannot, it becomes an -I for a folder that
// does not exist. Its last part stays: a linker stores a short string as the end of a longer one.
static void neutralize(char *option, size_t length) {
  const char *name = names_file(option, length) ? memrchr(option, '/', length) : NULL;
  memset(option, '_', name ? (size_t)(name - option) : strlen(argument_option));
  option[0] = '-';
  option[1] = 'I';
}

// Text closes up. In any other file, every other byte must stay in its place.
static void remove_options(const struct own_options *own, struct contents *file) {
  bool is_text = !memchr(file->bytes, '\0', file->size);
  char *out = file->bytes;
  const char *end = file->bytes + file->size;
  for (const char *at = file->bytes; at < end;) {
    size_t length = measure_option(own, at, end);
    if (!length) {
      *out++ = *at++;
      continue;
    }
    // This one does no harm, so it goes only from text, and only where it follows ours.
    if (is_text && begins(at + length, end, " ") && begins(at + length + 1, end, clang_option))
      length += 1 + strlen(clang_option);
    bool space_before = out > file->bytes && out[-1] == ' ';
    bool space_after = begins(at + length, end, " ");
    bool ends_line = at + length == end || at[length] == '\n';
    bool is_among_words = space_before || space_after || ends_line || memchr(at, ' ', length);
    if (is_text && is_among_words) {
      if (space_after)
        at++;
      else if (space_before && ends_line)
        out--;
    } else if (space_after && names_file(at, length)) {
      // Only these surely end at the space: another may be the end of a string that has no NUL.
      out = (char *)memset(out, ' ', length) + length;
    } else {
      neutralize(memmove(out, at, length), length);
      out += length;
    }
    at += length;
  }
  file->size = out - file->bytes;
}

// In place, which keeps its owner and its hard links. It also keeps its mode and its time.
static struct sprof_error *rewrite(const char *path, const struct stat *status,
                                   const struct contents *file) {
  bool read_only = access(path, W_OK) && !chmod(path, status->st_mode | S_IWUSR);
  FILE *stream = fopen(path, "r+e");
  bool written = stream && fwrite(file->bytes, 1, file->size, stream) == file->size &&
                 !fflush(stream) && !ftruncate(fileno(stream), (off_t)file->size);
  if (stream && fclose(stream))
    written = false;
  struct sprof_error *error =
      written ? NULL : sprof_error_system("%s: cannot take sprof's options out", path);
  // Writing also clears the set-user-ID bit.
  if (read_only || status->st_mode & (S_ISUID | S_ISGID))
    chmod(path, status->st_mode);
  utimensat(AT_FDCWD, path, (struct timespec[]){status->st_atim, status->st_mtim}, 0);
  return error;
}

static struct sprof_error *scrub_file(const struct own_options *own, const char *path,
                                      const struct stat *status) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file = {0};
  SPROF_TRY(sprof_file_init(&file, path));
  if (!file.size || (!memmem(file.data, file.size, own->plugin, strlen(own->plugin)) &&
                     !memmem(file.data, file.size, own->specs, strlen(own->specs))))
    return NULL;
  SPROF_AUTO char *bytes = xmemdup(file.data, file.size, file.size);
  struct contents contents = {bytes, file.size};
  remove_options(own, &contents);
  SPROF_TRY(rewrite(path, status, &contents));
  SPROF_AUTO char *notice = sprof_asprintf("%s: took out sprof's options", path);
  print_notice(notice);
  return NULL;
}

static struct sprof_error *scrub(char *const *paths) {
  SPROF_AUTO char *folder = NULL;
  SPROF_TRY(plain_plugin_folder(&folder));
  SPROF_CLEANUP(own_options_deinit)
  struct own_options own = {sprof_asprintf("-fplugin=%s/sprof.so", folder),
                            sprof_asprintf("-specs=%s/sprof.specs", folder)};
  // A link inside a package may lead to a file of the machine's own.
  FTS *walk = fts_open(paths, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
  if (!walk)
    return sprof_error_system("%s", paths[0]);
  struct sprof_error *error = NULL;
  for (const FTSENT *entry; !error && (entry = fts_read(walk));) {
    if (entry->fts_info == FTS_F) {
      error = scrub_file(&own, entry->fts_path, entry->fts_statp);
    } else if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR ||
               entry->fts_info == FTS_ERR) {
      errno = entry->fts_errno;
      error = sprof_error_system("%s", entry->fts_path);
    }
  }
  fts_close(walk);
  return error;
}

static int run(int argc, char **argv) {
  static const struct argp parser = {
      .args_doc = "PATH...",
      .doc = "Take the options that 'sprof flags' prints out of installed files, in place.\v"
             "Use it on a package that stores its own CFLAGS, as in a .pc file or a program like "
             "pg_config, so that they work where there is neither sprof nor the profile:\n"
             "  make install DESTDIR=stage && sprof scrub stage"};
  int first;
  if (argp_parse(&parser, argc, argv, 0, &first, NULL))
    return STATUS_USAGE;
  if (first == argc) {
    print_notice("name the files or folders to scrub");
    return STATUS_USAGE;
  }
  return conclude(scrub(argv + first));
}

COMMAND("scrub", "Take sprof's options out of installed files", run);
