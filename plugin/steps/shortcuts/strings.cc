// Compares and searches the first few bytes. Each is read only once those before it have shown that
// the call would read it too.
#include "shortcuts.h"

static tree byte_at(shortcut_builder &code, tree pointer, unsigned index) {
  return code.load(unsigned_char_type_node, pointer, size_int(index));
}

static tree bound_of(const shortcut_builder &code) {
  return code.argument(gimple_call_num_args(code.call) - 1);
}

void compare_addresses(shortcut_builder &code, const sprof_shortcut &shortcut) {
  code.return_if(EQ_EXPR, code.argument(0), code.argument(1), shortcut.share, integer_zero_node);
  code.give_up();
}

tree compare_byte(shortcut_builder &code, tree left, tree right, unsigned index, double share) {
  tree byte = byte_at(code, left, index), other = byte_at(code, right, index);
  tree difference = code.compute(MINUS_EXPR, code.convert(integer_type_node, byte),
                                 code.convert(integer_type_node, other));
  code.return_if(NE_EXPR, difference, integer_zero_node, share, difference);
  return byte;
}

void compare_bytes(shortcut_builder &code, const sprof_shortcut &shortcut) {
  bool is_string = code.function->family == SPROF_COMPARING_STRINGS;
  for (unsigned i = 0; 2 * i + 1 <= shortcut.high; i++) {
    if (!is_string || code.function->traits & BOUNDED)
      code.return_if(EQ_EXPR, bound_of(code), size_int(i), 0, integer_zero_node);
    tree left =
        compare_byte(code, code.argument(0), code.argument(1), i, shortcut.shares[2 * i + 1]);
    if (is_string && 2 * i + 2 <= shortcut.high)
      code.return_if(EQ_EXPR, left, integer_zero_node, shortcut.shares[2 * i + 2],
                     integer_zero_node);
  }
  code.give_up();
}

void search_bytes(shortcut_builder &code, const sprof_shortcut &shortcut) {
  bool measures = code.function->family == SPROF_MEASURING_STRINGS;
  bool is_bounded = code.function->traits & BOUNDED;
  tree sought = measures ? integer_zero_node : code.argument(1);
  for (unsigned i = 0; i <= shortcut.high; i++) {
    // The notes do not tell how a search ended.
    double share = shortcut.shares[i] / (measures && !is_bounded ? 1 : 2);
    tree index = size_int(i);
    if (is_bounded)
      code.return_if(EQ_EXPR, bound_of(code), index, share, measures ? index : null_pointer_node);
    tree byte = byte_at(code, code.argument(0), i);
    code.return_if(EQ_EXPR, byte, sought, share,
                   measures ? index : code.compute(POINTER_PLUS_EXPR, code.argument(0), index));
    if (!measures && !is_bounded)
      code.return_if(EQ_EXPR, byte, integer_zero_node, share, null_pointer_node);
  }
  code.give_up();
}

void test_for_letter(shortcut_builder &code, const sprof_shortcut &shortcut) {
  tree lower =
      code.compute(BIT_IOR_EXPR, code.convert(unsigned_type_node, code.argument(0)), 'a' - 'A');
  code.return_if(LE_EXPR, code.compute(MINUS_EXPR, lower, 'a'), size_int('z' - 'a'), shortcut.share,
                 code.function->traits & TRUE_OF_LETTERS ? integer_one_node : integer_zero_node);
  code.give_up();
}
