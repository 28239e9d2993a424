// Chooses short cuts for a call of the C library, by what the call was seen to get. A short cut is
// inline code that gives the library's result in some cases, and passes on all others.
#ifndef SPROF_APPLY_SHORTCUTS_H
#define SPROF_APPLY_SHORTCUTS_H

#include "profile/note.h"

// Functions that have the same short cuts.
enum sprof_family {
  SPROF_COPYING,
  SPROF_FILLING,
  SPROF_COMPARING_MEMORY,
  SPROF_COMPARING_STRINGS,
  SPROF_MEASURING_STRINGS,
  SPROF_SEARCHING_MEMORY,
  SPROF_SEARCHING_STRINGS,
  SPROF_CLASSIFYING,      // characters
  SPROF_ROUNDING,         // as floor does, which a processor can do in one instruction
  SPROF_ROUNDING_HALF_UP, // as round does
  SPROF_DIVIDING,
  SPROF_RAISING,
};

enum sprof_method {
  SPROF_BY_USUAL_SIZE, // which is `low`
  SPROF_BY_PIECES,     // sizes from `low` to `high`, in pieces that may overlap
  SPROF_BY_WORDS,      // likewise finds whether memory is equal
  SPROF_BY_ADDRESS,    // an operand equals itself
  SPROF_BY_BYTES,      // a test for each value in turn
  SPROF_BY_LETTER,     // whose class is the same in every locale
  SPROF_BY_WHOLE,      // with integers, if the arguments are whole
  SPROF_BY_BITS,       // rounds a number by adding to its bits
  SPROF_BY_MAGNITUDE,  // a dividend below the divisor is the remainder
};

#define SPROF_MAX_SHORTCUTS 4
#define SPROF_MAX_BYTE_TESTS 9

struct sprof_shortcut {
  enum sprof_method method;
  // It serves the notes of this kind whose values lie in this range, and have these bits.
  uint32_t kind;
  unsigned low, high, bits;
  double share;                        // of all calls, that it is expected to serve
  double shares[SPROF_MAX_BYTE_TESTS]; // for SPROF_BY_BYTES, the same for each value
};

// To be tried in this order.
struct sprof_shortcuts {
  struct sprof_shortcut items[SPROF_MAX_SHORTCUTS];
  size_t count;
};

// A note's count here is its share of the calls, in parts of this.
#define SPROF_ALL_CALLS (1 << 20)

struct sprof_call_site {
  enum sprof_family family;
  const struct sprof_note *notes;
  size_t note_count;
  unsigned methods; // a bit for each that the call allows
  double price;     // the cycles that an instruction of code must save in an average call
};

struct sprof_shortcuts sprof_choose_shortcuts(const struct sprof_call_site *site);

// For a short cut that serves whatever the call gets.
bool sprof_saving_a_call_pays(unsigned instructions, double price);

#endif
