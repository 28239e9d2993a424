#include "links.h"

#include "addresses.h"
#include "operands.h"

// A slot of the global offset table, and the function that the loader puts there.
struct slot {
  uint64_t address;
  const char *name;
  uint64_t own; // the module's own definition, or 0
};

struct module_links {
  SPROF_VECTOR(struct slot) slots; // by address
  bool is_scanned;
};

struct sprof_links {
  struct sprof_modules *modules;
  struct module_links *by_module;
  struct sprof_table *exports; // struct sprof_callee, by name; the first module's
  struct sprof_table *used;    // a set of struct sprof_callee
};

static const char *function_name(Elf *elf, const GElf_Shdr *table, const GElf_Sym *symbol) {
  int type = GELF_ST_TYPE(symbol->st_info);
  return type == STT_FUNC || type == STT_NOTYPE ? elf_strptr(elf, table->sh_link, symbol->st_name)
                                                : NULL;
}

static void add_slots(struct module_links *own, Elf *elf, Elf_Data *relocations, Elf_Data *symbols,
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

static void read_dynamic(struct sprof_links *links, struct sprof_module *module) {
  Elf *elf = module->binary->file->elf;
  Elf_Scn *table = sprof_elf_section(module->binary->file, ".dynsym");
  GElf_Shdr header, other;
  Elf_Data *symbols = gelf_getshdr(table, &header) ? elf_getdata(table, NULL) : NULL;
  if (!symbols)
    return;
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
    const char *name = symbol.st_shndx == SHN_UNDEF ? NULL : function_name(elf, &header, &symbol);
    struct sprof_callee *export =
        name ? sprof_table_get(links->exports, name, strlen(name), NULL) : NULL;
    if (export && !export->module)
      *export = (struct sprof_callee){module, symbol.st_value};
  }
  struct module_links *own = &links->by_module[module->number];
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, &other) && other.sh_type == SHT_RELA &&
        other.sh_link == elf_ndxscn(table))
      add_slots(own, elf, elf_getdata(section, NULL), symbols, &header);
  sprof_sort(&own->slots, by_address);
}

struct sprof_links *sprof_links_create(struct sprof_modules *modules) {
  struct sprof_links *links = SPROF_NEW(struct sprof_links, 1);
  *links =
      (struct sprof_links){modules, SPROF_NEW(struct module_links, modules->count),
                           sprof_table_create(sizeof(struct sprof_callee)), sprof_table_create(0)};
  sprof_foreach (module, modules)
    if (module->is_mappable)
      read_dynamic(links, module);
  return links;
}

void sprof_links_destroy(struct sprof_links *links) {
  for (size_t i = 0; i < links->modules->count; i++)
    free(links->by_module[i].slots.items);
  free(links->by_module);
  sprof_table_destroy(links->exports);
  sprof_table_destroy(links->used);
  free(links);
}

bool sprof_links_follow(struct sprof_links *links, struct sprof_module *module,
                        const struct sprof_instruction *call, struct sprof_callee *ret) {
  const struct sprof_binary *binary = module->binary;
  if (call->target && !sprof_binary_is_stub(binary, call->target)) {
    *ret = (struct sprof_callee){module, call->target};
    return true;
  }
  uint64_t start = call->target ? call->target : call->address;
  uint64_t address =
      sprof_operand_slot(binary->file->header.e_machine, sprof_binary_code(binary, start), start);
  const struct slot *slot = last_up_to(&links->by_module[module->number].slots, address);
  if (!slot || slot->address != address)
    return false;
  const struct sprof_callee *export =
      sprof_table_find(links->exports, slot->name, strlen(slot->name));
  *ret = slot->own ? (struct sprof_callee){module, slot->own}
         : export  ? *export
                   : (struct sprof_callee){0};
  return true;
}

void sprof_links_note_use(struct sprof_links *links, struct sprof_callee function) {
  sprof_table_get(links->used, &function, sizeof function, NULL);
}

struct scan {
  struct sprof_links *links;
  struct sprof_module *module;
};

static void note_address(void *context, uint64_t address) {
  const struct scan *scan = context;
  const struct sprof_elf_functions *functions = &scan->module->functions;
  if (address < functions->items[0].address ||
      address > functions->items[functions->count - 1].address)
    return;
  const struct sprof_elf_function *function = last_up_to(functions, address);
  if (function && function->address == address)
    sprof_links_note_use(scan->links, (struct sprof_callee){scan->module, address});
}

// Pointers, relocations and the dynamic symbols all hold an address as an aligned word.
static void scan_module(struct scan *scan) {
  const struct sprof_elf *file = scan->module->binary->file;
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

bool sprof_links_is_used(struct sprof_links *links, struct sprof_callee function) {
  struct sprof_module *module = function.module;
  const GElf_Ehdr *header = &module->binary->file->header;
  if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
      !sprof_module_functions(module)->count)
    return true;
  if (!links->by_module[module->number].is_scanned)
    scan_module(&(struct scan){links, module});
  links->by_module[module->number].is_scanned = true;
  return sprof_table_find(links->used, &function, sizeof function);
}
