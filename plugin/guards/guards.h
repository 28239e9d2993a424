// Keeps a profile from changing what a program does, or whether it builds.
#ifndef SPROF_PLUGIN_GUARDS_GUARDS_H
#define SPROF_PLUGIN_GUARDS_GUARDS_H

#include "arguments.h"

// warnings.cc

void keep_only_plain_warnings();

// Turns this compile into one that only writes its warnings' keys to standard output.
void list_warnings();

// speculation.cc

// It raises "invalid" for a value that is out of range, though GCC holds that it cannot trap.
bool converts_from_float(const gimple *statement);
unsigned pin_conversions(function *fn);
unsigned pin_in_loops(function *fn);
unsigned remove_pins(function *fn);

// frames.cc

struct register_counts {
  int all, saved; // the latter survive calls
};
register_counts count_general_registers();

unsigned note_spilling_functions(function *);

// Whether it, or a function inlined into it, has more live values than registers.
bool spills(cgraph_node *node);

// The functions that lie on a cycle of the call graph.
void find_call_cycles(bool through_unknown_code, hash_set<cgraph_node *> *found);

// sections.cc

bool has_named_section(const symtab_node *node);
bool leaves_its_section(const cgraph_node *callee, const cgraph_node *caller);

// All that is called, at any depth, from a named section or with an address in one.
void find_helpers_of_sections(hash_set<cgraph_node *> *found);
unsigned keep_addresses_out_of_clones(function *);

// assumptions.cc

int size_inlined_without_profile(tree decl);
bool must_not_be_copied(tree decl);
bool looks_at_its_frame(cgraph_node *node);
unsigned keep_plain_inlining(function *);

#endif
