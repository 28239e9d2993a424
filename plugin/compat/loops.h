// GCC's headers for changing loops, and what differs in them between its releases.
#ifndef SPROF_PLUGIN_COMPAT_LOOPS_H
#define SPROF_PLUGIN_COMPAT_LOOPS_H

#include "gcc.h"

// clang-format off
#include <cfgloopmanip.h>
#include <gimplify.h>
#include <gimplify-me.h>
#include <tree-eh.h>
#include <tree-scalar-evolution.h>
#include <tree-ssa.h>
#include <tree-ssa-loop.h>
#include <tree-ssa-loop-ivopts.h>
#include <tree-ssa-loop-manip.h>
// clang-format on

// Returns the counter's value after its step, which goes before `place`.
inline tree add_counter(class loop *loop, tree first, tree step, gimple *place) {
  gimple_stmt_iterator at = gsi_for_stmt(place);
  tree stepped;
#if BUILDING_GCC_MAJOR >= 14
  create_iv(first, PLUS_EXPR, step, NULL_TREE, loop, &at, false, nullptr, &stepped);
#else
  create_iv(first, step, NULL_TREE, loop, &at, false, nullptr, &stepped);
#endif
  return stepped;
}

#endif
