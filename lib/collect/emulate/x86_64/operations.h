// What operations do to memory and registers. Only for interpreter.c, whose handlers inline them.
#ifndef SPROF_COLLECT_EMULATE_X86_64_OPERATIONS_H
#define SPROF_COLLECT_EMULATE_X86_64_OPERATIONS_H

#include <string.h>

#include "arithmetic.h"
#include "host.h"
#include "interpreter.h"

// A buffer that an assumed call has filled mostly still holds the like from the call before.
static bool borrow_old_bytes(struct interpreter *interpreter, uint64_t address) {
  if (interpreter->has_assumed) {
    pipeline_doubt_memory(&interpreter->pipeline, address);
    interpreter->has_recalled = true;
  }
  return interpreter->has_assumed;
}

static bool load_slowly(struct interpreter *interpreter, uint64_t address, size_t size,
                        uint64_t *ret) {
  uint64_t word = 0;
  uint8_t known = ALL_KNOWN;
  if (!sprof_pages_read_partly_known(interpreter->pages, address, &word, size, &known) ||
      (known < size && !borrow_old_bytes(interpreter, address)))
    return false;
  *ret = word;
  return true;
}

HOT bool load(struct interpreter *interpreter, struct pages *pages, uint64_t address,
              unsigned spare, uint64_t *ret) {
  const uint8_t *data = pages_at_hand(pages, address, size_of(spare), ACCESS_READ);
  if (!data)
    return load_slowly(interpreter, address, size_of(spare), ret);
  uint64_t word = 0;
  memcpy(&word, data, size_of(spare));
  *ret = word;
  return true;
}

HOT bool store(struct pages *pages, uint64_t address, unsigned spare, uint64_t value) {
  uint8_t *data = pages_at_hand(pages, address, size_of(spare), ACCESS_WRITE);
  if (!data) {
    uint64_t word = value;
    return sprof_pages_copy(pages, address, &word, size_of(spare), ACCESS_WRITE);
  }
  uint64_t old = 0;
  memcpy(&old, data, size_of(spare));
  memcpy(data, &value, size_of(spare));
  pages->digest += digest_of(address, (value & width_mask(spare)) - old);
  return true;
}

static bool fetch(struct interpreter *interpreter, const struct op *op, uint64_t address) {
  uint8_t *known = &interpreter->cpu->known[SCRATCH], *scratch = interpreter->blocks.stubs.scratch;
  *known = ALL_KNOWN;
  // One size for most operands makes the copy quick.
  const uint8_t *data = pages_at_hand(interpreter->pages, address, VECTOR_SIZE, ACCESS_READ);
  if (data && op->to <= VECTOR_SIZE)
    return memcpy(scratch, data, VECTOR_SIZE);
  bool is_whole =
      sprof_pages_read_partly_known(interpreter->pages, address, scratch, op->to, known);
  if (*known != ALL_KNOWN && borrow_old_bytes(interpreter, address))
    *known = ALL_KNOWN;
  return is_whole || op->kind == OP_FETCH_ANY;
}

static bool deposit(struct interpreter *interpreter, const struct op *op, uint64_t address) {
  bool is_done = sprof_pages_copy(interpreter->pages, address, interpreter->blocks.stubs.scratch,
                                  op->to, ACCESS_WRITE);
  uint8_t known = interpreter->cpu->known[SCRATCH];
  if (known < op->to &&
      !sprof_pages_mark_unknown(interpreter->pages, address + known, op->to - known))
    return false;
  return is_done || op->kind == OP_DEPOSIT_ANY;
}

static void observe_divisor(struct interpreter *interpreter, const struct op *op) {
  const struct dataflow *flow = &op->stub->dataflow;
  const uint64_t *registers = interpreter->cpu->registers;
  uint8_t source = flow->inputs[0].resource;
  uint64_t value;
  memcpy(&value,
         source == SCRATCH ? interpreter->blocks.stubs.scratch : (const void *)&registers[source],
         sizeof value);
  sprof_observe_divisor(&interpreter->divisors, interpreter->burst,
                        registers[BLOCK_ADDRESS] + op->start,
                        value & width_mask(64 - 8 * flow->divisor_size));
}

