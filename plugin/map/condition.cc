// A condition is hashed twice: by the names of its variables, and by their roles, such as "the
// second parameter". Renaming changes only the one, and a new variable only the other.
//
// Temporaries stand for what was last assigned to them, in the order of the blocks. That is no
// analysis of data flow, but it takes one pass, and gives equal source equal hashes.
#include "map.h"

namespace {

uint64_t combine(uint64_t a, uint64_t b) {
  return sprof_hash(&a, sizeof a, b);
}

uint64_t hash_text(const char *text) {
  return sprof_hash(text, strlen(text), 0);
}

uint64_t hash_name(tree decl) {
  return DECL_NAME(decl) ? hash_text(IDENTIFIER_POINTER(DECL_NAME(decl))) : 0;
}

struct term {
  uint64_t role = 0, name = 0;
  unsigned parameter = 0; // the number, from 1, of the first that it mentions
  bool is_truth = false;  // the result of a comparison
  bool has_call = false;
  bool negated = false; // of what the hashes stand for

  static term of(uint64_t hash) {
    return {hash, hash};
  }

  static term of(tree_code code) {
    return of(hash_text(get_tree_code_name(code)));
  }

  term then(const term &next) const {
    return {combine(role + negated, next.role + next.negated),
            combine(name + negated, next.name + next.negated),
            parameter ? parameter : next.parameter, false, has_call || next.has_call};
  }

  // As `then`, where the order does not matter.
  term with(const term &other) const {
    term a = then({}), b = other.then({});
    return {a.role + b.role, a.name + b.name, MAX(parameter, other.parameter), false,
            has_call || other.has_call};
  }

  term negation() const {
    term result = *this;
    result.negated = !negated;
    return result;
  }
};

// By DECL_UID, what each function returns that every unit has to define for itself, if that is a
// comparison. Such a function often leaves no code, and so no counts. Callees are described first.
hash_map<int_hash<int, -1, -2>, term> *predicates;

class condition_hasher {
  function *fn;
  hash_map<tree, term> variables;
  hash_map<tree, term> truths; // that named variables hold
  hash_map<int_hash<uint64_t, 0, 1>, unsigned>
      role_counts; // how many variables began with each value
  hash_map<basic_block, term> tests;
  hash_map<tree, tree> indexes; // by an offset in bytes, the factor that is not a constant
  expanded_location where{};

  static bool is_temporary(tree variable) {
    return TREE_CODE(variable) == SSA_NAME || DECL_ARTIFICIAL(variable) || !DECL_NAME(variable);
  }

  // A local variable's role is the value that it began with.
  term introduce(tree variable, const term &first) {
    uint64_t role = first.role | 2;
    term result{combine(role, role_counts.get_or_insert(role)++), hash_name(variable)};
    variables.put(variable, result);
    return result;
  }

  term variable_term(tree variable) {
    if (const term *truth = truths.get(variable))
      return *truth;
    if (const term *known = variables.get(variable))
      return *known;
    if (is_temporary(variable))
      return {};
    bool is_local = !is_global_var(variable) || DECL_CONTEXT(variable) == fn->decl;
    return is_local ? introduce(variable, {}) : term::of(hash_name(variable));
  }

  static term field_term(tree field) {
    tree bytes = DECL_FIELD_OFFSET(field), bits = DECL_FIELD_BIT_OFFSET(field);
    // The members of a union share their position.
    bool by_position = tree_fits_uhwi_p(bytes) && tree_fits_uhwi_p(bits) &&
                       TREE_CODE(DECL_CONTEXT(field)) == RECORD_TYPE;
    return {by_position ? BITS_PER_UNIT * tree_to_uhwi(bytes) + tree_to_uhwi(bits)
                        : hash_name(field),
            hash_name(field)};
  }

  // The program's own functions may be renamed. The matcher tells that from a call to another.
  static term function_term(tree callee) {
    const char *name = DECL_NAME(callee) ? IDENTIFIER_POINTER(DECL_NAME(callee)) : "";
    bool is_fixed =
        fndecl_built_in_p(callee) || DECL_IN_SYSTEM_HEADER(callee) || startswith(name, "operator");
    return {is_fixed ? hash_text(name) : 0, hash_text(name)};
  }

  term string_term(tree string) const {
    const char *text = TREE_STRING_POINTER(string);
    size_t size = TREE_STRING_LENGTH(string);
    bool is_file = where.file && size && !text[size - 1] &&
                   !strcmp(lbasename(text), lbasename(where.file)); // __FILE__
    return term::of(is_file ? 0 : sprof_hash(text, size, 0));
  }

