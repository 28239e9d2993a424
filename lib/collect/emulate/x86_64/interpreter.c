#include "interpreter.h"

#include <string.h>

#include "arithmetic.h"
#include "host.h"
#include "profile/note.h"
#include "registers.h"
#include "waited.h"

#define HOT static inline __attribute__((always_inline))

// Every width goes through a whole word, which saves a branch that would be hard to predict.
HOT bool load(struct pages *pages, uint64_t address, unsigned spare, uint64_t *ret) {
  const uint8_t *data = pages_at_hand(pages, address, sizeof *ret, ACCESS_READ);
  if (data) {
    uint64_t word;
    memcpy(&word, data, sizeof word);
    *ret = word & width_mask(spare);
    return true;
  }
  uint64_t word = 0;
  if (!sprof_pages_copy(pages, address, &word, size_of(spare), ACCESS_READ))
    return false;
  *ret = word;
  return true;
}

HOT bool store(struct pages *pages, uint64_t address, unsigned spare, uint64_t value) {
  uint8_t *data = pages_at_hand(pages, address, sizeof value, ACCESS_WRITE);
  if (!data) {
    uint64_t word = value;
    return sprof_pages_copy(pages, address, &word, size_of(spare), ACCESS_WRITE);
  }
  uint64_t old, mask = width_mask(spare);
  memcpy(&old, data, sizeof old);
  uint64_t new = (old & ~mask) | (value & mask);
  memcpy(data, &new, sizeof new);
  pages->digest += digest_of(address, new - old);
  return true;
}

