#include "instruction_cost.h"

#include <string.h>

// The first fragment that a mnemonic holds decides.
static const struct {
  const char *fragment;
  struct sprof_instruction_cost cost;
} x86_costs[] = {
    {"rsqrt", {4, 1}},
    {"sqrt", {17, SPROF_DIVISION_SHARE}},
    {"div", {14, SPROF_DIVISION_SHARE}},
    {"rdtsc", {30, 1}},
    {"mul", {4, 1}},
    {"madd", {4, 1}},
    {"msub", {4, 1}},
    {"pmax", {1, 1}},
    {"pmin", {1, 1}},
    {"padd", {1, 1}},
    {"psub", {1, 1}},
    {"add", {3, 1}},
    {"maxs", {2, 1}},
    {"mins", {2, 1}},
    {"sub", {3, 1}},
    {"cvt", {5, 1}},
    {"comis", {4, 1}},
    {"str", {8, 1}},
    {"movmsk", {3, 1}},
    {"kmov", {3, 1}},
    {"movq", {3, 1}},
    {"movdq", {1, 1}},
    {"movd", {3, 1}},
    {"extr", {4, 1}},
    {"insr", {3, 1}},
    {"perm", {3, 1}},
    {"round", {6, 1}},
    {"aes", {4, 1}},
    {"sha", {4, 1}},
    {"crc", {3, 1}},
    {"cnt", {2, 1}},
    {"bsf", {3, 1}},
    {"bsr", {3, 1}},
    {"shld", {3, 1}},
    {"shrd", {3, 1}},
};

struct sprof_instruction_cost sprof_instruction_cost_x86(const char *mnemonic) {
  for (size_t i = 0; i < sizeof x86_costs / sizeof *x86_costs; i++)
    if (strstr(mnemonic, x86_costs[i].fragment))
      return x86_costs[i].cost;
  return (struct sprof_instruction_cost){1, 1};
}
