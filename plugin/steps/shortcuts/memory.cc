// Copies, fills and compares a range of sizes without a branch, in pieces that may overlap.
#include "shortcuts.h"

namespace {

struct piece {
  tree type, offset;
};

} // namespace

static const unsigned vector_size = 16;

static tree word_type(unsigned size) {
  return build_nonstandard_integer_type(MIN(size, (unsigned)UNITS_PER_WORD) * BITS_PER_UNIT, true);
}

// The widest that a register holds, of at most `size` bytes.
static tree piece_type(unsigned size, bool with_vectors) {
  tree word = word_type(1U << floor_log2(size));
  if (!with_vectors || size < vector_size)
    return word;
  tree vector = build_vector_type(word, vector_size / UNITS_PER_WORD);
  return VECTOR_MODE_P(TYPE_MODE(vector)) ? vector : word;
}

static unsigned size_of(tree type) {
  return (unsigned)tree_to_uhwi(TYPE_SIZE_UNIT(type));
}

static void cut_constant(unsigned size, bool with_vectors, vec<piece> *ret) {
  for (unsigned done = 0; done < size;) {
    // The last piece goes back over the one before it, if the rest would need several.
    tree type = piece_type(MIN(size, 1U << ceil_log2(size - done)), with_vectors);
    unsigned offset = MIN(done, size - size_of(type));
    ret->safe_push({type, size_int(offset)});
    done = offset + size_of(type);
  }
}

// `low` is a power of two, and `high` is twice or four times that; or they are 1 and 3. Spans of
// `low` bytes lie at either end, and if need be next to those.
static void cut_range(shortcut_builder &code, tree size, unsigned low, unsigned high,
                      bool with_vectors, vec<piece> *ret) {
  tree type = piece_type(low, with_vectors), last = code.compute(MINUS_EXPR, size, low);
  auto add_span = [&](tree start) {
    for (unsigned done = 0; done < low; done += size_of(type))
      ret->safe_push({type, code.compute(PLUS_EXPR, start, done)});
  };
  add_span(size_zero_node);
  if (high > 2 * low) {
    tree second = code.compute(RSHIFT_EXPR, size, 1);
    second = code.compute(BIT_AND_EXPR, second, -(HOST_WIDE_INT)low);
    add_span(second);
    if (high == 4 * low)
      add_span(code.compute(MINUS_EXPR, last, second));
  }
  add_span(last);
}

// Goes on only with the sizes of the short cut, and lists pieces that cover any of them.
static void cut(shortcut_builder &code, const sprof_shortcut &shortcut, bool with_vectors,
                vec<piece> *ret) {
  tree size = code.convert(sizetype, code.argument(2));
  code.give_up_if(GT_EXPR, code.compute(MINUS_EXPR, size, shortcut.low),
                  size_int(shortcut.high - shortcut.low), code.reach - shortcut.share);
  if (code.function->traits & CHECKED)
    code.give_up_if(GT_EXPR, size, code.argument(3), 0);
  if (shortcut.low == shortcut.high)
    cut_constant(shortcut.low, with_vectors, ret);
  else
    cut_range(code, size, shortcut.low, shortcut.high, with_vectors, ret);
}

static tree repeat_byte(shortcut_builder &code, tree byte, tree type) {
  if (VECTOR_TYPE_P(type)) {
    tree vector = build_vector_from_val(type, repeat_byte(code, byte, TREE_TYPE(type)));
    return code.add(gimple_build_assign(make_ssa_name(type), vector));
  }
  return code.compute(MULT_EXPR, code.convert(type, byte), HOST_WIDE_INT_M1U / UCHAR_MAX);
}

// All is read before anything is written, so the operands may overlap.
void move_memory(shortcut_builder &code, const sprof_shortcut &shortcut) {
  auto_vec<piece> pieces;
  cut(code, shortcut, true, &pieces);
  auto_vec<tree> values;
  for (const piece &piece : pieces)
    values.safe_push(code.function->family == SPROF_COPYING
                         ? code.load(piece.type, code.argument(1), piece.offset)
                         : repeat_byte(code,
                                       code.convert(unsigned_char_type_node, code.argument(1)),
                                       piece.type));
  for (unsigned i = 0; i < pieces.length(); i++)
    code.store(values[i], code.argument(0), pieces[i].offset);
  tree size = code.function->traits & RETURNS_END ? code.argument(2) : size_zero_node;
  code.return_now(code.compute(POINTER_PLUS_EXPR, code.argument(0), code.convert(sizetype, size)));
}

void compare_words(shortcut_builder &code, const sprof_shortcut &shortcut) {
  auto_vec<piece> pieces;
  cut(code, shortcut, false, &pieces);
  tree zero = build_zero_cst(pieces[0].type), differences = zero;
  for (const piece &piece : pieces) {
    tree left = code.load(piece.type, code.argument(0), piece.offset);
    tree right = code.load(piece.type, code.argument(1), piece.offset);
    differences = code.compute(BIT_IOR_EXPR, differences, code.compute(BIT_XOR_EXPR, left, right));
  }
  code.return_now(
      code.add(gimple_build_assign(make_ssa_name(boolean_type_node), NE_EXPR, differences, zero)));
}
