// The values of the notes on calls of the C library, as profiles store them.
#ifndef SPROF_PROFILE_CALL_NOTES_H
#define SPROF_PROFILE_CALL_NOTES_H

// A call to copy, fill or compare more than this costs little beside the work.
#define SPROF_MAX_SIZE 128

// A search that passed this many bytes, or more.
#define SPROF_FAR_POSITION 8

// How a comparison ended. Between these two, 2 I + 1 says that byte I was the first to differ, and
// 2 I + 2 that the operands were equal and that byte I was their first null.
enum { SPROF_SAME_ADDRESS = 0, SPROF_LATE_ENDING = 9 };

// What holds of a mathematical function's arguments, X and Y. Whole numbers are those from 1 to
// below 2^63 in magnitude.
enum {
  SPROF_X_IS_WHOLE = 1,
  SPROF_X_IS_POSITIVE = 2,
  SPROF_Y_IS_WHOLE = 4,    // and positive
  SPROF_X_HAS_UNITS = 8,   // it is at least 1 in magnitude, and its format has bits for a fraction
  SPROF_X_IS_SMALLER = 16, // in magnitude than Y, which is positive and normal
  // Times the number of bits in Y, if X is from 2 up and X to the power of Y is surely exact.
  SPROF_EXPONENT_BIT = 32,
  SPROF_MAX_EXPONENT_BITS = 6,
  SPROF_MAX_NUMBERS = (SPROF_MAX_EXPONENT_BITS + 1) * SPROF_EXPONENT_BIT - 1,
};

#endif
