// Short cuts for calls of the C library. apply/shortcuts.h chooses them, and these files build
// them.
#ifndef SPROF_PLUGIN_STEPS_SHORTCUTS_SHORTCUTS_H
#define SPROF_PLUGIN_STEPS_SHORTCUTS_SHORTCUTS_H

#include "steps/steps.h"

extern "C" {
#include "apply/shortcuts.h"
}

// functions.cc

enum function_trait {
  BOUNDED = 1,          // its last argument limits a string's length
  CHECKED = 2,          // by _FORTIFY_SOURCE: its fourth argument is the size of the object
  RETURNS_END = 4,      // of what it has copied
  BY_PIECES = 8,        // GCC needs no call if the size is a small constant
  TRUE_OF_LETTERS = 16, // in every locale; else it is false of them
};

struct library_function {
  built_in_function code;
  sprof_family family;
  uint32_t kind; // of its notes, besides sizes
  unsigned traits;
};

// NULL unless the statement calls a function that has short cuts, and means the library's.
const library_function *library_function_of(gimple *statement);

// Whether the command line asks for real calls of its callee. A link does not know.
bool must_be_called(gimple *call);

// If the callee is a library's and its linkage name has that prefix, the rest of the name; or NULL.
const char *callee_after(gcall *call, const char *prefix);

// sites.cc

// Whether it is hot, and code before it could take its place.
bool may_be_bypassed(gcall *call);

// Whether the compile that loaded the profile has left the call open to short cuts.
bool is_permitted(gcall *call);

// The cycles that an instruction of a short cut must save in an average call.
double price_at(gcall *call);

// Runs `bypass` on each. It returns whether it has changed the function. Returns flags for GCC.
unsigned bypass_each(const vec<gcall *> &calls, bool bypass(gcall *));

// stdio.cc

bool calls_stdio(gcall *call);

// results.cc

// What a program can tell of the result of a comparison.
enum visibility_of_result { ONLY_EQUALITY, ONLY_SIGN, WHOLE_VALUE };
visibility_of_result visibility_of(tree result);

// builder.cc

// Puts code before a call that may take its place. Shares are those of all its executions.
struct shortcut_builder {
  explicit shortcut_builder(gcall *call);
  void begin_shortcut(); // where those before it have given up
  void fall_back();      // to the call, last of all

  tree argument(unsigned index) const;
  tree compute(tree_code code, tree left, tree right); // in the type of `left`
  tree compute(tree_code code, tree left, HOST_WIDE_INT right);
  tree convert(tree type, tree value);
  tree add(gimple *statement); // returns its result
  tree add(tree_code code, tree type, tree operand);
  tree call_builtin(built_in_function which, std::initializer_list<tree> arguments);
  tree load(tree type, tree pointer, tree offset);
  void store(tree value, tree pointer, tree offset);

  void give_up_if(tree_code code, tree left, tree right, double share);
  void return_if(tree_code code, tree left, tree right, double share, tree result);
  void give_up();
  void return_now(tree result);

  gcall *const call;
  const library_function *const function; // NULL for one of the C++ library
  tree result_type;
  double reach = 1; // the share that comes to the code that is being added

private:
  basic_block new_block();
  basic_block branch(tree_code code, tree left, tree right, double share);
  void flush();
  void join(basic_block from, tree result);
  tree reference(tree type, tree pointer, tree offset);

  basic_block current, library, end;
  profile_count count;
  gimple_seq pending = nullptr;
  tree merged; // the result, if it is used. GCC moves its phi in memory as edges are added.
  auto_vec<basic_block> given_up;
  double given_up_share = 0;
};

template <class Predicate> auto_vec<gcall *> calls_where(function *fn, Predicate holds) {
  auto_vec<gcall *> calls;
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      if (auto *call = dyn_cast<gcall *>(gsi_stmt(at)); call && holds(call))
        calls.safe_push(call);
  return calls;
}

// memory.cc, strings.cc and numbers.cc

void move_memory(shortcut_builder &code, const sprof_shortcut &shortcut);
void compare_words(shortcut_builder &code, const sprof_shortcut &shortcut);
void compare_addresses(shortcut_builder &code, const sprof_shortcut &shortcut);
// Returns the bytes' difference from the call, if there is one. Its own result is the left byte.
tree compare_byte(shortcut_builder &code, tree left, tree right, unsigned index, double share);
void compare_bytes(shortcut_builder &code, const sprof_shortcut &shortcut);
void search_bytes(shortcut_builder &code, const sprof_shortcut &shortcut);
void test_for_letter(shortcut_builder &code, const sprof_shortcut &shortcut);
bool has_binary_format(tree type);
void compute_with_integers(shortcut_builder &code, const sprof_shortcut &shortcut);

#endif
