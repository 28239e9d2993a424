// Without a recorded build ID, only the code can show that a file is not the one that ran.
#include "binary/addresses.h"
#include "dso.h"

// Hardware misreports a few branches, and hand-written code may hold data.
enum { TOLERATED_PERCENT = 10, TOLERATED_ADDRESSES = 2 };

struct fit {
  size_t tried, failed;
};

// A branch within the file starts at an instruction that can branch.
static void try_branches(const struct sprof_dso *dso, struct fit *fit) {
  sprof_foreach (branch, &dso->branches) {
    fit->tried += branch->stays;
    fit->failed +=
        branch->stays && sprof_binary_decode(dso->binary, branch->from).control == SPROF_GOES_ON;
  }
}

// A tick falls on the first byte of an instruction.
static void try_ticks(struct sprof_dso *dso, struct fit *fit) {
  sprof_foreach (tick, &dso->tallies[SPROF_TICK]) {
    const struct sprof_elf_function *function =
        sprof_elf_function_at(sprof_dso_functions(dso), tick->from);
    if (!function)
      continue;
    struct sprof_instructions code = sprof_binary_instructions(dso->binary, function->address,
                                                               function->address + function->size);
    const struct sprof_instruction *at = last_up_to(&code, tick->from);
    fit->tried++;
    fit->failed += at && at->address != tick->from && at->control != SPROF_UNDECODED;
  }
}

struct sprof_error *sprof_dso_verify(struct sprof_dso *dso) {
  if (dso->object->build_id_size || (dso->object->fd >= 0 && !dso->named))
    return NULL;
  struct fit fit = {dso->outside, dso->outside};
  try_branches(dso, &fit);
  try_ticks(dso, &fit);
  if (100 * fit.failed <= TOLERATED_PERCENT * fit.tried ||
      (fit.failed <= TOLERATED_ADDRESSES && fit.failed < fit.tried))
    return NULL;
  return sprof_error_create(
      "%s is not the build that was recorded: %zu of %zu sampled addresses do "
      "not fit its code; give that build with --binary, or record again",
      dso->binary->file->path, fit.failed, fit.tried);
}
