#include "quotients.h"

#include <internal-fn.h>

static bool wants_remainder(gimple *division) {
  return gimple_assign_rhs_code(division) == TRUNC_MOD_EXPR;
}

// In the type without a sign that fits `left`.
static tree compute(tree_code code, tree left, tree right) {
  tree type = unsigned_type_for(TREE_TYPE(left));
  return fold_build2(code, type, fold_convert(type, left), fold_convert(type, right));
}

static tree compare(tree_code code, tree left, tree right) {
  return fold_build2(code, boolean_type_node, left, fold_convert(TREE_TYPE(left), right));
}

static tree last_bit_of(tree value) {
  return build_int_cst(integer_type_node, TYPE_PRECISION(TREE_TYPE(value)) - 1);
}

// All ones if it is negative, and otherwise 0.
static tree sign_of(tree value) {
  tree type = TREE_TYPE(value);
  return TYPE_UNSIGNED(type) ? build_zero_cst(type)
                             : fold_build2(RSHIFT_EXPR, type, value, last_bit_of(value));
}

static tree negate_by(tree sign, tree value) {
  return compute(MINUS_EXPR, compute(BIT_XOR_EXPR, value, sign), sign);
}

quick_division divide_by_constant(gimple *division, uint64_t divisor) {
  tree dividend = gimple_assign_rhs1(division), type = TREE_TYPE(dividend);
  tree constant = build_int_cstu(type, divisor);
  return {fold_build2(gimple_assign_rhs_code(division), type, dividend, constant),
          compare(NE_EXPR, gimple_assign_rhs2(division), constant)};
}

bool can_divide_by_shifting(tree type) {
  return direct_internal_fn_supported_p(IFN_CTZ, unsigned_type_for(type), OPTIMIZE_FOR_SPEED);
}

quick_division divide_by_power_of_two(gimple *division) {
  tree dividend = gimple_assign_rhs1(division), divisor = gimple_assign_rhs2(division);
  tree type = TREE_TYPE(dividend), mask = compute(MINUS_EXPR, divisor, integer_one_node);
  tree is_wrong =
      fold_build2(BIT_IOR_EXPR, boolean_type_node,
                  compare(NE_EXPR, compute(BIT_AND_EXPR, divisor, mask), integer_zero_node),
                  compare(LE_EXPR, divisor, integer_zero_node));
  // Division rounds towards 0, and a shift downwards.
  tree bias = compute(BIT_AND_EXPR, sign_of(dividend), mask);
  tree sum = compute(PLUS_EXPR, dividend, bias);
  if (wants_remainder(division))
    return {fold_convert(type, compute(MINUS_EXPR, compute(BIT_AND_EXPR, sum, mask), bias)),
            is_wrong};
  tree never_zero = compute(BIT_IOR_EXPR, divisor,
                            compute(LSHIFT_EXPR, build_one_cst(type), last_bit_of(divisor)));
  tree bits =
      build_call_expr_internal_loc(UNKNOWN_LOCATION, IFN_CTZ, integer_type_node, 1, never_zero);
  return {fold_build2(RSHIFT_EXPR, type, fold_convert(type, sum), bits), is_wrong};
}

// Elsewhere it has not been timed.
bool can_divide_by_reciprocal() {
  return TARGET_IS_X86_64;
}

// M = (2^64 - 1) / d, so n M / 2^64 is less than n / d by at most n / 2^64.
tree reciprocal_of(tree divisor) {
  tree wide = fold_convert(uint64_type_node, divisor);
  return compute(TRUNC_DIV_EXPR, TYPE_MAX_VALUE(uint64_type_node),
                 compute(MAX_EXPR, wide, integer_one_node));
}

static tree high_product(tree left, tree right) {
  const int bits = 64;
  tree wide = fold_convert(build_nonstandard_integer_type(2 * bits, true), left);
  return fold_convert(uint64_type_node,
                      fold_build2(RSHIFT_EXPR, TREE_TYPE(wide), compute(MULT_EXPR, wide, right),
                                  build_int_cst(integer_type_node, bits)));
}

static tree unsigned_result(gimple *division, tree dividend, tree divisor, tree reciprocal) {
  // For 32 bits that error is below 1 / d, so n + 1 gives the quotient itself. For 64, n gives it
  // or one less.
  bool is_exact = TYPE_PRECISION(TREE_TYPE(dividend)) <= 32;
  tree wide = compute(PLUS_EXPR, fold_convert(uint64_type_node, dividend),
                      is_exact ? integer_one_node : integer_zero_node);
  tree quotient = fold_convert(TREE_TYPE(dividend), high_product(wide, reciprocal));
  tree remainder = compute(MINUS_EXPR, dividend, compute(MULT_EXPR, quotient, divisor));
  if (is_exact)
    return wants_remainder(division) ? remainder : quotient;
  return wants_remainder(division)
             ? compute(MIN_EXPR, remainder, compute(MINUS_EXPR, remainder, divisor))
             : compute(PLUS_EXPR, quotient, compare(GE_EXPR, remainder, divisor));
}

quick_division divide_by_reciprocal(gimple *division, tree reciprocal) {
  tree dividend = gimple_assign_rhs1(division), divisor = gimple_assign_rhs2(division);
  tree sign = sign_of(dividend), magnitude = negate_by(sign, dividend);
  tree result =
      unsigned_result(division, magnitude, fold_convert(TREE_TYPE(magnitude), divisor), reciprocal);
  return {fold_convert(TREE_TYPE(dividend), negate_by(sign, result)),
          compare(LE_EXPR, divisor, integer_zero_node)};
}
