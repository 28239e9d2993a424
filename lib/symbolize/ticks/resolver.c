#include "resolver.h"

#include "binary/addresses.h"
#include "binary/operands.h"

// A slot of the global offset table, and the function that the loader puts there.
struct slot {
  uint64_t address;
  const char *name;
  uint64_t own; // the DSO's own definition, or 0
};

struct dso_slots {
  SPROF_VECTOR(struct slot) slots; // by address
  bool is_scanned;
};

struct sprof_resolver {
  struct sprof_dsos *dsos;
  struct dso_slots *by_dso;
  struct sprof_table *exports; // struct sprof_callee, by name; the first DSO's
  struct sprof_table *used;    // a set of struct sprof_callee
};

static const char *function_name(Elf *elf, const GElf_Shdr *table, const GElf_Sym *symbol) {
  int type = GELF_ST_TYPE(symbol->st_info);
  return type == STT_FUNC || type == STT_NOTYPE ? elf_strptr(elf, table->sh_link, symbol->st_name)
                                                : NULL;
}

static void add_slots(struct dso_slots *own, Elf *elf, Elf_Data *relocations, Elf_Data *symbols,
                      const GElf_Shdr *table) {
  GElf_Rela relocation;
  GElf_Sym symbol;
  for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
    uint64_t type = GELF_R_TYPE(relocation.r_info);
    if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_AARCH64_JUMP_SLOT &&
         type != R_AARCH64_GLOB_DAT) ||
        !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
      continue;
    const char *name = function_name(elf, table, &symbol);
    if (name)
      sprof_push(&own->slots,
                 {relocation.r_offset, name, symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value});
  }
}

static void read_dynamic(struct sprof_resolver *resolver, struct sprof_dso *dso) {
  Elf *elf = dso->binary->file->elf;
  Elf_Scn *table = sprof_elf_section(dso->binary->file, ".dynsym");
  GElf_Shdr header, other;
  Elf_Data *symbols = gelf_getshdr(table, &header) ? elf_getdata(table, NULL) : NULL;
  if (!symbols)
    return;
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
    const char *name = symbol.st_shndx == SHN_UNDEF ? NULL : function_name(elf, &header, &symbol);
    struct sprof_callee *export =
        name ? sprof_table_get(resolver->exports, name, strlen(name), NULL) : NULL;
    if (export && !export->dso)
      *export = (struct sprof_callee){dso, symbol.st_value};
  }
  struct dso_slots *own = &resolver->by_dso[dso->number];
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, &other) && other.sh_type == SHT_RELA &&
        other.sh_link == elf_ndxscn(table))
      add_slots(own, elf, elf_getdata(section, NULL), symbols, &header);
  sprof_sort(&own->slots, by_address);
}

struct sprof_resolver *sprof_resolver_create(struct sprof_dsos *dsos) {
  struct sprof_resolver *resolver = SPROF_NEW(struct sprof_resolver, 1);
  *resolver = (struct sprof_resolver){dsos, SPROF_NEW(struct dso_slots, dsos->count),
                                      sprof_table_create(sizeof(struct sprof_callee)),
                                      sprof_table_create(0)};
  sprof_foreach (dso, dsos)
    if (dso->is_mappable)
      read_dynamic(resolver, dso);
  return resolver;
}

void sprof_resolver_destroy(struct sprof_resolver *resolver) {
  for (size_t i = 0; i < resolver->dsos->count; i++)
    free(resolver->by_dso[i].slots.items);
  free(resolver->by_dso);
  sprof_table_destroy(resolver->exports);
  sprof_table_destroy(resolver->used);
  free(resolver);
}

bool sprof_resolver_follow(struct sprof_resolver *resolver, struct sprof_dso *dso,
                           const struct sprof_instruction *call, struct sprof_callee *ret) {
  const struct sprof_binary *binary = dso->binary;
  if (call->target && !sprof_binary_is_stub(binary, call->target)) {
    *ret = (struct sprof_callee){dso, call->target};
    return true;
  }
  uint64_t start = call->target ? call->target : call->address;
  uint64_t address =
      sprof_operand_slot(binary->file->header.e_machine, sprof_binary_code(binary, start), start);
  const struct slot *slot = last_up_to(&resolver->by_dso[dso->number].slots, address);
  if (!slot || slot->address != address)
    return false;
  const struct sprof_callee *export =
      sprof_table_find(resolver->exports, slot->name, strlen(slot->name));
  *ret = slot->own ? (struct sprof_callee){dso, slot->own}
         : export  ? *export
                   : (struct sprof_callee){0};
  return true;
}

void sprof_resolver_add_reference(struct sprof_resolver *resolver, struct sprof_callee function) {
  sprof_table_get(resolver->used, &function, sizeof function, NULL);
}

struct scan {
  struct sprof_resolver *resolver;
  struct sprof_dso *dso;
};

static void note_address(void *context, uint64_t address) {
  const struct scan *scan = context;
  const struct sprof_elf_functions *functions = &scan->dso->functions;
  if (address < functions->items[0].address ||
      address > functions->items[functions->count - 1].address)
    return;
  const struct sprof_elf_function *function = last_up_to(functions, address);
  if (function && function->address == address)
    sprof_resolver_add_reference(scan->resolver, (struct sprof_callee){scan->dso, address});
}

// Pointers, relocations and the dynamic symbols all hold an address as an aligned word.
static void scan_dso(struct scan *scan) {
  const struct sprof_elf *file = scan->dso->binary->file;
  size_t size = 0;
  const char *contents = elf_rawfile(file->elf, &size);
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
    if (segment.p_type != PT_LOAD || segment.p_offset > size ||
        segment.p_filesz > size - segment.p_offset)
      continue;
    struct sprof_cursor data = sprof_cursor_over(contents + segment.p_offset, segment.p_filesz);
    if (segment.p_flags & PF_X)
      sprof_operand_addresses(file->header.e_machine, data, segment.p_vaddr, note_address, scan);
    sprof_read_bytes(&data, -segment.p_vaddr % sizeof(uint64_t));
    while (sprof_cursor_left(&data) >= sizeof(uint64_t))
      note_address(scan, sprof_read_fixed(&data, sizeof(uint64_t)));
  }
}

bool sprof_resolver_is_referenced(struct sprof_resolver *resolver, struct sprof_callee function) {
  struct sprof_dso *dso = function.dso;
  const GElf_Ehdr *header = &dso->binary->file->header;
  if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
      !sprof_dso_functions(dso)->count)
    return true;
  if (!resolver->by_dso[dso->number].is_scanned)
    scan_dso(&(struct scan){resolver, dso});
  resolver->by_dso[dso->number].is_scanned = true;
  return sprof_table_find(resolver->used, &function, sizeof function);
}
