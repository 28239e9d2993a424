// GCC's headers in the order that they need, sprof's library, and what differs between GCC's
// releases.
#ifndef SPROF_PLUGIN_COMPAT_GCC_H
#define SPROF_PLUGIN_COMPAT_GCC_H

// clang-format off
#include <cmath>
#include <utility>
#include <gcc-plugin.h>
#include <bversion.h>
#include <backend.h>
#include <target.h>
#include <rtl.h>
#include <tree.h>
#include <gimple.h>
#include <cfghooks.h>
#include <tree-pass.h>
#include <memmodel.h>
#include <tm_p.h>
#include <ssa.h>
#include <emit-rtl.h>
#include <cgraph.h>
#include <coverage.h>
#include <diagnostic.h>
#include <alloc-pool.h>
#include <attribs.h>
#include <builtins.h>
#include <calls.h>
#include <cfganal.h>
#include <cfgloop.h>
#include <cfgrtl.h>
#include <context.h>
#include <fibonacci_heap.h>
#include <file-prefix-map.h>
#include <fold-const.h>
#include <gimple-iterator.h>
#include <gimple-fold.h>
#include <gimple-predict.h>
#include <gimple-walk.h>
#include <gimplify.h>
#include <gimplify-me.h>
#include <graphds.h>
#include <langhooks.h>
#include <opts.h>
#include <output.h>
#include <profile.h>
#include <insn-config.h>
#include <recog.h>
#include <regs.h>
#include <function-abi.h>
#include <sreal.h>
#include <symbol-summary.h>
#include <toplev.h>
#include <tree-cfg.h>
#include <tree-cfgcleanup.h>
#include <tree-inline.h>
#include <tree-into-ssa.h>
#include <tree-pretty-print.h>
#include <tree-dfa.h>
#include <tree-eh.h>
#include <tree-scalar-evolution.h>
#include <tree-ssa-loop.h>
#include <tree-ssa-loop-ivopts.h>
#include <tree-ssa-loop-niter.h>
#include <tree-ssa-propagate.h>
#include <tree-vrp.h>
#include <value-prof.h>
#if BUILDING_GCC_MAJOR >= 14
#include <ipa-cp.h>
#include <ipa-strub.h>
#endif
#include <ipa-prop.h>
#include <ipa-fnsummary.h>
#include <ipa-inline.h>
#include <ipa-utils.h>
// clang-format on

extern "C" {
#include "apply/annotator.h"
#include "apply/call_graph.h"
#include "apply/inputs.h"
#include "blockmap/blockmap.h"
#include "flow/missed.h"
#include "support/file.h"
#include "support/parameter.h"
#include "support/table.h"
}

// Its header needs another that GCC does not install.
bool can_conditionally_move_p(machine_mode mode);

#ifdef TARGET_X32
#define TARGET_IS_X86_64 TARGET_64BIT
#else
#define TARGET_IS_X86_64 false
#endif

// Whether the command line leaves room for code that a test of the processor guards.
inline bool may_test_for_avx2() {
#ifdef TARGET_X32
  return TARGET_LP64 && TARGET_SSE2 && !TARGET_AVX2 && ix86_asm_dialect == ASM_ATT &&
         !(global_options.x_ix86_isa_flags_explicit & OPTION_MASK_ISA_AVX2) &&
         (ix86_cmodel == CM_SMALL || ix86_cmodel == CM_SMALL_PIC);
#else
  return false;
#endif
}

inline bool is_for_kernel() {
#ifdef TARGET_X32
  return ix86_cmodel == CM_KERNEL;
#else
  return false;
#endif
}

// The place of a register among those that bursts observe at calls; or -1.
inline int argument_slot([[maybe_unused]] const_rtx place) {
#ifdef TARGET_X32
  const unsigned order[SPROF_ARGUMENT_REGISTERS] = {DI_REG, SI_REG, DX_REG, CX_REG, R8_REG, R9_REG};
  for (int slot = 0; TARGET_64BIT && place && REG_P(place) && slot < SPROF_ARGUMENT_REGISTERS;
       slot++)
    if (REGNO(place) == order[slot])
      return slot;
#endif
  return -1;
}

#ifdef OPTION_GLIBC
#define TARGET_IS_GLIBC_X86_64 (TARGET_IS_X86_64 && OPTION_GLIBC)
#else
#define TARGET_IS_GLIBC_X86_64 false
#endif

// A vector's push for C++, whose older standards lack designated initializers.
template <class Vector, class Item> inline void push(Vector *vector, const Item &item) {
  sprof_push(vector, item);
}

inline gimple *last_statement(basic_block block) {
  return gsi_stmt(gsi_last_nondebug_bb(block));
}

inline bool scrubbing_agrees([[maybe_unused]] cgraph_node *caller,
                             [[maybe_unused]] cgraph_node *callee) {
#if BUILDING_GCC_MAJOR >= 14
  return strub_inlinable_to_p(callee, caller);
#else
  return true;
#endif
}

inline void set_profile_summary(gcov_type max_count) {
  profile_info = XCNEW(gcov_summary);
  profile_info->runs = 1;
  profile_info->sum_max = max_count;
#if BUILDING_GCC_MAJOR >= 16
  profile_info->cutoff = 1;
#endif
}

#endif
