// The classes of statements that have keys of their own, in GIMPLE and in machine code.
#include "map.h"

#include <rtl-iter.h>

static SPROF_PARAMETER(label_loads, "map.label-loads", 0, 0, 1, "1 lets all loads carry notes");
static SPROF_PARAMETER(label_stores, "map.label-stores", 0, 0, 1, "1 lets stores carry notes");
static SPROF_PARAMETER(label_others, "map.label-others", 0, 0, 1,
                       "1 lets all other operations carry notes");

unsigned labelled_classes() {
  return (sprof_note_classes() & SPROF_ON_KEYED) | (label_loads == 1 ? SPROF_ON(LOAD) : 0) |
         (label_stores == 1 ? SPROF_ON(STORE) : 0) | (label_others == 1 ? SPROF_ON(OTHER) : 0);
}

// A conditional move takes the location of a test, or of an assignment in one of its arms.
unsigned classes_of(const gimple *statement) {
  if (!is_gimple_assign(statement) && gimple_code(statement) != GIMPLE_COND)
    return 0;
  unsigned access = (gimple_assign_load_p(statement) ? SPROF_ON(LOAD) : 0) |
                    (gimple_store_p(statement) ? SPROF_ON(STORE) : 0);
  return SPROF_ON(SELECT) | (access ? access : SPROF_ON(OTHER));
}

// Clones drop parameters, and edits reorder them, but their names stay.
uint32_t parameter_column(tree parameter) {
  enum { COLUMNS = 16383 }; // which take two bytes
  tree name = DECL_NAME(parameter);
  if (!name || DECL_ARTIFICIAL(parameter) || !INTEGRAL_TYPE_P(TREE_TYPE(parameter)))
    return 0;
  return 1 + sprof_hash(IDENTIFIER_POINTER(name), IDENTIFIER_LENGTH(name), 0) % COLUMNS;
}

// An instruction that loads an operand has the location of the operand's user. But it keeps the
// reference that it was expanded from, which can hold the load's own.
static void locate_reference(gimple *load) {
  protected_set_expr_location(gimple_assign_rhs1(load), gimple_location(load));
}

// GCC joins a quotient and a remainder in a call that has no location.
static void locate_division(gimple *part) {
  tree pair = TREE_OPERAND(gimple_assign_rhs1(part), 0);
  gimple *call = TREE_CODE(pair) == SSA_NAME ? SSA_NAME_DEF_STMT(pair) : nullptr;
  if (call && gimple_call_internal_p(call, IFN_DIVMOD) && !gimple_has_location(call))
    gimple_set_location(call, gimple_location(part));
}

unsigned locate_references(function *fn) {
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      gimple *statement = gsi_stmt(at);
      if (gimple_assign_load_p(statement))
        locate_reference(statement);
      else if (is_gimple_assign(statement) && gimple_assign_rhs_code(statement) == REALPART_EXPR)
        locate_division(statement);
    }
  }
  return 0;
}

// Spills and the constant pool are the compiler's own.
static tree source_reference(const_rtx operand) {
  tree reference = MEM_P(operand) ? MEM_EXPR(operand) : NULL_TREE;
  return reference == get_spill_slot_decl(false) ? NULL_TREE : reference;
}

// A load from a variable's fixed place never waits long, and most maps would grow by it.
static bool deserves_label(tree reference) {
  tree base = get_base_address(reference);
  if (label_loads == 1 || !base || !DECL_P(base))
    return true;
  poly_int64 offset;
  return !get_addr_base_and_unit_offset(reference, &offset);
}

static bool is_integer_division(const_rtx operation) {
  rtx_code code = GET_CODE(operation);
  return (code == DIV || code == UDIV || code == MOD || code == UMOD) &&
         SCALAR_INT_MODE_P(GET_MODE(operation));
}

void locate_statements(rtx_insn *insn, location_t ret[SPROF_STATEMENT_CLASSES]) {
  subrtx_iterator::array_type parts, operands;
  FOR_EACH_SUBRTX (part, parts, PATTERN(insn), NONCONST) {
    if (GET_CODE(*part) != SET)
      continue;
    const_rtx source = SET_SRC(*part);
    if (source_reference(SET_DEST(*part)))
      ret[SPROF_STATEMENT_STORE] = INSN_LOCATION(insn);
    else if (GET_CODE(source) == IF_THEN_ELSE || COMPARISON_P(source))
      ret[SPROF_STATEMENT_SELECT] = INSN_LOCATION(insn);
    if (label_others == 1 && GET_CODE(source) != IF_THEN_ELSE && !OBJECT_P(source))
      ret[SPROF_STATEMENT_OTHER] = INSN_LOCATION(insn);
    FOR_EACH_SUBRTX (operand, operands, source, NONCONST)
      if (is_integer_division(*operand))
        ret[SPROF_STATEMENT_OTHER] = INSN_LOCATION(insn);
    FOR_EACH_SUBRTX (operand, operands, source, NONCONST)
      if (tree reference = source_reference(*operand); reference && deserves_label(reference))
        ret[SPROF_STATEMENT_LOAD] = EXPR_LOC_OR_LOC(reference, INSN_LOCATION(insn));
  }
}
