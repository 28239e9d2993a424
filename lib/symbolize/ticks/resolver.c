#include "resolver.h"

#include "binary/addresses.h"

struct dso_state {
  struct sprof_elf_dynamic dynamic;
  bool is_scanned;
};

struct sprof_resolver {
  struct sprof_dsos *dsos;
  struct dso_state *by_dso;
  struct sprof_table *exports;    // struct sprof_callee, by name; the first DSO's
  struct sprof_table *referenced; // a set of struct sprof_callee
};

static void read_dynamic(struct sprof_resolver *resolver, struct sprof_dso *dso) {
  struct sprof_elf_dynamic *dynamic = &resolver->by_dso[dso->number].dynamic;
  *dynamic = sprof_elf_dynamic_read(dso->binary->file);
  sprof_foreach (function, &dynamic->exports) {
    struct sprof_callee *export =
        sprof_table_get(resolver->exports, function->name, strlen(function->name), NULL);
    if (!export->dso)
      *export = (struct sprof_callee){dso, function->address};
  }
}

struct sprof_resolver *sprof_resolver_create(struct sprof_dsos *dsos) {
  struct sprof_resolver *resolver = SPROF_NEW(struct sprof_resolver, 1);
  *resolver = (struct sprof_resolver){dsos, SPROF_NEW(struct dso_state, dsos->count),
                                      sprof_table_create(sizeof(struct sprof_callee)),
                                      sprof_table_create(0)};
  sprof_foreach (dso, dsos)
    if (dso->is_mappable)
      read_dynamic(resolver, dso);
  return resolver;
}

void sprof_resolver_destroy(struct sprof_resolver *resolver) {
  for (size_t i = 0; i < resolver->dsos->count; i++) {
    free(resolver->by_dso[i].dynamic.exports.items);
    free(resolver->by_dso[i].dynamic.slots.items);
  }
  free(resolver->by_dso);
  sprof_table_destroy(resolver->exports);
  sprof_table_destroy(resolver->referenced);
  free(resolver);
}

bool sprof_resolver_follow(struct sprof_resolver *resolver, struct sprof_dso *dso,
                           const struct sprof_instruction *call, struct sprof_callee *ret) {
  const struct sprof_binary *binary = dso->binary;
  if (call->target && !sprof_binary_is_stub(binary, call->target)) {
    *ret = (struct sprof_callee){dso, call->target};
    return true;
  }
  uint64_t address = sprof_binary_call_slot(binary, call);
  const struct sprof_elf_slot *slot =
      item_at(&resolver->by_dso[dso->number].dynamic.slots, address);
  if (!slot)
    return false;
  const struct sprof_callee *export =
      sprof_table_find(resolver->exports, slot->name, strlen(slot->name));
  *ret = slot->own ? (struct sprof_callee){dso, slot->own}
         : export  ? *export
                   : (struct sprof_callee){0};
  return true;
}

void sprof_resolver_add_reference(struct sprof_resolver *resolver, struct sprof_callee function) {
  sprof_table_get(resolver->referenced, &function, sizeof function, NULL);
}

struct scan {
  struct sprof_resolver *resolver;
  struct sprof_dso *dso;
};

static void add_if_entry(void *context, uint64_t address) {
  const struct scan *scan = context;
  const struct sprof_elf_functions *functions = &scan->dso->functions;
  // Nearly all numbers are outside, and need no search.
  if (address >= functions->items[0].address &&
      address <= functions->items[functions->count - 1].address && item_at(functions, address))
    sprof_resolver_add_reference(scan->resolver, (struct sprof_callee){scan->dso, address});
}

bool sprof_resolver_is_referenced(struct sprof_resolver *resolver, struct sprof_callee function) {
  struct sprof_dso *dso = function.dso;
  const GElf_Ehdr *header = &dso->binary->file->header;
  if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
      !sprof_dso_functions(dso)->count)
    return true;
  if (!resolver->by_dso[dso->number].is_scanned)
    sprof_binary_scan_addresses(dso->binary, add_if_entry, &(struct scan){resolver, dso});
  resolver->by_dso[dso->number].is_scanned = true;
  return sprof_table_find(resolver->referenced, &function, sizeof function);
}