static bool fetch(struct interpreter *interpreter, const struct op *op, uint64_t address) {
  uint8_t *known = &interpreter->cpu->known[SCRATCH], *scratch = interpreter->blocks.stubs.scratch;
  *known = ALL_KNOWN;
  // One size for most operands makes the copy quick.
  const uint8_t *data = pages_at_hand(interpreter->pages, address, VECTOR_SIZE, ACCESS_READ);
  if (data && op->to <= VECTOR_SIZE)
    return memcpy(scratch, data, VECTOR_SIZE);
  return sprof_pages_read_partly_known(interpreter->pages, address, scratch, op->to, known) ||
         op->kind == OP_FETCH_ANY;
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

HOT bool run_native(struct interpreter *interpreter, const struct op *op) {
  struct cpu *cpu = interpreter->cpu;
  struct stubs *stubs = &interpreter->blocks.stubs;
  const struct stub *stub = op->stub;
  if (!dataflow_propagate(&stub->dataflow, cpu)) {
    interpreter->met_unknown = !stub->dataflow.reads_scalars ||
                               !operand_history_recall(&interpreter->operand_history, stubs, op);
    if (interpreter->met_unknown)
      return false;
    interpreter->has_recalled = true;
  } else if (stub->dataflow.reads_scalars && !interpreter->has_recalled) {
    operand_history_add(&interpreter->operand_history, stubs, op);
  }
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
  if (__builtin_expect(op == interpreter->waited, 0))
    watched_load_add(&interpreter->watched, interpreter->cpu->registers[BLOCK_ADDRESS] + op->start,
                     (struct watched_access){address, interpreter->work});
}

// Returns the operation that ended the block, or the one that failed.
// NOLINTNEXTLINE(readability-function-size): a second switch would cost a second dispatch
HOT const struct op *run_block(struct interpreter *interpreter, struct cpu *cpu,
                               struct pages *pages, struct clock *clock, const struct op *op) {
  struct pipeline *pipeline = &interpreter->pipeline;
  uint64_t *r = cpu->registers, address;
  uint32_t *ready = pipeline->times.ready;
// Macros, so that each case computes only what it needs.
#define A r[op->a]
#define B (r[op->b] + op->value)
#define AT (A + (r[op->b] << op->detail) + op->value)
#define START pipeline_issue(pipeline, clock, op)
#define RESULT(value, end)                                                                         \
  set_register(&r[op->to], op->spare, (value));                                                    \
  ready[op->to] = clock_finish(clock, (end));                                                      \
  continue
#define PLAIN(value) RESULT((value), START + CYCLE)
#define WITH_FLAGS(value) RESULT((value), ready[FLAGS] = START + CYCLE)
#define FROM_FLAGS(value) RESULT((value), later(START, ready[FLAGS]) + CYCLE)
#define LOADED(resource)                                                                           \
  ready[resource] = clock_finish(clock, pipeline_load(pipeline, address, START))
#define STORED(resource)                                                                           \
  clock_finish(clock, pipeline_store(pipeline, address, later(START, ready[resource])))
#define REQUIRE(call)                                                                              \
  if (__builtin_expect(!(call), 0))                                                                \
  return op
  for (;; op++) {
    switch ((enum op_kind)op->kind) {
    case OP_MOVE:
      RESULT(B, START);
    case OP_ADDRESS:
      PLAIN(AT);
    case OP_EXTEND:
      PLAIN(B & width_mask(op->detail));
    case OP_SIGNED:
      PLAIN((uint64_t)sign_extend(B, op->detail));
    case OP_GET_HIGH:
      PLAIN(B >> 8 & 0xff);
    case OP_SET_HIGH:
      PLAIN((A & ~UINT64_C(0xff00)) | (B & 0xff) << 8);
    case OP_LOAD:
      REQUIRE(load(pages, address = AT, op->spare, &r[op->to]));
      watch_load(interpreter, op, address);
      LOADED(op->to);
      continue;
    case OP_STORE:
      REQUIRE(store(pages, address = AT, op->spare, r[op->to]));
      STORED(op->to);
      continue;
    case OP_PUSH:
      REQUIRE(store(pages, address = r[RSP] - 8, 0, B));
      r[RSP] = address;
      STORED(ZERO);
      continue;
    case OP_POP: {
      uint64_t value;
      REQUIRE(load(pages, address = r[RSP], 0, &value));
      r[RSP] = address + 8;
      r[op->to] = value;
      LOADED(op->to);
      continue;
    }
    case OP_ADD:
      WITH_FLAGS(add(cpu, A, B, op->spare));
    case OP_SUBTRACT:
      WITH_FLAGS(subtract(cpu, A, B, op->spare));
    case OP_STEP:
      WITH_FLAGS(step(cpu, A, B, op->spare));
    case OP_AND:
      WITH_FLAGS(with_flags(cpu, A & B, op->spare, false, false));
    case OP_OR:
      WITH_FLAGS(with_flags(cpu, A | B, op->spare, false, false));
    case OP_XOR:
      WITH_FLAGS(with_flags(cpu, A ^ B, op->spare, false, false));
    case OP_NOT:
      PLAIN(~A);
    case OP_MULTIPLY:
      RESULT(multiply(cpu, A, B, op->spare), ready[FLAGS] = START + MULTIPLICATION);
    case OP_LEFT:
      WITH_FLAGS(shift(cpu, OP_LEFT, A, B, op->spare));
    case OP_RIGHT:
      WITH_FLAGS(shift(cpu, OP_RIGHT, A, B, op->spare));
    case OP_RIGHT_SIGNED:
      WITH_FLAGS(shift(cpu, OP_RIGHT_SIGNED, A, B, op->spare));
    case OP_BIT:
      WITH_FLAGS(change_bit(cpu, op->detail, A, B, op->spare));
    case OP_SELECT:
      FROM_FLAGS(condition_holds(op->detail, cpu->flags) ? B : A);
    case OP_CONDITION:
      FROM_FLAGS(condition_holds(op->detail, cpu->flags));
    case OP_BIT_WORD:
      r[op->to] = A + word_of_bit(B, op->spare);
      ready[op->to] = START;
      continue;
    case OP_FETCH:
    case OP_FETCH_ANY:
      REQUIRE(fetch(interpreter, op, address = AT));
      watch_load(interpreter, op, address);
      LOADED(SCRATCH);
      continue;
    case OP_DEPOSIT:
    case OP_DEPOSIT_ANY:
      REQUIRE(deposit(interpreter, op, address = AT));
      STORED(SCRATCH);
      continue;
    case OP_NATIVE:
      REQUIRE(run_native(interpreter, op));
      clock_finish(clock, pipeline_native(pipeline, &op->stub->dataflow, START));
      continue;
    case OP_STRING: {
      interpreter->string_bytes = 0;
      bool is_done = sprof_interpreter_string(interpreter, op);
      clock->now += STRING_START + interpreter->string_bytes * CYCLE / STRING_BYTES_PER_CYCLE;
      REQUIRE(is_done);
      continue;
    }
    case OP_GATHER:
    case OP_SCATTER:
      REQUIRE(sprof_interpreter_lanes(interpreter, op));
      clock->now += op->lanes.count * CYCLE;
      continue;
    case OP_DIRECTION:
      cpu->backwards = (uint32_t)op->value;
      continue;
    case OP_ZERO_UPPER:
      zero_upper(cpu, op->value);
      continue;
    case OP_GET_MXCSR:
      PLAIN(sprof_host_get_mxcsr(cpu));
    case OP_SET_MXCSR:
      sprof_host_set_mxcsr(cpu, (uint32_t)B);
      continue;
    case OP_FENCE:
      clock->now += FENCE;
      continue;
    case OP_BRANCH:
    case OP_BRANCH_ZERO:
    case OP_JUMP:
    case OP_CONTINUE:
    case OP_PAUSE:
    case OP_SYSTEM_CALL:
    case OP_STOP:
      return op;
    default:
      __builtin_unreachable();
    }
  }
}

// Whether the last operation of a block branches.
HOT bool is_taken(const struct cpu *cpu, const struct op *op) {
  if (op->kind == OP_BRANCH)
    return condition_holds(op->detail, cpu->flags);
  if (op->kind == OP_BRANCH_ZERO)
    return !(cpu->registers[op->a] << op->spare);
  return op->kind == OP_JUMP;
}

HOT void prefetch(const struct block *block) {
  __builtin_prefetch(block);
  __builtin_prefetch((const void *)((uintptr_t)block + 64));
  __builtin_prefetch((const void *)((uintptr_t)block + 128));
}

// A thread spins if it comes back to a block with nothing changed. Looking at the first return to
// where it was after 64, 128, 256 and so on operations finds that early and costs next to nothing.
struct spin_watch {
  size_t next_work;
  uint64_t address, digest;
  struct cpu cpu;
};

static bool is_spinning(struct spin_watch *watch, const struct interpreter *interpreter,
                        uint64_t address) {
  if (address == watch->address) {
    watch->address = 0;
    if (watch->digest == interpreter->pages->digest &&
        !memcmp(&watch->cpu, interpreter->cpu, sizeof watch->cpu))
      return true;
  }
  if (interpreter->work >= watch->next_work) {
    watch->next_work = 2 * interpreter->work;
    watch->address = address;
    watch->digest = interpreter->pages->digest;
    watch->cpu = *interpreter->cpu;
  }
  return false;
}

HOT uint32_t time_taken(struct clock clock, const struct interpreter *interpreter) {
  return later(clock.now, clock.finished) +
         interpreter->pages->fault_count * interpreter->pipeline.costs.page_fault;
}

// Times the branch that ends the block at `address`, and notes if it is likely to be mispredicted.
HOT void time_branch(struct pipeline *pipeline, struct clock *clock, struct block *block,
                     const struct op *op, uint64_t address, uint64_t next,
                     struct sprof_burst *burst) {
  uint32_t resolved = later(pipeline_issue(pipeline, clock, op),
                            pipeline->times.ready[op->kind == OP_BRANCH ? FLAGS : ZERO]);
  pipeline_wait_for_window(pipeline, clock, block->op_count);
  bool is_predicted = op->kind == OP_BRANCH || (is_indirect(op) && op->detail != SPROF_RUN_RETURN);
  if (is_predicted && op->kind == OP_JUMP)
    clock->now += pipeline->costs.indirect_branch;
  if (pipeline_branch(pipeline, clock, block, is_predicted, next - address, resolved + CYCLE) &&
      op->kind == OP_BRANCH)
    sprof_push(&burst->observations,
               (struct sprof_observation){address + op->start, 0, SPROF_NOTE_MISPREDICTION, 1});
}

static void begin(struct interpreter *interpreter, struct sprof_burst *burst) {
  interpreter->work = burst->observations.count = 0;
  interpreter->watched.count = 0;
  interpreter->failed = NULL;
  interpreter->met_unknown = interpreter->has_recalled = interpreter->has_assumed = false;
  interpreter->last_call = (struct system_call){0};
  sprof_reserve(&burst->runs, MAX_WORK + 1);
}

// `run` is the burst's last, and `is_whole` whether its time is used up.
static struct emulation finish(struct interpreter *interpreter, struct sprof_burst *burst,
                               const struct sprof_run *run, uint32_t time, bool is_whole) {
  burst->runs.count = (size_t)(run - burst->runs.items) + !!run->last;
  if (burst->runs.count)
    burst->runs.items[burst->runs.count - 1].end = SPROF_RUN_STOP;
  struct emulation emulation = {END_AT_OBSTACLE, time / NANOSECOND + 1,
                                interpreter->next_address + SYSCALL_SIZE,
                                interpreter->cpu->registers[RSP], &interpreter->watched};
  if (interpreter->failed && interpreter->failed->kind == OP_SYSTEM_CALL)
    emulation.end = END_AT_CALL;
  else if (is_whole || interpreter->has_assumed)
    emulation.end = END_OF_TIME;
  else if (interpreter->met_unknown || interpreter->has_recalled)
    emulation.end = END_AT_UNKNOWN;
  return emulation;
}

struct emulation sprof_interpreter_run(struct interpreter *interpreter, uint64_t address,
                                       uint32_t nanoseconds, struct sprof_burst *burst) {
  struct cpu *cpu = interpreter->cpu;
  struct pages *pages = interpreter->pages;
  struct clock clock = {0};
  struct spin_watch watch = {.next_work = 64};
  struct block **guess = guess_for(&interpreter->blocks, address);
  uint32_t time_limit = nanoseconds * NANOSECOND;
  const uint64_t sampled = address;
  bool is_waiting = false;
  begin(interpreter, burst);
  struct sprof_run *run = burst->runs.items; // has no `last` until one of its instructions has run
  *run = (struct sprof_run){.begin = address};

  // The upper half of the addresses is the kernel's. Code there could also run on into address 0.
  while ((int64_t)address > 0 && time_taken(clock, interpreter) < time_limit &&
         has_work_left(interpreter) && !is_waiting) {
    struct block *block = block_at(&interpreter->blocks, pages, address, guess);
    if (!block || (interpreter->has_recalled && !block->proven))
      break;
    prefetch(block->successors[0]);
    prefetch(block->successors[1]);
    interpreter->work += block->op_count;
    cpu->registers[BLOCK_ADDRESS] = address;
    interpreter->waited = waited_load(block, address, sampled);
    const struct op *op = run_block(interpreter, cpu, pages, &clock, block->ops);
    if (op->kind < OP_BRANCH ||
        (op->kind > OP_PAUSE && (op->kind == OP_STOP || !assume_call(interpreter)))) {
      interpreter->failed = op;
      run->last = op->start ? address + op->previous : run->last;
      address += op->start;
      break;
    }
    run->last = address + op->start;
    bool taken = is_taken(cpu, op), is_first = !clock.issued;
    uint64_t next = taken ? cpu->registers[op->b] + op->value : address + block->size;
    block->proven |= !(interpreter->has_recalled | interpreter->has_assumed) << taken;
    bool is_proven = !interpreter->has_recalled || block->proven >> taken & 1;
    if (!is_proven && !is_first)
      break;
    time_branch(&interpreter->pipeline, &clock, block, op, address, next, burst);
    if (!is_proven) {
      // The first block begins inside another, and so has no record. It is left out.
      *run = (struct sprof_run){.begin = next};
    } else if (op->kind == OP_JUMP || next != address + block->size) {
      run->end = op->kind == OP_JUMP ? op->detail : SPROF_RUN_JUMP;
      run->third_argument = cpu->registers[RDX];
      *++run = (struct sprof_run){.begin = next};
    }
    address = next;
    guess = guess_after(&interpreter->blocks, block, op, taken, address);
    is_waiting = op->kind == OP_PAUSE || is_spinning(&watch, interpreter, address);
  }
  interpreter->next_address = address;
  uint32_t time = time_taken(clock, interpreter);
  return finish(interpreter, burst, run, time, is_waiting || time >= time_limit);
}
