// Does mathematical functions with integers. Arguments are tested by their bits and converted only
// if that is exact, so no exception is raised and the rounding mode plays no part.
#include "shortcuts.h"

bool has_binary_format(tree type) {
  const real_format *format = REAL_MODE_FORMAT(TYPE_MODE(type));
  return BITS_PER_WORD == 64 && (format == &ieee_double_format || format == &ieee_single_format);
}

namespace {

// An argument, as the bits of IEEE 754 in an unsigned integer of 64 bits.
struct number {
  number(shortcut_builder &code, unsigned index);
  tree exponent(bool any_sign); // without the bias; out of all range for a sign that is not wanted
  void require_whole(bool any_sign, double share_missed);
  tree to_integer();
  int exponent_field() const {
    return (1 << (width - 1 - fraction)) - 1;
  }

  shortcut_builder &code;
  tree value, type, bits;
  int width, fraction; // in bits
};

} // namespace

number::number(shortcut_builder &code, unsigned index)
    : code(code), value(code.argument(index)), type(TREE_TYPE(value)), width(TYPE_PRECISION(type)),
      fraction(REAL_MODE_FORMAT(TYPE_MODE(type))->p - 1) {
  bits = code.add(VIEW_CONVERT_EXPR, build_nonstandard_integer_type(width, true), value);
  bits = code.convert(uint64_type_node, bits);
}

tree number::exponent(bool any_sign) {
  int field = exponent_field();
  tree biased = code.compute(RSHIFT_EXPR, bits, fraction);
  return code.compute(MINUS_EXPR, any_sign ? code.compute(BIT_AND_EXPR, biased, field) : biased,
                      field / 2);
}

static tree count_zeros(shortcut_builder &code, built_in_function which, tree bits) {
  bits = code.convert(long_long_unsigned_type_node, bits);
  return code.convert(uint64_type_node, code.call_builtin(which, {bits}));
}

// From 1 to below 2^63.
void number::require_whole(bool any_sign, double share_missed) {
  tree power = exponent(any_sign);
  code.give_up_if(GE_EXPR, power, size_int(63), share_missed / 2);
  tree significand = code.compute(BIT_IOR_EXPR, bits, HOST_WIDE_INT_1 << fraction);
  tree zeros = count_zeros(code, BUILT_IN_CTZLL, significand);
  code.give_up_if(LT_EXPR, code.compute(PLUS_EXPR, power, zeros), size_int(fraction),
                  share_missed / 2);
}

// By way of signed integers, which processors convert in one instruction.
tree number::to_integer() {
  return code.convert(uint64_type_node,
                      code.add(FIX_TRUNC_EXPR, long_long_integer_type_node, value));
}

static tree to_number(shortcut_builder &code, tree type, tree integer) {
  return code.add(FLOAT_EXPR, type, code.convert(long_long_integer_type_node, integer));
}

static void return_whole(shortcut_builder &code, tree whole) {
  code.return_now(
      FLOAT_TYPE_P(code.result_type) ? whole : code.add(FIX_TRUNC_EXPR, code.result_type, whole));
}

static tree from_bits(shortcut_builder &code, const number &like, tree bits) {
  return code.add(VIEW_CONVERT_EXPR, like.type,
                  code.convert(build_nonstandard_integer_type(like.width, true), bits));
}

// Adds a half to the magnitude and clears the fraction. A carry goes into the exponent.
static void round_half_up(shortcut_builder &code, double share_missed) {
  number x(code, 0);
  tree power = x.exponent(true);
  code.give_up_if(GE_EXPR, power, size_int(x.fraction), share_missed);
  tree half = build_int_cst(uint64_type_node, HOST_WIDE_INT_1 << (x.fraction - 1));
  half = code.compute(RSHIFT_EXPR, half, power);
  tree units = code.add(NEGATE_EXPR, uint64_type_node, code.compute(PLUS_EXPR, half, half));
  tree sum = code.compute(PLUS_EXPR, x.bits, half);
  return_whole(code, from_bits(code, x, code.compute(BIT_AND_EXPR, sum, units)));
}