static bool run_native(struct interpreter *interpreter, const struct op *op) {
  struct cpu *cpu = interpreter->cpu;
  struct stubs *stubs = &interpreter->blocks.stubs;
  const struct stub *stub = op->stub;
  if (!dataflow_propagate(&stub->dataflow, cpu)) {
    interpreter->met_unknown = !stub->dataflow.reads_scalars;
    if (interpreter->met_unknown)
      return false;
    operand_history_recall(&interpreter->operand_history, stubs, op, &interpreter->pipeline);
    interpreter->has_recalled = true;
  } else if (stub->dataflow.reads_scalars && !interpreter->may_be_astray &&
             pipeline_inputs_ready(&interpreter->pipeline, &stub->dataflow) < DOUBTFUL) {
    operand_history_add(&interpreter->operand_history, stubs, op);
  }
  if (RARELY(stub->dataflow.divisor_size))
    observe_divisor(interpreter, op);
  if (!stub_run(stub, cpu))
    return false;
  if (stub->dataflow.uses_x87 && cpu->known[X87] != ALL_KNOWN) {
    cpu->known[X87] |= (uint16_t)cpu->x87.tags != UINT16_MAX ? X87_IN_USE : 0;
    interpreter->met_unknown = cpu->x87.status & X87_STACK_FAULT;
    return !interpreter->met_unknown;
  }
  return true;
}

static void zero_upper(struct cpu *cpu, size_t from) {
  for (size_t i = 0; i < 16; i++) {
    memset(cpu->vectors[i] + 16, 0, VECTOR_SIZE - 16);
    if (!from)
      memset(cpu->vectors[i], 0, 16);
    if (cpu->known[FIRST_VECTOR + i] >= from)
      cpu->known[FIRST_VECTOR + i] = ALL_KNOWN;
  }
}

static bool assume_call(struct interpreter *interpreter) {
  const struct sprof_sample *sample = interpreter->sample;
  uint64_t *r = interpreter->cpu->registers, result;
  const struct system_call call = {
      sample->pid, sample->tid, r[RAX], {r[RDI], r[RSI], r[RDX], r[R10], r[R8], r[R9]}};
  if (sample->can_resume ||
      !sprof_system_call_assume(&call, &interpreter->last_call, interpreter->pages, &result))
    return false;
  r[RAX] = result;
  interpreter->last_call = call;
  return interpreter->has_assumed = true;
}

HOT void watch_load(struct interpreter *interpreter, const struct op *op, uint64_t address) {
  if (RARELY(op == interpreter->waited))
    watched_load_add(&interpreter->watched, interpreter->cpu->registers[BLOCK_ADDRESS] + op->start,
                     (struct watched_access){address, interpreter->work});
}

// Does the operations that are too rare to have handlers of their own. False if it cannot.
static bool do_rare(struct interpreter *interpreter, const struct op *op, uint32_t *now) {
  struct cpu *cpu = interpreter->cpu;
  switch (op->kind) {
  case OP_STRING: {
    interpreter->string_bytes = 0;
    bool is_done = sprof_interpreter_string(interpreter, op);
    *now += STRING_START + interpreter->string_bytes * CYCLE / STRING_BYTES_PER_CYCLE;
    return is_done;
  }
  case OP_GATHER:
  case OP_SCATTER:
    *now += op->lanes.count * CYCLE;
    return sprof_interpreter_lanes(interpreter, op);
  case OP_DIRECTION:
    cpu->backwards = (uint32_t)op->value;
    return true;
  case OP_ZERO_UPPER:
    zero_upper(cpu, op->value);
    return true;
  case OP_GET_MXCSR:
    cpu->registers[op->to] = sprof_host_get_mxcsr(cpu);
    return true;
  case OP_SET_MXCSR:
    sprof_host_set_mxcsr(cpu, (uint32_t)(cpu->registers[op->b] + op->value));
    return true;
  case OP_FENCE:
    *now += FENCE;
    return true;
  default:
    return false;
  }
}

#endif
