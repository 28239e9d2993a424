// An ELF program or library, together with its separate debug file.
#ifndef SPROF_BINARY_BINARY_H
#define SPROF_BINARY_BINARY_H

#include "instruction.h"
#include "lookup.h"

struct sprof_binary {
  struct sprof_elf *file;
  struct sprof_elf *debug; // NULL if it was not needed or not found
  bool searched;           // for `debug`
  enum sprof_reach reach;
  SPROF_VECTOR(GElf_Phdr) segments; // those that are loaded
  SPROF_VECTOR(GElf_Shdr) stubs;    // the sections of the procedure linkage table
  struct sprof_table *decoded;      // struct sprof_instructions, by span
};

// Takes over both files. Without `debug`, one is sought when it is first needed.
struct sprof_binary *sprof_binary_create(struct sprof_elf *file, struct sprof_elf *debug,
                                         enum sprof_reach reach);

struct sprof_error *sprof_binary_open(const char *path, struct sprof_binary **ret);

// Accepts NULL.
void sprof_binary_destroy(struct sprof_binary *binary);

// The named section, unpacked, from the file or else from its debug file. It is empty if there is
// none, and lasts as long as the binary.
struct sprof_error *sprof_binary_section(struct sprof_binary *binary, const char *name,
                                         struct sprof_cursor *ret);

// The file that holds the debug sections, if any does; else the binary's own.
struct sprof_elf *sprof_binary_debug_file(struct sprof_binary *binary);

// The ELF address of the code at a file offset. False if there is no code there.
bool sprof_binary_address(const struct sprof_binary *binary, uint64_t offset, uint64_t *ret);

// From `address` to the end of its segment; empty if there is no code there.
struct sprof_cursor sprof_binary_code(const struct sprof_binary *binary, uint64_t address);

bool sprof_binary_has_code(const struct sprof_binary *binary, uint64_t address, uint64_t size);

struct sprof_instruction sprof_binary_decode(const struct sprof_binary *binary, uint64_t address);

// False if the instructions that run on from `from` show that none starts at `to`. Whatever follows
// a jump or a return may be data, and shows nothing.
bool sprof_binary_leads_to(const struct sprof_binary *binary, uint64_t from, uint64_t to);

// Whether BOLT wrote the file, or the debug file if that has been found.
bool sprof_binary_is_from_bolt(const struct sprof_binary *binary);

struct sprof_instructions {
  struct sprof_instruction *items;
  size_t count, capacity;
};

// Those that start in [begin, end). Several steps want each sampled function's, so they are kept.
struct sprof_instructions sprof_binary_instructions(const struct sprof_binary *binary,
                                                    uint64_t begin, uint64_t end);

// Gives `found` each address that the code computes or that the data holds, among many numbers that
// only look like one. The file must be 64-bit and little-endian.
void sprof_binary_scan_addresses(const struct sprof_binary *binary,
                                 void (*found)(void *context, uint64_t address), void *context);

// The slot of the global offset table that a call or jump goes through, at once or by a stub; or 0.
uint64_t sprof_binary_call_slot(const struct sprof_binary *binary,
                                const struct sprof_instruction *call);

// Whether `address` is in the procedure linkage table.
bool sprof_binary_is_stub(const struct sprof_binary *binary, uint64_t address);

#endif