  term operand_term(tree operand) {
    if (!operand)
      return {};
    switch (TREE_CODE(operand)) {
    case INTEGER_CST:
      return term::of(combine(TREE_INT_CST_LOW(operand), 0));
    case REAL_CST: {
      char digits[64];
      real_to_hexadecimal(digits, TREE_REAL_CST_PTR(operand), sizeof digits, 0, true);
      return term::of(hash_text(digits));
    }
    case STRING_CST:
      return string_term(operand);
    case FIELD_DECL:
      return field_term(operand);
    case FUNCTION_DECL:
      return function_term(operand);
    case SSA_NAME:
    case VAR_DECL:
    case PARM_DECL:
    case RESULT_DECL:
      return variable_term(operand);
    default:
      break;
    }
    term result = term::of(TREE_CODE(operand));
    for (int i = 0; EXPR_P(operand) && i < TREE_OPERAND_LENGTH(operand); i++)
      result = result.then(operand_term(TREE_OPERAND(operand, i)));
    return result;
  }

  // Every comparison becomes "less" or "equal", or the negation of one.
  term comparison_term(tree_code code, tree left, tree right) {
    term a = operand_term(left), b = operand_term(right);
    if (a.is_truth && integer_zerop(right) && (code == NE_EXPR || code == EQ_EXPR))
      return code == NE_EXPR ? a : a.negation();
    if (code == GT_EXPR || code == LE_EXPR)
      std::swap(a, b);
    bool is_order = code == LT_EXPR || code == GT_EXPR || code == LE_EXPR || code == GE_EXPR;
    term result = is_order                             ? term::of(LT_EXPR).then(a).then(b)
                  : code == EQ_EXPR || code == NE_EXPR ? term::of(EQ_EXPR).then(a.with(b))
                                                       : term::of(code).then(a).then(b);
    // Parameters that have changed places keep their names.
    if (is_order && a.parameter && b.parameter)
      result.name = combine(result.name, a.parameter < b.parameter);
    result.is_truth = true;
    result.negated = code == NE_EXPR || code == LE_EXPR || code == GE_EXPR;
    return result;
  }

  // In elements, since their size changes with every new field.
  term offset_term(tree pointer, tree offset) {
    if (tree *index = indexes.get(offset))
      return operand_term(*index);
    HOST_WIDE_INT size = int_size_in_bytes(TREE_TYPE(TREE_TYPE(pointer)));
    if (TREE_CODE(offset) != INTEGER_CST || size <= 0)
      return operand_term(offset);
    return term::of((uint64_t)((HOST_WIDE_INT)TREE_INT_CST_LOW(offset) / size));
  }

  term value_term(const gassign *statement) {
    tree_code code = gimple_assign_rhs_code(statement);
    tree first = gimple_assign_rhs1(statement), second = gimple_assign_rhs2(statement);
    if (TREE_CODE_CLASS(code) == tcc_comparison)
      return comparison_term(code, first, second);
    term a = operand_term(first);
    if (gimple_assign_single_p(statement) || CONVERT_EXPR_CODE_P(code))
      return a;
    if (a.is_truth && code == BIT_NOT_EXPR && TYPE_PRECISION(TREE_TYPE(first)) == 1)
      return a.negation();
    if (code == MULT_EXPR && TREE_CODE(second) == INTEGER_CST)
      indexes.put(gimple_assign_lhs(statement), first);
    term b = code == POINTER_PLUS_EXPR ? offset_term(first, second) : operand_term(second);
    term result = term::of(code)
                      .then(commutative_tree_code(code) ? a.with(b) : a.then(b))
                      .then(operand_term(gimple_assign_rhs3(statement)));
    result.is_truth = a.is_truth && b.is_truth;
    return result;
  }

  term call_term(const gcall *call) {
    if (gimple_call_builtin_p(call, BUILT_IN_EXPECT) ||
        gimple_call_builtin_p(call, BUILT_IN_EXPECT_WITH_PROBABILITY))
      return operand_term(gimple_call_arg(call, 0));
    tree callee = gimple_call_fndecl(call);
    term result = operand_term(callee ? callee : gimple_call_fn(call));
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
      tree argument = gimple_call_arg(call, i);
      term value = operand_term(argument);
      // __LINE__, or a constant that is equal to it by chance.
      if (tree_fits_shwi_p(argument) && tree_to_shwi(argument) == where.line)
        value.role = 0;
      result = result.then(value);
    }
    if (const term *returned = callee && predicates ? predicates->get(DECL_UID(callee)) : nullptr)
      result = result.then(*returned);
    result.has_call = true;
    return result;
  }

