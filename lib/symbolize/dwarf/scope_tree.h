// A function's tree of inline instances, and which of them each row of the line table is in.
#ifndef SPROF_SYMBOLIZE_DWARF_SCOPE_TREE_H
#define SPROF_SYMBOLIZE_DWARF_SCOPE_TREE_H

#include "source.h"

// The function itself, which is scope 0, or one inline instance. Descendants follow their parent.
struct dwarf_scope {
  const struct dwarf_source *source;
  uint32_t parent, end; // `end` is past its last descendant
  struct sprof_key site;
  uint64_t entry; // 0 if unknown
  uint32_t entry_view;
};

// A row, in the terms of its scope.
struct dwarf_mark {
  uint64_t address;
  uint32_t scope;
  int32_t line;
  uint32_t column, discriminator; // the latter still packed
  bool is_marker;                 // a statement begins here
  bool may_precede_label;         // it ends the block before its address, if one falls through
  bool is_void;                   // it stands for no place in the source
};

struct scope_tree {
  struct sprof_producer producer;
  struct sprof_spans spans; // in order
  SPROF_VECTOR(struct dwarf_scope) scopes;
  SPROF_VECTOR(struct dwarf_mark) marks; // in order
};

void sprof_scope_tree_init(struct scope_tree *tree, struct sprof_dwarf *dwarf,
                           struct dwarf_function *function);
void sprof_scope_tree_deinit(struct scope_tree *tree);

// The mark of the instruction at `address`, or NULL if that has no place in the source.
const struct dwarf_mark *sprof_scope_tree_mark_at(const struct scope_tree *tree, uint64_t address);

struct sprof_key sprof_scope_tree_key(const struct scope_tree *tree, const struct dwarf_mark *mark);

#endif
