#include "gathering.h"

#include <pthread.h>
#include <sys/param.h>

#include "command.h"
#include "inspect/select.h"
#include "support/parallel.h"

// Of all threads' own sums together; each takes about 100 bytes.
enum { MOST_UNSHARED_ENTRIES = 1 << 21 };

struct gathering {
  const struct sprof_paths *paths;
  const struct gathering_options *options;
  size_t threads;
  struct sprof_sum *sums;      // one for each thread
  struct sprof_error **errors; // one for each path
  _Atomic bool has_failed;

  pthread_mutex_t lock; // for the rest
  struct sprof_sum sum;
  struct sprof_profile *profile;
  struct sprof_recording *only; // the only input's, which needs no adding up
};

static void take_input(struct gathering *gathering, struct input *input, struct sprof_sum *sum) {
  if (input->is_perf && gathering->options->wants_branch_stacks && !input->perf.branches)
    print_notice("the recording has no branch stacks; using its plain samples");
  if (gathering->paths->count == 1) {
    gathering->only = input->recording;
    input->recording = NULL;
  }
  if (input->recording)
    sprof_sum_add_recording(sum, input->recording);
  bool is_full = sprof_sum_entries(sum) > MOST_UNSHARED_ENTRIES / gathering->threads;
  if (!input->profile && !is_full)
    return;
  pthread_mutex_lock(&gathering->lock);
  if (input->profile)
    absorb_profile(&gathering->profile, input->profile);
  input->profile = NULL;
  if (is_full)
    sprof_sum_move(&gathering->sum, sum);
  pthread_mutex_unlock(&gathering->lock);
}

static void read_input(void *context, size_t number, size_t thread) {
  struct gathering *gathering = context;
  if (gathering->has_failed)
    return;
  SPROF_CLEANUP(input_deinit) struct input input;
  gathering->errors[number] = input_init(&input, gathering->paths->items[number],
                                         &gathering->options->input, &gathering->sums[thread]);
  if (!gathering->errors[number])
    take_input(gathering, &input, &gathering->sums[thread]);
  else if (!gathering->options->skip_bad)
    gathering->has_failed = true;
}

static struct sprof_error *read_all(struct gathering *gathering) {
  size_t count = gathering->paths->count;
  SPROF_AUTO struct sprof_sum *sums = gathering->sums =
      SPROF_NEW(struct sprof_sum, gathering->threads);
  SPROF_AUTO struct sprof_error **errors = gathering->errors =
      SPROF_NEW(struct sprof_error *, count);
  sprof_parallel_for(count, gathering->threads, read_input, gathering);
  for (size_t i = 0; i < gathering->threads; i++)
    sprof_sum_move(&gathering->sum, &sums[i]);
  struct skipping skipping = {gathering->options->skip_bad, count, 0};
  struct sprof_error *first = NULL;
  for (size_t i = 0; i < count; i++) {
    if (first)
      sprof_error_destroy(errors[i]);
    else
      first = skip_if_bad(&skipping, errors[i]);
  }
  return first;
}

struct sprof_error *gather(const struct sprof_paths *paths, const struct gathering_options *options,
                           struct sprof_profile **ret) {
  // Left to the end of the process, since freeing would take a tenth of the time.
  static struct gathering gathering;
  gathering = (struct gathering){.paths = paths,
                                 .options = options,
                                 .threads = MIN(sprof_count_cpus(), paths->count),
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
  SPROF_TRY(read_all(&gathering));
  const struct input_options *input = &options->input;
  struct sprof_error *error = NULL;
  if (gathering.profile && input->binary_count)
    error = sprof_select_programs(&gathering.profile, input->binaries, input->binary_count);
  if (!error && gathering.only)
    error = symbolize_into(gathering.only, input, &gathering.profile);
  if (!error)
    error = symbolize_sum_into(&gathering.sum, input, &gathering.profile);
  if (!error && paths->count > 1)
    sprof_profile_unite_bodies(gathering.profile);
  *ret = gathering.profile;
  return paths->count > 1 ? error : sprof_error_prefix(error, "%s", input_name(paths->items[0]));
}
