// The functions that have short cuts.
#include "shortcuts.h"

#define ROW(name, family, kind, traits)                                                            \
  { BUILT_IN_##name, SPROF_##family, SPROF_NOTE_##kind, traits }
#define BOTH_TYPES(name, family) ROW(name, family, DOUBLES, 0), ROW(name##F, family, FLOATS, 0)

// GCC has turned bcmp, bcopy, bzero and index into others of these.
static const library_function functions[] = {
    ROW(MEMCPY, COPYING, SIZE, BY_PIECES),
    ROW(MEMMOVE, COPYING, SIZE, BY_PIECES),
    ROW(MEMPCPY, COPYING, SIZE, BY_PIECES | RETURNS_END),
    ROW(MEMSET, FILLING, SIZE, BY_PIECES),
    ROW(MEMCPY_CHK, COPYING, SIZE, BY_PIECES | CHECKED),
    ROW(MEMMOVE_CHK, COPYING, SIZE, BY_PIECES | CHECKED),
    ROW(MEMPCPY_CHK, COPYING, SIZE, BY_PIECES | CHECKED | RETURNS_END),
    ROW(MEMSET_CHK, FILLING, SIZE, BY_PIECES | CHECKED),
    ROW(MEMCMP, COMPARING_MEMORY, ENDING, 0),
    ROW(MEMCMP_EQ, COMPARING_MEMORY, ENDING, BY_PIECES),
    ROW(STRCMP, COMPARING_STRINGS, ENDING, 0),
    ROW(STRCMP_EQ, COMPARING_STRINGS, ENDING, BY_PIECES),
    ROW(STRNCMP, COMPARING_STRINGS, ENDING, BOUNDED),
    ROW(STRNCMP_EQ, COMPARING_STRINGS, ENDING, BOUNDED | BY_PIECES),
    ROW(STRLEN, MEASURING_STRINGS, LENGTH, 0),
    ROW(STRNLEN, MEASURING_STRINGS, LENGTH, BOUNDED),
    ROW(MEMCHR, SEARCHING_MEMORY, POSITION, BOUNDED),
    ROW(STRCHR, SEARCHING_STRINGS, STRING_POSITION, 0),
    ROW(ISALPHA, CLASSIFYING, LETTER, TRUE_OF_LETTERS),
    ROW(ISALNUM, CLASSIFYING, LETTER, TRUE_OF_LETTERS),
    ROW(ISSPACE, CLASSIFYING, LETTER, 0),
    BOTH_TYPES(FLOOR, ROUNDING),
    BOTH_TYPES(CEIL, ROUNDING),
    BOTH_TYPES(TRUNC, ROUNDING),
    BOTH_TYPES(RINT, ROUNDING),
    BOTH_TYPES(NEARBYINT, ROUNDING),
    BOTH_TYPES(ROUND, ROUNDING_HALF_UP),
    BOTH_TYPES(LROUND, ROUNDING_HALF_UP),
    BOTH_TYPES(LLROUND, ROUNDING_HALF_UP),
    BOTH_TYPES(FMOD, DIVIDING),
    // Whether powf calls a result inexact depends on the base.
    ROW(POW, RAISING, DOUBLES, 0),
};

// A program's own function of that name may do more than the library's.
static bool is_defined_here(tree callee) {
  for (symtab_node *node = symtab_node::get_for_asmname(DECL_ASSEMBLER_NAME(callee)); node;
       node = node->next_sharing_asm_name)
    if ((node->definition && !DECL_EXTERNAL(node->decl)) || node->in_other_partition)
      return true;
  return false;
}

static const library_function *find(built_in_function code) {
  for (const library_function &function : functions)
    if (function.code == code)
      return &function;
  return nullptr;
}

const library_function *library_function_of(gimple *statement) {
  if (gimple_call_internal_p(statement, IFN_FMOD))
    return find(BUILT_IN_FMOD);
  if (!gimple_call_builtin_p(statement, BUILT_IN_NORMAL))
    return nullptr;
  tree callee = gimple_call_fndecl(statement);
  const library_function *function = find(DECL_FUNCTION_CODE(callee));
  return function && !is_defined_here(callee) ? function : nullptr;
}

const char *callee_after(gcall *call, const char *prefix) {
  tree callee = gimple_call_fndecl(call);
  if (!callee || !startswith(linkage_name(callee), prefix) || is_defined_here(callee))
    return nullptr;
  return linkage_name(callee) + strlen(prefix);
}

// These options make a plain call no built-in. But the headers of _FORTIFY_SOURCE and of the C++
// library call the built-ins by their own names.
bool must_be_called(gimple *call) {
  const char *name = linkage_name(gimple_call_fndecl(call));
  bool is_builtin = true;
  for (unsigned i = 0; i < save_decoded_options_count; i++) {
    const cl_decoded_option &option = save_decoded_options[i];
    if (option.opt_index == OPT_fbuiltin || option.opt_index == OPT_fhosted)
      is_builtin = option.value;
    else if (option.opt_index == OPT_ffreestanding)
      is_builtin = !option.value;
    if (option.opt_index != OPT_fbuiltin_ || option.value)
      continue;
    SPROF_AUTO char *checked = sprof_asprintf("__%s_chk", option.arg);
    if (!strcmp(name, option.arg) || !strcmp(name, checked))
      return true;
  }
  return !is_builtin;
}
