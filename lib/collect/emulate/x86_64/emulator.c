#include "collect/emulate/huge.h"
#include "host.h"
#include "interpreter.h"
#include "registers.h"
#include "thread_pointer.h"

struct sprof_error *sprof_emulator_create(size_t cache_size, struct emulator **ret) {
  sprof_host_prepare();
  struct emulator *emulator = sprof_huge_map(sizeof *emulator + cache_size);
  if (!emulator)
    return sprof_error_system("cannot map memory for running ahead");
  struct interpreter *interpreter = &emulator->interpreter;
  struct sprof_error *error = sprof_stubs_init(&interpreter->blocks.stubs);
  if (error) {
    sprof_huge_unmap(emulator, sizeof *emulator + cache_size);
    return error;
  }
  interpreter->blocks.arena = (uint8_t *)(emulator + 1);
  interpreter->blocks.arena_size = cache_size;
  interpreter->cpu = interpreter->blocks.stubs.cpu;
  interpreter->work_limit = MAX_WORK;
  *ret = emulator;
  return NULL;
}

void sprof_emulator_destroy(struct emulator *emulator) {
  sprof_stubs_deinit(&emulator->interpreter.blocks.stubs);
  sprof_huge_unmap(emulator, sizeof *emulator + emulator->interpreter.blocks.arena_size);
}

bool sprof_emulator_follows_call(struct pages *pages, uint64_t address) {
  uint16_t code;
  return sprof_pages_copy(pages, address - sizeof code, &code, sizeof code, ACCESS_READ) &&
         code == SYSCALL_INSTRUCTION;
}

struct emulation sprof_emulator_run(struct emulator *emulator, const struct sprof_sample *sample,
                                    struct pages *pages, uint32_t nanoseconds, bool follows_call,
                                    struct sprof_burst *burst) {
  struct interpreter *interpreter = &emulator->interpreter;
  struct cpu *cpu = interpreter->cpu;
  sprof_registers_get(sample->registers, cpu);
  if (cpu->registers[FS_BASE] == UNKNOWN_BASE)
    cpu->registers[FS_BASE] = sprof_find_thread_pointer(sample->tid, pages);
  interpreter->pages = pages;
  interpreter->sample = sample;
  interpreter->follows_call = follows_call;
  sprof_blocks_begin_burst(&interpreter->blocks);
  sprof_pipeline_begin_burst(&interpreter->pipeline, (uint64_t)sample->pid);
  sprof_host_enter(&interpreter->blocks.stubs);
  struct emulation emulation = sprof_interpreter_run(
      interpreter, sample->registers->instruction_pointer, nanoseconds, burst);
  sprof_host_leave(&interpreter->blocks.stubs);
  return emulation;
}
