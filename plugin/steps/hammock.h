// Choices that can be made by a branch or by conditional moves, and what was measured of them.
#ifndef SPROF_PLUGIN_STEPS_HAMMOCK_H
#define SPROF_PLUGIN_STEPS_HAMMOCK_H

#include "steps.h"

extern "C" {
#include "flow/choice.h"
}

// NULL if the block does not end in a test that has a location.
gcond *test_of(basic_block block);

// Two ways from a test to one block, each through at most one other: its arm.
struct hammock {
  gcond *test;
  struct side {
    edge way, arrival;
    basic_block arm;
  } sides[2]; // by the test's outcome

  explicit hammock(gcond *test);

  bool joins() const {
    return sides[false].arrival->dest == sides[true].arrival->dest &&
           !((sides[false].arrival->flags | sides[true].arrival->flags) & EDGE_COMPLEX);
  }

  // Calls `visit` on each result at the join that depends on the way there, and its two values.
  template <class Visit> void each_choice(Visit visit) const {
    for (auto at = gsi_start_phis(sides[true].arrival->dest); !gsi_end_p(at); gsi_next(&at)) {
      tree if_false = PHI_ARG_DEF_FROM_EDGE(at.phi(), sides[false].arrival);
      tree if_true = PHI_ARG_DEF_FROM_EDGE(at.phi(), sides[true].arrival);
      if (!operand_equal_p(if_false, if_true))
        visit(at.phi(), if_false, if_true);
    }
  }

  // False if the recording tells nothing of it. It must join.
  bool measure(sprof_choice *ret) const;
};

#endif
