// A dynamic_cast to the object's very type needs no search of its bases. The test for that costs so
// little beside the search, that no notes are needed.
#include "shortcuts.h"

// By the Itanium ABI, its arguments are an object, its static type, the wanted type, and the offset
// of the former in the latter, which is negative unless it is a unique, public and plain base.
static bool is_plain_downcast(gcall *call) {
  const char *rest = callee_after(call, "__dynamic_cast");
  return rest && !*rest && gimple_call_num_args(call) == 4 &&
         TREE_CODE(gimple_call_arg(call, 3)) == INTEGER_CST &&
         tree_int_cst_sgn(gimple_call_arg(call, 3)) >= 0;
}

// Before its functions, a virtual table has the way to the whole object, and then that one's type.
static tree table_entry(shortcut_builder &code, tree object, int index) {
  tree table = code.load(const_ptr_type_node, object, size_zero_node);
  return code.load(sizetype, table, size_int(index * (int)POINTER_SIZE_UNITS));
}

static bool test_for_type(gcall *call) {
  enum { WAY_TO_WHOLE = -2, TYPE = -1 };
  const double missed = 0.5; // a guess
  shortcut_builder code(call);
  tree object = code.argument(0), type = code.argument(2);
  tree way = code.add(NEGATE_EXPR, sizetype, code.convert(sizetype, code.argument(3)));
  code.give_up_if(NE_EXPR, table_entry(code, object, TYPE), type, missed);
  code.give_up_if(NE_EXPR, table_entry(code, object, WAY_TO_WHOLE), way, 0);
  tree whole = code.compute(POINTER_PLUS_EXPR, object, way);
  // The two disagree while another base is under construction.
  if (!integer_zerop(way))
    code.give_up_if(NE_EXPR, table_entry(code, whole, TYPE), type, 0);
  code.return_now(whole);
  code.fall_back();
  remark(MSG_OPTIMIZED_LOCATIONS, call,
         "short cut for dynamic_cast with an object of just that type");
  return true;
}

unsigned bypass_casts(function *fn) {
  const unsigned instructions = 6;
  auto_vec<gcall *> calls = calls_where(fn, [](gcall *call) {
    return TARGET_IS_X86_64 && is_plain_downcast(call) && may_be_bypassed(call) &&
           sprof_saving_a_call_pays(instructions, price_at(call));
  });
  return bypass_each(calls, test_for_type);
}
