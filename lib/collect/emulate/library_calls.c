#include "library_calls.h"

#include <float.h>
#include <sys/param.h>

#include "profile/note.h"

static void observe(const struct library_calls *calls, struct sprof_burst *burst, uint32_t kind,
                    uint64_t value) {
  sprof_push(&burst->observations, (struct sprof_observation){calls->pending.address, value, kind,
                                                              calls->pending.weight});
}

// Numbers are taken apart as integers, since the processor is in the thread's floating-point mode.
struct number {
  uint64_t whole; // its magnitude, if it is a whole number; else 0
  bool is_positive, has_units, is_normal;
};

static struct number take_apart(uint64_t bits, int width, int digits) {
  int fraction = digits - 1, exponent_width = width - digits;
  int exponent = (int)(bits >> fraction & ((1U << exponent_width) - 1));
  int bias = (1 << (exponent_width - 1)) - 1;
  exponent -= bias;
  struct number number = {0, !(bits >> (width - 1) & 1),
                          exponent >= 0 && exponent<fraction, exponent> - bias && exponent <= bias};
  uint64_t significand = bits << (63 - fraction) | UINT64_C(1) << 63;
  if (exponent >= 0 && exponent < 63 && !(significand << (exponent + 1)))
    number.whole = significand >> (63 - exponent);
  return number;
}

static unsigned bit_length(uint64_t number) {
  return 64 - (unsigned)__builtin_clzll(number);
}

static unsigned classify_numbers(const uint64_t bits[2], int width, int digits) {
  struct number x = take_apart(bits[0], width, digits), y = take_apart(bits[1], width, digits);
  unsigned facts = x.has_units ? SPROF_X_HAS_UNITS : 0;
  if (y.is_positive && y.is_normal && bits[0] << (65 - width) < bits[1] << (65 - width))
    facts |= SPROF_X_IS_SMALLER;
  if (!x.whole)
    return facts;
  facts |= SPROF_X_IS_WHOLE | (x.is_positive ? SPROF_X_IS_POSITIVE : 0);
  if (!y.whole || !y.is_positive)
    return facts;
  if (x.is_positive && x.whole > 1 && y.whole <= (unsigned)digits / bit_length(x.whole - 1))
    facts |= bit_length(y.whole) * SPROF_EXPONENT_BIT;
  return facts | SPROF_Y_IS_WHOLE;
}

// Its end may lie beyond the burst's, so what needs no result is noted at once.
void sprof_library_call_enter(struct library_calls *calls, const struct library_call *call,
                              struct sprof_burst *burst) {
  calls->pending = *call;
  unsigned doubles = classify_numbers(call->numbers, 64, DBL_MANT_DIG);
  unsigned floats = classify_numbers(call->numbers, 32, FLT_MANT_DIG);
  if (doubles)
    observe(calls, burst, SPROF_NOTE_DOUBLES, doubles);
  if (floats)
    observe(calls, burst, SPROF_NOTE_FLOATS, floats);
  if (((uint32_t)call->arguments[0] | ('a' - 'A')) - 'a' <= 'z' - 'a')
    observe(calls, burst, SPROF_NOTE_LETTER, 0);
}

static unsigned string_length(const uint8_t *bytes) {
  unsigned length = 0;
  while (length < SPROF_FAR_POSITION && bytes[length])
    length++;
  return length;
}

static unsigned ending(const uint8_t *left, const uint8_t *right, bool are_equal) {
  if (left == right)
    return SPROF_SAME_ADDRESS;
  if (are_equal)
    return MIN(2 * string_length(left) + 2, SPROF_LATE_ENDING);
  unsigned same = 0;
  while (2 * same + 1 < SPROF_LATE_ENDING && left[same] == right[same])
    same++;
  return 2 * same + 1;
}

void sprof_library_call_leave(struct library_calls *calls, uint64_t result, struct pages *pages,
                              struct sprof_burst *burst) {
  const uint64_t *arguments = calls->pending.arguments;
  calls->pending.stack_pointer = 0;
  const uint8_t *first = sprof_pages_peek(pages, arguments[0], SPROF_FAR_POSITION);
  if (!first)
    return;
  const uint8_t *second = sprof_pages_peek(pages, arguments[1], SPROF_FAR_POSITION);
  // A result with more than 32 bits is a pointer, or else the result of a comparison, with its
  // sign.
  if (second && (result <= UINT32_MAX || (int64_t)result < 0))
    observe(calls, burst, SPROF_NOTE_ENDING, ending(first, second, !(uint32_t)result));
  if (result < SPROF_FAR_POSITION && result == string_length(first))
    observe(calls, burst, SPROF_NOTE_LENGTH, result);
  if (second)
    return;
  uint64_t in_memory = result ? result - arguments[0] : arguments[2];
  uint64_t in_string = result ? result - arguments[0] : string_length(first);
  if (in_memory < SPROF_FAR_POSITION)
    observe(calls, burst, SPROF_NOTE_POSITION, in_memory);
  if (in_string < SPROF_FAR_POSITION)
    observe(calls, burst, SPROF_NOTE_STRING_POSITION, in_string);
}
