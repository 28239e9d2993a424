// Functions, as a profile knows them.
#ifndef SPROF_PROFILE_SYMBOL_H
#define SPROF_PROFILE_SYMBOL_H

#include "shape.h"

// Whose keys a body's records have.
enum sprof_keys {
  SPROF_KEYS_NONE,      // a name alone, as the target of a call
  SPROF_KEYS_BLOCK_MAP, // those of its shape
  SPROF_KEYS_GCC,       // GCC's DWARF lines, discriminators and columns
  SPROF_KEYS_LLVM,
  SPROF_KEYS_KINDS
};

// One body of one function. Symbols are interned in a pool, where equal ones are one pointer.
struct sprof_symbol {
  const char *name; // linkage name, as the source of the profile spelt it
  const char *path; // portable path of the file that defines it; "" if unknown
  // For a function with internal linkage, a public symbol of its unit. That tells namesakes apart
  // even where their paths are alike, as under recursive make. Otherwise "".
  const char *owner;
  uint32_t line; // of its name; 0 if unknown
  enum sprof_keys keys;
  bool name_is_md5;                // `name` is the decimal form of LLVM's hash of the real name
  const struct sprof_shape *shape; // present exactly if `keys` is SPROF_KEYS_BLOCK_MAP

  // Filled in by interning.
  size_t number;       // in its pool, from 0, for arrays that go with symbols
  uint64_t graph_hash; // 0 without a shape
  uint64_t id; // of name, owner, keys and shape but conditions: the same wherever the body stands
  uint64_t conditions_hash; // 0 if it has none
};

// Whether two bodies have one graph, and conditions that agree.
bool sprof_symbol_same_code(const struct sprof_symbol *a, const struct sprof_symbol *b);

// Owns strings and symbols, which live as long as it does.
struct sprof_pool;

struct sprof_pool *sprof_pool_create(void);

// Accepts NULL.
void sprof_pool_destroy(struct sprof_pool *pool);

const char *sprof_pool_string(struct sprof_pool *pool, const char *text, size_t length);

// Copies all that `symbol` refers to. A NULL path or owner means "".
const struct sprof_symbol *sprof_pool_symbol(struct sprof_pool *pool,
                                             const struct sprof_symbol *symbol);

size_t sprof_pool_symbol_count(const struct sprof_pool *pool);

// The symbol without its body (SPROF_KEYS_NONE), as call targets hold it.
const struct sprof_symbol *sprof_pool_target(struct sprof_pool *pool,
                                             const struct sprof_symbol *symbol);

// A total order, by name first, that does not depend on the pool.
int sprof_symbol_compare(const struct sprof_symbol *a, const struct sprof_symbol *b);

// The length of `name` without the suffixes that compilers give to copies of a function:
// .part.N, .isra.N, .constprop.N, .cold, .lto_priv.N, .llvm.N and the like.
size_t sprof_name_stem(const char *name);

// LLVM's hash of name[0, length), as a symbol with `name_is_md5` spells it. The caller frees it.
char *sprof_name_md5(const char *name, size_t length);

#endif
