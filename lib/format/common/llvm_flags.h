// What a profile keeps of the flags in LLVM's files.
#ifndef SPROF_FORMAT_COMMON_LLVM_FLAGS_H
#define SPROF_FORMAT_COMMON_LLVM_FLAGS_H

// The bits of sprof_profile.llvm_flags. The summary section has all but the last, as they are.
enum {
  LLVM_PARTIAL = 1,
  LLVM_CONTEXT_SENSITIVE = 2,
  LLVM_FLOW_SENSITIVE = 4,
  LLVM_PREINLINED = 16,
  LLVM_SUMMARY_FLAGS =
      LLVM_PARTIAL | LLVM_CONTEXT_SENSITIVE | LLVM_FLOW_SENSITIVE | LLVM_PREINLINED,
  LLVM_UNIQUE_NAMES = 1 << 16,
};

// The bits of sprof_instance.llvm_attributes.
enum { LLVM_WAS_INLINED = 1, LLVM_SHOULD_BE_INLINED = 2, LLVM_DUPLICATED_INTO_BASE = 4 };

#endif
