// Without a recorded build ID, only the code can show that a file is not the one that ran.
#include "binary/addresses.h"
#include "dso.h"
#include "support/parameter.h"

// Hardware misreports a few branches, and hand-written code may hold data.
static SPROF_PARAMETER(tolerated_percent, "verify.tolerated-percent", 10, 0, 100,
                       "sampled addresses, in percent, that may misfit a file without a build ID");
static SPROF_PARAMETER(tolerated_addresses, "verify.tolerated-addresses", 2, 0, 1e9,
                       "how many may misfit in any case, unless all do");

struct checks {
  size_t tried, failed;
};

// A branch within the file starts at an instruction that can branch.
static void try_branches(const struct sprof_dso *dso, struct checks *checks) {
  sprof_foreach (branch, &dso->branches) {
    checks->tried += branch->stays;
    checks->failed +=
        branch->stays && sprof_binary_decode(dso->binary, branch->from).control == SPROF_GOES_ON;
  }
}

// A tick falls on the first byte of an instruction.
static void try_ticks(struct sprof_dso *dso, struct checks *checks) {
  sprof_foreach (tick, &dso->tallies[SPROF_TICK]) {
    const struct sprof_elf_function *function =
        sprof_elf_function_at(sprof_dso_functions(dso), tick->from);
    if (!function)
      continue;
    struct sprof_instructions code = sprof_binary_instructions(dso->binary, function->address,
                                                               function->address + function->size);
    const struct sprof_instruction *at = last_up_to(&code, tick->from);
    checks->tried++;
    checks->failed += at && at->address != tick->from && at->control != SPROF_UNDECODED;
  }
}

struct sprof_error *sprof_dso_verify(struct sprof_dso *dso) {
  if (dso->object->build_id_size || (dso->object->fd >= 0 && !dso->named))
    return NULL;
  struct checks checks = {dso->outside, dso->outside};
  try_branches(dso, &checks);
  try_ticks(dso, &checks);
  if (100 * (double)checks.failed <= tolerated_percent * (double)checks.tried ||
      ((double)checks.failed <= tolerated_addresses && checks.failed < checks.tried))
    return NULL;
  return sprof_error_create(
      "%s is not the build that was recorded: %zu of %zu sampled addresses do "
      "not fit its code; give that build with --binary, or record again",
      dso->binary->file->path, checks.failed, checks.tried);
}