  void assign(tree target, const term &value) {
    if (!target || !(TREE_CODE(target) == SSA_NAME || VAR_P(target)))
      return;
    if (is_temporary(target)) {
      variables.put(target, value);
    } else if (!is_global_var(target)) {
      if (!variables.get(target))
        introduce(target, value);
      variables.get(target)->has_call = value.has_call;
      if (value.is_truth)
        truths.put(target, value);
      else
        truths.remove(target);
    }
  }

  // The value of `a && b` is a constant in each of two blocks, which the tests choose between.
  term choice_term(basic_block block, const term &constant) {
    term ways;
    for (edge way : block->preds)
      if (const term *test = tests.get(way->src))
        ways = ways.with(way->flags & EDGE_FALSE_VALUE ? test->negation() : *test);
    ways = ways.then(constant);
    ways.is_truth = true;
    return ways;
  }

  // Never 0, and with the lowest two bits free.
  static uint32_t stored(uint64_t hash) {
    return (uint32_t)hash << 3 | 4;
  }

  void add_cases(const gswitch *statement, const uint32_t *numbers, sprof_shape *shape) {
    for (unsigned i = 0; i < gimple_switch_num_labels(statement); i++) {
      tree label = gimple_switch_label(statement, i);
      basic_block arm = label_to_block(fn, CASE_LABEL(label));
      uint32_t &cases = shape->blocks.items[numbers[arm->index]].condition.cases;
      term range = operand_term(CASE_LOW(label)).then(operand_term(CASE_HIGH(label)));
      cases = i ? cases + stored(range.role) : cases | SPROF_CASES_DEFAULT;
    }
  }

  void add_result(const term &returned) const {
    tree decl = fn->decl;
    if (!returned.is_truth || n_basic_blocks_for_fn(fn) > SPROF_MOST_PREDICATE_BLOCKS ||
        DECL_IN_SYSTEM_HEADER(decl) || (TREE_PUBLIC(decl) && !DECL_DECLARED_INLINE_P(decl)))
      return;
    if (!predicates)
      predicates = new hash_map<int_hash<int, -1, -2>, term>;
    predicates->put(DECL_UID(decl), returned);
  }

public:
  explicit condition_hasher(function *fn) : fn(fn) {
    unsigned number = 0;
    for (tree parameter = DECL_ARGUMENTS(fn->decl); parameter; parameter = DECL_CHAIN(parameter)) {
      number++;
      variables.put(parameter, {combine(number, 1), hash_name(parameter), number});
    }
  }

  void add_block(basic_block block, const uint32_t *numbers, sprof_shape *shape) {
    term tested;
    for (auto at = gsi_start_nondebug_bb(block); !gsi_end_p(at); gsi_next_nondebug(&at)) {
      gimple *statement = gsi_stmt(at);
      where = expand_location(gimple_location(statement));
      if (const auto *assignment = dyn_cast<gassign *>(statement)) {
        if (gimple_clobber_p(statement))
          continue;
        tree target = gimple_assign_lhs(assignment), source = gimple_assign_rhs1(assignment);
        term value = value_term(assignment);
        if (TREE_CODE_CLASS(gimple_assign_rhs_code(assignment)) == tcc_comparison)
          tested = tested.with(value);
        else if (gimple_assign_single_p(assignment) && VAR_P(target) && is_temporary(target) &&
                 (integer_zerop(source) || integer_onep(source)))
          value = choice_term(block, value);
        assign(target, value);
      } else if (const auto *call = dyn_cast<gcall *>(statement)) {
        assign(gimple_call_lhs(call), call_term(call));
      } else if (const auto *test = dyn_cast<gcond *>(statement)) {
        tested =
            comparison_term(gimple_cond_code(test), gimple_cond_lhs(test), gimple_cond_rhs(test));
        tests.put(block, tested);
      } else if (const auto *choice = dyn_cast<gswitch *>(statement)) {
        tested = operand_term(gimple_switch_index(choice)).then({});
        add_cases(choice, numbers, shape);
      } else if (const auto *exit = dyn_cast<greturn *>(statement)) {
        add_result(operand_term(gimple_return_retval(exit)));
      }
    }
    sprof_condition &condition = shape->blocks.items[numbers[block->index]].condition;
    if (tested.role) {
      uint32_t bits = (tested.negated ? SPROF_CONDITION_NEGATED : 0) |
                      (tested.has_call ? SPROF_CONDITION_CALL : 0);
      condition.by_role = stored(tested.role) | bits;
      condition.by_name = stored(tested.name) | bits;
    }
  }
};

} // namespace

void describe_conditions(function *fn, const uint32_t *numbers, sprof_shape *shape) {
  condition_hasher hasher(fn);
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    hasher.add_block(block, numbers, shape);
}
