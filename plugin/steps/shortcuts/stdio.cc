// Reads and writes a stream's buffer in place, as glibc's own getc_unlocked and putc_unlocked do.
// That serves nearly every call on a buffered stream, so no notes are needed.
#include "shortcuts.h"

namespace {

struct stdio_function {
  const char *name;
  unsigned arguments; // the stream is the last
  void (*bypass)(shortcut_builder &code, tree stream);
};

} // namespace

// Offsets in FILE. Programs that use those macros have made them part of the ABI.
enum { READ_POINTER = 8, READ_END = 16, WRITE_POINTER = 40, WRITE_END = 48, ORIENTATION = 192 };

static const double buffer_ends = 0.02; // a guess at the share of calls

static tree pointer_at(shortcut_builder &code, tree stream, int offset) {
  return code.load(ptr_type_node, stream, size_int(offset));
}

static void advance(shortcut_builder &code, tree stream, int offset, tree from, tree size) {
  code.store(code.compute(POINTER_PLUS_EXPR, from, code.convert(sizetype, size)), stream,
             size_int(offset));
}

static void get_byte(shortcut_builder &code, tree stream) {
  tree next = pointer_at(code, stream, READ_POINTER);
  code.give_up_if(GE_EXPR, next, pointer_at(code, stream, READ_END), buffer_ends);
  advance(code, stream, READ_POINTER, next, size_one_node);
  code.return_now(code.load(unsigned_char_type_node, next, size_zero_node));
}

// A stream that is buffered by lines, or not at all, never shows room.
static void put_byte(shortcut_builder &code, tree stream) {
  tree next = pointer_at(code, stream, WRITE_POINTER);
  code.give_up_if(GE_EXPR, next, pointer_at(code, stream, WRITE_END), buffer_ends);
  tree byte = code.convert(unsigned_char_type_node, code.argument(0));
  advance(code, stream, WRITE_POINTER, next, size_one_node);
  code.store(byte, next, size_zero_node);
  code.return_now(byte);
}

static void put_bytes(shortcut_builder &code, tree stream, tree size) {
  tree orientation = code.load(integer_type_node, stream, size_int(ORIENTATION));
  code.give_up_if(GE_EXPR, orientation, integer_zero_node, 0); // not yet one of bytes
  tree next = pointer_at(code, stream, WRITE_POINTER), end = pointer_at(code, stream, WRITE_END);
  code.give_up_if(GE_EXPR, next, end, 0);
  tree room = code.compute(MINUS_EXPR, code.convert(size_type_node, end),
                           code.convert(size_type_node, next));
  // This also leaves a size of 0 to the library, which has a result of its own for it.
  code.give_up_if(GE_EXPR, code.compute(MINUS_EXPR, size, 1), room, buffer_ends);
  advance(code, stream, WRITE_POINTER, next, size);
  code.call_builtin(BUILT_IN_MEMCPY, {next, code.argument(0), size});
}

// The library lets the product wrap too.
static void put_items(shortcut_builder &code, tree stream) {
  tree items = code.convert(size_type_node, code.argument(2));
  put_bytes(code, stream,
            code.compute(MULT_EXPR, items, code.convert(size_type_node, code.argument(1))));
  code.return_now(items);
}

static void put_string(shortcut_builder &code, tree stream) {
  put_bytes(code, stream, code.call_builtin(BUILT_IN_STRLEN, {code.argument(0)}));
  code.return_now(integer_one_node);
}

static const stdio_function functions[] = {
    {"getc", 1, get_byte},  {"fgetc", 1, get_byte},   {"putc", 2, put_byte},
    {"fputc", 2, put_byte}, {"fwrite", 4, put_items}, {"fputs", 2, put_string},
};

static bool takes_lock(gcall *call) {
  return !strstr(linkage_name(gimple_call_fndecl(call)), "_unlocked");
}

static const stdio_function *stdio_function_of(gcall *call) {
  for (const stdio_function &function : functions)
    if (const char *rest = callee_after(call, function.name);
        rest && (!*rest || !strcmp(rest, "_unlocked")) &&
        gimple_call_num_args(call) == function.arguments &&
        POINTER_TYPE_P(TREE_TYPE(gimple_call_arg(call, function.arguments - 1))) &&
        INTEGRAL_TYPE_P(gimple_call_return_type(call)))
      return &function;
  return nullptr;
}

bool calls_stdio(gcall *call) {
  return TARGET_IS_GLIBC_X86_64 && POINTER_SIZE == 64 && stdio_function_of(call) &&
         (gimple_call_builtin_p(call, BUILT_IN_NORMAL) ||
          DECL_IN_SYSTEM_HEADER(gimple_call_fndecl(call)));
}

// glibc has it from 2.32 on. The reference is weak, so that any other library gets every call.
static tree single_threaded_flag() {
  tree name = get_identifier("__libc_single_threaded");
  if (varpool_node *known = varpool_node::get_for_asmname(name))
    return known->decl;
  tree flag = build_decl(BUILTINS_LOCATION, VAR_DECL, name, char_type_node);
  SET_DECL_ASSEMBLER_NAME(flag, name);
  TREE_PUBLIC(flag) = DECL_EXTERNAL(flag) = DECL_ARTIFICIAL(flag) = DECL_IGNORED_P(flag) = true;
  DECL_WEAK(flag) = TREE_USED(flag) = true;
  varpool_node::get_create(flag);
  return flag;
}

static bool use_buffer(gcall *call) {
  const stdio_function &function = *stdio_function_of(call);
  shortcut_builder code(call);
  tree flag = single_threaded_flag();
  mark_addressable(flag);
  flag = code.add(gimple_build_assign(make_ssa_name(ptr_type_node), build_fold_addr_expr(flag)));
  code.give_up_if(EQ_EXPR, flag, null_pointer_node, 0);
  if (takes_lock(call))
    code.give_up_if(EQ_EXPR, code.load(char_type_node, flag, size_zero_node), integer_zero_node,
                    buffer_ends);
  function.bypass(code, code.argument(function.arguments - 1));
  code.fall_back();
  remark(MSG_OPTIMIZED_LOCATIONS, call, "short cut for %s with a buffer that can serve it",
         function.name);
  return true;
}

unsigned bypass_stdio(function *fn) {
  const unsigned instructions = 12;
  if (!builtin_decl_explicit_p(BUILT_IN_MEMCPY) || !builtin_decl_explicit_p(BUILT_IN_STRLEN))
    return 0;
  auto_vec<gcall *> calls = calls_where(fn, [](gcall *call) {
    return is_permitted(call) && stdio_function_of(call) && may_be_bypassed(call) &&
           sprof_saving_a_call_pays(instructions, price_at(call));
  });
  return bypass_each(calls, use_buffer);
}
