// Finds how much of a comparison's result the program looks at.
#include "shortcuts.h"

static visibility_of_result visibility_in_test(tree_code code, tree left, tree right) {
  if (integer_zerop(right) && (code == EQ_EXPR || code == NE_EXPR))
    return ONLY_EQUALITY;
  if (TYPE_UNSIGNED(TREE_TYPE(left)))
    return WHOLE_VALUE;
  if (integer_zerop(right) || (integer_onep(right) && (code == LT_EXPR || code == GE_EXPR)) ||
      (integer_minus_onep(right) && (code == LE_EXPR || code == GT_EXPR)))
    return ONLY_SIGN;
  return WHOLE_VALUE;
}

// The name that takes on the value, with its top bit and its being 0 unchanged; or NULL.
static tree copy_made_by(gimple *user, tree value) {
  if (gimple_code(user) == GIMPLE_PHI)
    return gimple_phi_result(user);
  if (gimple_assign_ssa_name_copy_p(user))
    return gimple_assign_lhs(user);
  if (!is_gimple_assign(user) || !CONVERT_EXPR_CODE_P(gimple_assign_rhs_code(user)))
    return NULL_TREE;
  tree from = TREE_TYPE(value), to = TREE_TYPE(gimple_assign_lhs(user));
  if (INTEGRAL_TYPE_P(to) && (TYPE_PRECISION(to) == TYPE_PRECISION(from) ||
                              (TYPE_PRECISION(to) > TYPE_PRECISION(from) && !TYPE_UNSIGNED(from))))
    return gimple_assign_lhs(user);
  return NULL_TREE;
}

static visibility_of_result visibility_to(gimple *user, tree value) {
  if (gimple_code(user) == GIMPLE_COND)
    return visibility_in_test(gimple_cond_code(user), gimple_cond_lhs(user), gimple_cond_rhs(user));
  if (!is_gimple_assign(user))
    return WHOLE_VALUE;
  tree_code code = gimple_assign_rhs_code(user);
  if (TREE_CODE_CLASS(code) == tcc_comparison)
    return visibility_in_test(code, gimple_assign_rhs1(user), gimple_assign_rhs2(user));
  if (code == RSHIFT_EXPR && tree_fits_uhwi_p(gimple_assign_rhs2(user)) &&
      tree_to_uhwi(gimple_assign_rhs2(user)) + 1 == TYPE_PRECISION(TREE_TYPE(value)))
    return ONLY_SIGN;
  return WHOLE_VALUE;
}

visibility_of_result visibility_of(tree result) {
  const unsigned max_copies = 32;
  visibility_of_result most = ONLY_EQUALITY;
  auto_vec<tree> copies;
  copies.safe_push(result);
  for (unsigned i = 0; i < copies.length(); i++) {
    if (i == max_copies)
      return WHOLE_VALUE;
    imm_use_iterator uses;
    use_operand_p use;
    FOR_EACH_IMM_USE_FAST (use, uses, copies[i]) {
      gimple *user = USE_STMT(use);
      tree copy = copy_made_by(user, copies[i]);
      if (!copy && !is_gimple_debug(user))
        most = std::max(most, visibility_to(user, copies[i]));
      else if (copy && !copies.contains(copy))
        copies.safe_push(copy);
    }
  }
  return most;
}