// A remainder is always exact, and has the sign of the dividend even if it is 0.
static void divide(shortcut_builder &code, bool any_sign, double share_missed) {
  number x(code, 0), y(code, 1);
  x.require_whole(any_sign, share_missed);
  y.require_whole(false, 0);
  if (any_sign)
    x.value = code.add(ABS_EXPR, x.type, x.value);
  tree rest = to_number(code, x.type, code.compute(TRUNC_MOD_EXPR, x.to_integer(), y.to_integer()));
  if (any_sign) {
    tree bits = code.add(VIEW_CONVERT_EXPR, build_nonstandard_integer_type(x.width, true), rest);
    tree sign = code.compute(BIT_AND_EXPR, x.bits, HOST_WIDE_INT_1U << (x.width - 1));
    rest =
        from_bits(code, x, code.compute(BIT_IOR_EXPR, sign, code.convert(TREE_TYPE(sign), bits)));
  }
  code.return_now(rest);
}

// The divisor must be normal, since a processor may be set to take others for 0.
static void keep_dividend(shortcut_builder &code, double share_missed) {
  number x(code, 0), y(code, 1);
  int bias = y.exponent_field() / 2;
  code.give_up_if(GE_EXPR, code.compute(PLUS_EXPR, y.exponent(false), bias - 1), size_int(2 * bias),
                  0);
  tree magnitude = code.compute(BIT_AND_EXPR, x.bits, (HOST_WIDE_INT_1U << (x.width - 1)) - 1);
  code.give_up_if(GE_EXPR, magnitude, y.bits, share_missed);
  code.return_now(x.value);
}

// The library's pow finds an exact power only when it rounds to nearest, and calls it inexact even
// then. This test of the rounding mode raises that exception too. It uses both arguments, so that
// GCC cannot fold it unless it could fold the call.
static void require_rounding_to_nearest(shortcut_builder &code, const number &x, const number &y) {
  REAL_VALUE_TYPE tiny;
  real_ldexp(&tiny, &dconst1, -100);
  tree sum = code.compute(PLUS_EXPR, x.value, y.value);
  tree above = code.compute(PLUS_EXPR, sum, build_real(x.type, tiny));
  tree below = code.compute(MINUS_EXPR, sum, build_real(x.type, tiny));
  code.give_up_if(NE_EXPR, above, below, 0);
}

static void raise(shortcut_builder &code, unsigned exponent_bits, double share_missed) {
  number x(code, 0), y(code, 1);
  x.require_whole(false, share_missed);
  y.require_whole(false, 0);
  tree base = x.to_integer(), exponent = y.to_integer();
  code.give_up_if(GE_EXPR, exponent, size_int(1U << exponent_bits), 0);
  code.give_up_if(EQ_EXPR, base, integer_one_node, 0);
  tree zeros = count_zeros(code, BUILT_IN_CLZLL, code.compute(MINUS_EXPR, base, 1));
  tree base_bits = code.compute(MINUS_EXPR, build_int_cst(uint64_type_node, 64), zeros);
  code.give_up_if(GT_EXPR, code.compute(MULT_EXPR, base_bits, exponent), size_int(x.fraction + 1),
                  0);
  require_rounding_to_nearest(code, x, y);
  tree power = build_one_cst(uint64_type_node);
  for (unsigned bit = 0; bit < exponent_bits; bit++) {
    base = bit ? code.compute(MULT_EXPR, base, base) : base;
    tree is_set = code.compute(BIT_AND_EXPR, code.compute(RSHIFT_EXPR, exponent, bit), 1);
    tree excess = code.compute(BIT_AND_EXPR, code.compute(MINUS_EXPR, base, 1),
                               code.add(NEGATE_EXPR, uint64_type_node, is_set));
    power = code.compute(MULT_EXPR, power, code.compute(PLUS_EXPR, excess, 1));
  }
  code.return_now(to_number(code, x.type, power));
}

void compute_with_integers(shortcut_builder &code, const sprof_shortcut &shortcut) {
  double share_missed = code.reach - shortcut.share;
  if (shortcut.method == SPROF_BY_BITS)
    return round_half_up(code, share_missed);
  if (shortcut.method == SPROF_BY_MAGNITUDE)
    return keep_dividend(code, share_missed);
  if (code.function->family == SPROF_DIVIDING)
    return divide(code, !(shortcut.bits & SPROF_X_IS_POSITIVE), share_missed);
  if (code.function->family == SPROF_RAISING)
    return raise(code, shortcut.high / SPROF_EXPONENT_BIT, share_missed);
  number x(code, 0);
  x.require_whole(true, share_missed);
  return_whole(code, x.value);
}
