// Compares C++ strings. Before C++20, std::string::compare lies in the shared library, where it
// calls strlen and memcmp. Lengths and first bytes cost so little beside that, that no notes are
// needed.
#include "shortcuts.h"

#include <builtins.h>

namespace {

struct member {
  const char *parameters; // as they are mangled
  bool takes_part;        // of the string, by a position and a count
  enum { STRING, TERMINATED, COUNTED } other;
};

struct span {
  tree data, size; // the size is NULL if a null byte ends the data
};

} // namespace

// The name stands for the layout too: a string begins with its data's address and its size.
static const char prefix[] = "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7compareE";
static const member members[] = {
    {"RKS4_", false, member::STRING},  {"PKc", false, member::TERMINATED},
    {"mmRKS4_", true, member::STRING}, {"mmPKc", true, member::TERMINATED},
    {"mmPKcm", true, member::COUNTED},
};

static const member *member_of(gcall *call) {
  const char *parameters = callee_after(call, prefix);
  for (const member &member : members)
    if (parameters && !strcmp(parameters, member.parameters) &&
        gimple_call_num_args(call) ==
            2U + 2 * member.takes_part + (member.other == member::COUNTED))
      return &member;
  return nullptr;
}

static span span_of_string(shortcut_builder &code, unsigned index) {
  return {code.load(const_ptr_type_node, code.argument(index), size_zero_node),
          code.load(size_type_node, code.argument(index), TYPE_SIZE_UNIT(ptr_type_node))};
}

static span left_operand(shortcut_builder &code, const member &member) {
  span whole = span_of_string(code, 0);
  if (!member.takes_part)
    return whole;
  tree position = code.convert(size_type_node, code.argument(1));
  code.give_up_if(GT_EXPR, position, whole.size, 0); // the library throws
  return {code.compute(POINTER_PLUS_EXPR, whole.data, code.convert(sizetype, position)),
          code.compute(MIN_EXPR, code.compute(MINUS_EXPR, whole.size, position),
                       code.convert(size_type_node, code.argument(2)))};
}

static span right_operand(shortcut_builder &code, const member &member) {
  unsigned index = member.takes_part ? 3 : 1;
  if (member.other == member::STRING)
    return span_of_string(code, index);
  tree data = code.argument(index);
  tree size = member.other == member::COUNTED ? code.argument(index + 1) : c_strlen(data, 1);
  if (member.other == member::TERMINATED && size && TREE_CODE(size) != INTEGER_CST)
    size = NULL_TREE;
  return {data, size ? code.convert(size_type_node, size) : NULL_TREE};
}

static bool compare(gcall *call) {
  const double decided = 0.7; // a guess at the share that each test settles
  const member &member = *member_of(call);
  bool needs_order = visibility_of(gimple_call_lhs(call)) == ONLY_SIGN;
  shortcut_builder code(call);
  span left = left_operand(code, member), right = right_operand(code, member);
  bool sizes_agree = !needs_order && right.size;
  if (sizes_agree) {
    code.return_if(NE_EXPR, left.size, right.size, decided * code.reach, integer_one_node);
    left.size = right.size;
  } else if (right.size) {
    code.give_up_if(EQ_EXPR, right.size, size_zero_node, 0);
  }
  if (TREE_CODE(left.size) != INTEGER_CST) {
    code.give_up_if(EQ_EXPR, left.size, size_zero_node, 0);
    compare_byte(code, left.data, right.data, 0, decided * code.reach);
  }
  if (sizes_agree)
    code.return_now(code.call_builtin(BUILT_IN_MEMCMP, {left.data, right.data, left.size}));
  else
    code.give_up();
  code.fall_back();
  remark(MSG_OPTIMIZED_LOCATIONS, call, "short cut for std::string::compare with %s",
         sizes_agree ? "a test for equality" : "an end by byte 1");
  return true;
}

// This is inlining, as far as the user can tell.
unsigned bypass_string_members(function *fn) {
  const unsigned instructions = 16;
  if (flag_no_inline || !builtin_decl_explicit_p(BUILT_IN_MEMCMP))
    return 0;
  auto_vec<gcall *> calls = calls_where(fn, [](gcall *call) {
    return member_of(call) && may_be_bypassed(call) && gimple_call_lhs(call) &&
           visibility_of(gimple_call_lhs(call)) != WHOLE_VALUE &&
           sprof_saving_a_call_pays(instructions, price_at(call));
  });
  return bypass_each(calls, compare);
}
