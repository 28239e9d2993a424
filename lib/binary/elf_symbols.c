#include "elf_symbols.h"

#include "addresses.h"

struct symbol_table {
  Elf *elf;
  Elf_Data *data;      // NULL if there is none
  size_t index, names; // sections: its own, and that of its strings
};

static struct symbol_table table_in(const struct sprof_elf *file, const char *name) {
  Elf_Scn *section = file ? sprof_elf_section(file, name) : NULL;
  GElf_Shdr header;
  if (!section || !gelf_getshdr(section, &header))
    return (struct symbol_table){0};
  return (struct symbol_table){file->elf, elf_getdata(section, NULL), elf_ndxscn(section),
                               header.sh_link};
}

static struct symbol_table fullest_table(const struct sprof_elf *file,
                                         const struct sprof_elf *debug) {
  struct symbol_table table = table_in(file, ".symtab");
  table = table.data ? table : table_in(debug, ".symtab");
  return table.data ? table : table_in(file, ".dynsym");
}

// The symbol's name, "" if it is of no use, or NULL past the end.
static const char *read_symbol(struct symbol_table table, int index, GElf_Sym *ret) {
  if (!gelf_getsym(table.data, index, ret))
    return NULL;
  const char *name = elf_strptr(table.elf, table.names, ret->st_name);
  return name && ret->st_shndx != SHN_UNDEF ? name : "";
}

// Callers know a function by its public name: malloc, and not __libc_malloc.
static int by_address_and_preference(const void *left, const void *right) {
  const struct sprof_elf_function *a = left, *b = right;
  int order = by_address(a, b);
  order = order ? order : SPROF_ORDER(a->binding == STB_LOCAL, b->binding == STB_LOCAL);
  order = order ? order : SPROF_ORDER(strspn(a->name, "_"), strspn(b->name, "_"));
  order = order ? order : SPROF_ORDER(a->binding, b->binding);
  order = order ? order : SPROF_ORDER(strlen(a->name), strlen(b->name));
  return order ? order : strcmp(a->name, b->name);
}

struct sprof_elf_functions sprof_elf_functions_read(const struct sprof_elf *file,
                                                    const struct sprof_elf *debug) {
  struct sprof_elf_functions functions = {0};
  struct symbol_table table = fullest_table(file, debug);
  // On 32-bit Arm, the lowest bit marks Thumb code.
  uint64_t mask = file->header.e_machine == EM_ARM ? ~UINT64_C(1) : UINT64_MAX;
  GElf_Sym symbol;
  const char *name;
  for (int i = 0; (name = read_symbol(table, i, &symbol)); i++)
    if (*name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size)
      sprof_push(&functions, (struct sprof_elf_function){symbol.st_value & mask, symbol.st_size,
                                                         name, GELF_ST_BIND(symbol.st_info)});
  sprof_sort(&functions, by_address_and_preference);
  return functions;
}

const struct sprof_elf_function *sprof_elf_function_at(const struct sprof_elf_functions *functions,
                                                       uint64_t address) {
  const struct sprof_elf_function *function = last_up_to(functions, address);
  if (function)
    function = &functions->items[count_below(functions, function->address)];
  return function && address - function->address < function->size ? function : NULL;
}

const struct sprof_elf_function *
sprof_elf_function_entered(const struct sprof_elf_functions *functions, uint64_t address) {
  const struct sprof_elf_function *function = sprof_elf_function_at(functions, address);
  return function && function->address == address ? function : NULL;
}

// NULL unless the symbol may be a function: an undefined one need not state its type.
static const char *callable_name(struct symbol_table table, const GElf_Sym *symbol) {
  int type = GELF_ST_TYPE(symbol->st_info);
  return type == STT_FUNC || type == STT_NOTYPE
             ? elf_strptr(table.elf, table.names, symbol->st_name)
             : NULL;
}

static void add_slots(struct sprof_elf_dynamic *dynamic, struct symbol_table table,
                      Elf_Data *relocations) {
  GElf_Rela relocation;
  GElf_Sym symbol;
  const char *name;
  for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
    uint64_t type = GELF_R_TYPE(relocation.r_info);
    if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_AARCH64_JUMP_SLOT ||
         type == R_AARCH64_GLOB_DAT) &&
        gelf_getsym(table.data, (int)GELF_R_SYM(relocation.r_info), &symbol) &&
        (name = callable_name(table, &symbol)))
      sprof_push(&dynamic->slots,
                 {relocation.r_offset, name, symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value});
  }
}

struct sprof_elf_dynamic sprof_elf_dynamic_read(const struct sprof_elf *file) {
  struct sprof_elf_dynamic dynamic = {0};
  struct symbol_table table = table_in(file, ".dynsym");
  GElf_Sym symbol;
  const char *name;
  for (int i = 0; (name = read_symbol(table, i, &symbol)); i++)
    if (*name && callable_name(table, &symbol))
      sprof_push(&dynamic.exports,
                 {symbol.st_value, symbol.st_size, name, GELF_ST_BIND(symbol.st_info)});
  sprof_foreach_section (section, header, file)
    if (header.sh_type == SHT_RELA && header.sh_link == table.index)
      add_slots(&dynamic, table, elf_getdata(section, NULL));
  sprof_sort(&dynamic.slots, by_address);
  return dynamic;
}

struct sprof_table *sprof_elf_strong_names(const struct sprof_elf *file,
                                           const struct sprof_elf *debug) {
  struct sprof_table *names = sprof_table_create(0);
  struct symbol_table table = fullest_table(file, debug);
  GElf_Sym symbol;
  const char *name;
  for (int i = 0; (name = read_symbol(table, i, &symbol)); i++) {
    // The linker makes hidden symbols local; in C++, most of those were inline.
    int binding = GELF_ST_BIND(symbol.st_info);
    if (binding == STB_GLOBAL || (binding == STB_LOCAL && strncmp(name, "_Z", 2) != 0))
      sprof_table_get(names, name, strcspn(name, "@"), NULL);
  }
  return names;
}

bool sprof_elf_symbol_value(const struct sprof_elf *file, const struct sprof_elf *debug,
                            const char *name, uint64_t *ret) {
  struct symbol_table table = fullest_table(file, debug);
  GElf_Sym symbol;
  const char *found;
  for (int i = 0; (found = read_symbol(table, i, &symbol)); i++) {
    if (!strcmp(found, name)) {
      *ret = symbol.st_value;
      return true;
    }
  }
  return false;
}
