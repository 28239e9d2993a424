#include "interpreter.h"

#include <string.h>
#include <sys/param.h>

#include "arithmetic.h"
#include "calling_convention.h"
#include "host.h"
#include "profile/note.h"
#include "registers.h"
#include "waited.h"

#define RARELY(condition) __builtin_expect(!!(condition), 0)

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

// How far a burst has got. It never leaves sprof_interpreter_run, and so can stay in registers.
struct walk {
  struct interpreter *interpreter;
  struct clock clock;
  uint64_t address;             // of the block
  struct block *block, **guess; // the latter is for the next
  struct sprof_run *run;        // has no `last` until one of its instructions has run
};

// What the kernel's work costs the thread in user mode. A system call leaves the caches of code and
// the predictor cold.
static uint32_t time_lost_to_kernel(const struct interpreter *interpreter, bool is_at_call) {
  bool is_near_call = is_at_call || interpreter->follows_call || interpreter->has_assumed;
  const struct pipeline_costs *costs = &interpreter->pipeline.costs;
  return interpreter->pages->fault_count * costs->page_fault +
         is_near_call * interpreter->distinct_blocks * costs->cold_block +
         interpreter->follows_call * costs->system_call;
}

// A thread spins if it comes back to a block with nothing changed. Looking at the first return to
// where it was after 64, 128, 256 and so on operations finds that early and costs next to nothing.
static bool is_spinning(struct interpreter *interpreter, uint64_t address) {
  struct spin_watch *watch = &interpreter->spin_watch;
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

// Looks at all limits, and decides when to do so again.
static bool may_go_on(struct interpreter *interpreter, uint64_t address, uint32_t time) {
  enum { WORK_BETWEEN_LOOKS = 512 };
  uint32_t lost = time_lost_to_kernel(interpreter, false);
  interpreter->is_whole |=
      time + lost >= interpreter->time_limit || is_spinning(interpreter, address);
  if (interpreter->is_whole || !has_work_left(interpreter))
    return false;
  interpreter->next_look.time = interpreter->time_limit - lost;
  interpreter->next_look.work =
      MIN(MIN(interpreter->work + WORK_BETWEEN_LOOKS, interpreter->spin_watch.next_work),
          interpreter->work_limit - interpreter->pages->read_count * PAGE_WORK);
  if (interpreter->watched.count == MAX_WATCHED_ACCESSES)
    interpreter->sampled = 0;
  return true;
}

HOT void prefetch(const struct block *block) {
  __builtin_prefetch(block);
  __builtin_prefetch((const void *)((uintptr_t)block + 64));
  __builtin_prefetch((const void *)((uintptr_t)block + 128));
}

// False if the burst ends here.
HOT bool enter_block(struct walk *walk, struct cpu *cpu, struct pages *pages) {
  struct interpreter *interpreter = walk->interpreter;
  uint64_t address = walk->address;
  if (RARELY(interpreter->work >= interpreter->next_look.work ||
             walk->clock.finished >= interpreter->next_look.time ||
             address == interpreter->spin_watch.address) &&
      !may_go_on(interpreter, address, later(walk->clock.now, walk->clock.finished)))
    return false;
  struct block *block = walk->block = block_at(&interpreter->blocks, pages, address, walk->guess);
  if (RARELY(!block || (interpreter->may_be_astray && !block->proven)))
    return false;
  prefetch(block->successors[0]);
  prefetch(block->successors[1]);
  interpreter->work += block->op_count;
  interpreter->distinct_blocks += block->burst != (uint8_t)pages->burst;
  block->burst = (uint8_t)pages->burst;
  cpu->registers[BLOCK_ADDRESS] = address;
  interpreter->waited = waited_load(block, address, interpreter->sampled);
  return true;
}

// Times the branch that ends the block, and notes if it is likely to be mispredicted.
HOT void time_branch(struct walk *walk, const struct op *op, enum op_kind kind,
                     enum jump_variant variant, uint64_t distance, uint32_t decided) {
  struct interpreter *interpreter = walk->interpreter;
  struct pipeline *pipeline = &interpreter->pipeline;
  struct clock *clock = &walk->clock;
  clock->now += pipeline->costs.issue;
  uint32_t resolved = later(clock->now, decided);
  pipeline_wait_for_window(pipeline, clock, interpreter->work);
  bool is_indirect = kind == OP_JUMP && variant == INDIRECT_JUMP;
  clock->now += is_indirect ? pipeline->costs.indirect_branch : 0;
  if ((kind == OP_BRANCH || is_indirect) &&
      pipeline_predict(pipeline, clock, walk->block, distance, resolved + CYCLE) && !is_indirect)
    sprof_push(
        &interpreter->burst->observations,
        (struct sprof_observation){walk->address + op->start, 0, SPROF_NOTE_MISPREDICTION, 1});
}

HOT struct block **guess_after_jump(struct blocks *blocks, struct block *block, const struct op *op,
                                    enum jump_variant variant, uint64_t next) {
  if (variant == RETURN_JUMP)
    return guess_for_return(blocks, next);
  if (variant == DIRECT_CALL || (variant == INDIRECT_JUMP && op->detail == SPROF_RUN_CALL))
    expect_return(blocks, block);
  return variant == INDIRECT_JUMP ? guess_for(blocks, next) : &block->successors[1];
}

// Follows `op`, the block's last, whose kind and variant are given so that they can be constants.
// False if the burst ends here.
HOT bool leave_block(struct walk *walk, struct cpu *cpu, const struct op *op, enum op_kind kind,
                     enum jump_variant variant, bool taken) {
  struct interpreter *interpreter = walk->interpreter;
  struct block *block = walk->block;
  uint64_t address = walk->address;
  const uint32_t *ready = interpreter->pipeline.times.ready;
  uint32_t decided = ready[kind == OP_BRANCH ? FLAGS : kind == OP_JUMP ? op->b : op->a];
  walk->run->last = address + op->start;
  bool is_proven = true;
  if (RARELY(decided >= DOUBTFUL || interpreter->may_be_astray)) {
    interpreter->may_be_astray = true;
    if (kind == OP_BRANCH && decided >= DOUBTFUL && block->proven == 1 << !taken)
      taken = !taken;
    is_proven = block->proven >> taken & 1;
    if (!is_proven && interpreter->work != block->op_count)
      return false;
  } else {
    block->proven |= !interpreter->has_assumed << taken;
  }
  uint64_t next = taken ? cpu->registers[op->b] + op->value : address + block->size;
  time_branch(walk, op, kind, variant, next - address, decided);
  if (!is_proven) {
    // The first block begins inside another, and so has no record. It is left out.
    interpreter->left_out = *walk->run;
    *walk->run = (struct sprof_run){.begin = next};
  } else if (kind == OP_JUMP || (taken && next != address + block->size)) {
    pipeline_take_branch(&interpreter->pipeline, &walk->clock, block, next - address);
    walk->run->end = kind == OP_JUMP ? op->detail : SPROF_RUN_JUMP;
    walk->run->third_argument = cpu->registers[RDX];
    if (kind == OP_JUMP && variant >= RETURN_JUMP)
      observe_indirect_jump(&interpreter->library_calls, cpu, walk->run, next, interpreter->pages,
                            interpreter->burst);
    if (kind == OP_JUMP && (variant == DIRECT_CALL ||
                            (variant == INDIRECT_JUMP && (op->detail == SPROF_RUN_CALL ||
                                                          is_stub(walk->run, interpreter->burst)))))
      observe_entry(&interpreter->entries, cpu, next, interpreter->burst);
    walk->run++;
    walk->run->begin = next;
    walk->run->last = 0;
  }
  walk->guess = kind == OP_JUMP ? guess_after_jump(&interpreter->blocks, block, op, variant, next)
                                : &block->successors[taken];
  walk->address = next;
  return true;
}

static void begin(struct interpreter *interpreter, uint64_t address, uint32_t nanoseconds,
                  struct sprof_burst *burst) {
  interpreter->burst = burst;
  interpreter->sampled = address;
  interpreter->time_limit = nanoseconds * NANOSECOND;
  interpreter->work = interpreter->next_look.work = burst->observations.count = 0;
  interpreter->spin_watch.address = 0;
  interpreter->spin_watch.next_work = 64;
  interpreter->watched.count = interpreter->distinct_blocks = 0;
  interpreter->failed = NULL;
  interpreter->left_out.last = 0;
  interpreter->entries.count = 0;
  library_calls_begin_burst(&interpreter->library_calls);
  interpreter->met_unknown = interpreter->has_recalled = interpreter->has_assumed = false;
  interpreter->is_whole = interpreter->may_be_astray = false;
  interpreter->last_call = (struct system_call){0};
  sprof_reserve(&burst->runs, MAX_WORK + 1);
  *burst->runs.items = (struct sprof_run){.begin = address};
}

// `run` is the burst's last.
static struct emulation finish(struct interpreter *interpreter, const struct sprof_run *run,
                               struct clock clock) {
  struct sprof_burst *burst = interpreter->burst;
  sprof_selects_report(&interpreter->pipeline.selects, burst);
  burst->runs.count = (size_t)(run - burst->runs.items) + !!run->last;
  if (!burst->runs.count && interpreter->left_out.last)
    burst->runs.items[burst->runs.count++] = interpreter->left_out;
  if (burst->runs.count)
    burst->runs.items[burst->runs.count - 1].end = SPROF_RUN_STOP;
  bool is_at_call = interpreter->failed && interpreter->failed->kind == OP_SYSTEM_CALL;
  uint32_t time = later(clock.now, clock.finished) + time_lost_to_kernel(interpreter, is_at_call);
  struct emulation emulation = {END_AT_OBSTACLE, time / NANOSECOND + 1,
                                interpreter->next_address + SYSCALL_SIZE,
                                interpreter->cpu->registers[RSP], &interpreter->watched};
  if (is_at_call)
    emulation.end = END_AT_CALL;
  else if (interpreter->is_whole || time >= interpreter->time_limit || interpreter->has_assumed)
    emulation.end = END_OF_TIME;
  else if (interpreter->met_unknown || interpreter->has_recalled)
    emulation.end = END_AT_UNKNOWN;
  return emulation;
}

// What a handler is made of. These are macros, so that each computes only what it needs.
#define A r[op->a]
#define B (r[op->b] + op->value)
#define AT (A + (r[op->b] << op->detail) + op->value)
#define START pipeline_issue(pipeline, &walk.clock, op)
#define FINISH(end) clock_finish(&walk.clock, (end))
#define RESULT(value, end) (set_register(&r[op->to], spare, (value)), ready[op->to] = FINISH(end))
#define PLAIN(value) RESULT((value), START + CYCLE)
#define WITH_FLAGS(value) RESULT((value), ready[FLAGS] = START + CYCLE)
#define LOADED(resource) ready[resource] = FINISH(pipeline_load(pipeline, address, START))
#define STORED(resource) FINISH(pipeline_store(pipeline, address, later(START, ready[resource])))
#define REQUIRE(call)                                                                              \
  if (RARELY(!(call)))                                                                             \
  goto failed
#define LEAVE(kind, variant, taken)                                                                \
  if (leave_block(&walk, cpu, op, kind, variant, taken))                                           \
    goto next_block;                                                                               \
  else                                                                                             \
    goto end

// Each handler jumps to the next by itself, which the processor predicts better than one shared
// jump. The comment in assembly keeps the compiler from merging them again.
#define HANDLER(label, spare_bits, ...)                                                            \
  label : {                                                                                        \
    __attribute__((unused)) const unsigned spare = (spare_bits);                                   \
    __VA_ARGS__;                                                                                   \
    const void *handler = handlers[(++op)->handler];                                               \
    __asm__ volatile("# " #label : "+r"(handler));                                                 \
    goto *handler;                                                                                 \
  }
#define FOR_ANY_WIDTH(kind, ...) HANDLER(do_##kind, op->spare, __VA_ARGS__)
#define FOR_EACH_WIDTH(kind, ...)                                                                  \
  HANDLER(do_##kind##_64, 0, __VA_ARGS__)                                                          \
  HANDLER(do_##kind##_32, 32, __VA_ARGS__)                                                         \
  HANDLER(do_##kind##_16, 48, __VA_ARGS__)                                                         \
  HANDLER(do_##kind##_8, 56, __VA_ARGS__)

// Rows of the table of handlers, for the four variants of a kind.
#define VARIANTS(kind, a, b, c, d)                                                                 \
  [kind] = &&a, [kind + 64] = &&b, [kind + 128] = &&c, [kind + 192] = &&d
#define SHARED(kind, label) VARIANTS(kind, label, label, label, label)
#define ANY_WIDTH(kind) SHARED(kind, do_##kind)
#define EACH_WIDTH(kind)                                                                           \
  VARIANTS(kind, do_##kind##_64, do_##kind##_32, do_##kind##_16, do_##kind##_8)

// NOLINTNEXTLINE(readability-function-size): handlers can jump to each other only within a function
struct emulation sprof_interpreter_run(struct interpreter *interpreter, uint64_t address,
                                       uint32_t nanoseconds, struct sprof_burst *burst) {
  // clang-format off
  static const void *const handlers[UINT8_MAX + 1] = {
      EACH_WIDTH(OP_MOVE), EACH_WIDTH(OP_ADDRESS), EACH_WIDTH(OP_EXTEND), EACH_WIDTH(OP_SIGNED),
      ANY_WIDTH(OP_GET_HIGH), ANY_WIDTH(OP_SET_HIGH), EACH_WIDTH(OP_LOAD), EACH_WIDTH(OP_STORE),
      ANY_WIDTH(OP_PUSH), ANY_WIDTH(OP_POP), EACH_WIDTH(OP_ADD), EACH_WIDTH(OP_SUBTRACT),
      ANY_WIDTH(OP_STEP), EACH_WIDTH(OP_AND), EACH_WIDTH(OP_OR), EACH_WIDTH(OP_XOR),
      ANY_WIDTH(OP_NOT), ANY_WIDTH(OP_MULTIPLY), EACH_WIDTH(OP_LEFT), EACH_WIDTH(OP_RIGHT),
      EACH_WIDTH(OP_RIGHT_SIGNED), ANY_WIDTH(OP_BIT), ANY_WIDTH(OP_SELECT),
      SHARED(OP_CONDITION, do_OP_SELECT), ANY_WIDTH(OP_BIT_WORD), ANY_WIDTH(OP_FETCH),
      SHARED(OP_FETCH_ANY, do_OP_FETCH), ANY_WIDTH(OP_DEPOSIT), SHARED(OP_DEPOSIT_ANY, do_OP_DEPOSIT),
      ANY_WIDTH(OP_NATIVE), SHARED(OP_STRING, rare), SHARED(OP_GATHER, rare),
      SHARED(OP_SCATTER, rare), SHARED(OP_DIRECTION, rare), SHARED(OP_ZERO_UPPER, rare),
      SHARED(OP_GET_MXCSR, rare), SHARED(OP_SET_MXCSR, rare), SHARED(OP_FENCE, rare),
      SHARED(OP_BRANCH, branch), SHARED(OP_BRANCH_ZERO, other_end),
      VARIANTS(OP_JUMP, direct_jump, direct_call, return_jump, indirect_jump),
      SHARED(OP_CONTINUE, other_end), SHARED(OP_PAUSE, other_end),
      SHARED(OP_SYSTEM_CALL, other_end), SHARED(OP_STOP, failed)};
  struct cpu *cpu = interpreter->cpu;
  struct pages *pages = interpreter->pages;
  struct pipeline *pipeline = &interpreter->pipeline;
  uint64_t *r = cpu->registers;
  uint32_t *ready = pipeline->times.ready;
  const struct op *op;
  begin(interpreter, address, nanoseconds, burst);
  struct walk walk = {.interpreter = interpreter, .address = address,
                      .guess = guess_for(&interpreter->blocks, address), .run = burst->runs.items};
next_block:
  if (!enter_block(&walk, cpu, pages))
    goto end;
  op = walk.block->ops;
  goto *handlers[op->handler];

  FOR_EACH_WIDTH(OP_MOVE, RESULT(B, later(walk.clock.now += pipeline->costs.issue, ready[op->b])))
  FOR_EACH_WIDTH(OP_ADDRESS, PLAIN(AT))
  FOR_EACH_WIDTH(OP_EXTEND, PLAIN(B & width_mask(op->detail)))
  FOR_EACH_WIDTH(OP_SIGNED, PLAIN((uint64_t)sign_extend(B, op->detail)))
  FOR_ANY_WIDTH(OP_GET_HIGH, PLAIN(B >> 8 & 0xff))
  FOR_ANY_WIDTH(OP_SET_HIGH, PLAIN((A & ~UINT64_C(0xff00)) | (B & 0xff) << 8))
  FOR_EACH_WIDTH(OP_LOAD,
    REQUIRE(load(interpreter, pages, address = AT, spare, &r[op->to]));
    watch_load(interpreter, op, address);
    LOADED(op->to))
  FOR_EACH_WIDTH(OP_STORE,
    REQUIRE(store(pages, address = AT, spare, r[op->to]));
    STORED(op->to))
  FOR_ANY_WIDTH(OP_PUSH,
    REQUIRE(store(pages, address = r[RSP] - 8, 0, B));
    r[RSP] = address;
    FINISH(pipeline_store(pipeline, address, START)))
  FOR_ANY_WIDTH(OP_POP,
    uint64_t value;
    REQUIRE(load(interpreter, pages, address = r[RSP], 0, &value));
    r[RSP] = address + 8;
    r[op->to] = value;
    ready[op->to] = FINISH(pipeline_load(pipeline, address, walk.clock.now += pipeline->costs.issue)))
  FOR_EACH_WIDTH(OP_ADD, WITH_FLAGS(add(cpu, A, B, spare)))
  FOR_EACH_WIDTH(OP_SUBTRACT, WITH_FLAGS(subtract(cpu, A, B, spare)))
  FOR_ANY_WIDTH(OP_STEP, WITH_FLAGS(step(cpu, A, B, spare)))
  FOR_EACH_WIDTH(OP_AND, WITH_FLAGS(bitwise_and(cpu, A, B, spare)))
  FOR_EACH_WIDTH(OP_OR, WITH_FLAGS(bitwise_or(cpu, A, B, spare)))
  FOR_EACH_WIDTH(OP_XOR, WITH_FLAGS(bitwise_xor(cpu, A, B, spare)))
  FOR_ANY_WIDTH(OP_NOT, PLAIN(~A))
  FOR_ANY_WIDTH(OP_MULTIPLY, RESULT(multiply(cpu, A, B, spare), ready[FLAGS] = START + MULTIPLICATION))
  FOR_EACH_WIDTH(OP_LEFT, WITH_FLAGS(shift(cpu, OP_LEFT, A, B, spare)))
  FOR_EACH_WIDTH(OP_RIGHT, WITH_FLAGS(shift(cpu, OP_RIGHT, A, B, spare)))
  FOR_EACH_WIDTH(OP_RIGHT_SIGNED, WITH_FLAGS(shift(cpu, OP_RIGHT_SIGNED, A, B, spare)))
  FOR_ANY_WIDTH(OP_BIT, WITH_FLAGS(change_bit(cpu, op->detail, A, B, spare)))
  FOR_ANY_WIDTH(OP_SELECT,
    bool holds = condition_holds(op->detail, cpu->flags);
    uint32_t done = pipeline_select(pipeline, &walk.clock, op, r[BLOCK_ADDRESS] + op->start, holds);
    RESULT(op->kind == OP_CONDITION ? holds : holds ? B : A, done))
  FOR_ANY_WIDTH(OP_BIT_WORD,
    r[op->to] = A + word_of_bit(B, spare);
    ready[op->to] = START)
  FOR_ANY_WIDTH(OP_FETCH,
    REQUIRE(fetch(interpreter, op, address = AT));
    watch_load(interpreter, op, address);
    LOADED(SCRATCH))
  FOR_ANY_WIDTH(OP_DEPOSIT,
    REQUIRE(deposit(interpreter, op, address = AT));
    STORED(SCRATCH))
  FOR_ANY_WIDTH(OP_NATIVE,
    REQUIRE(run_native(interpreter, op));
    FINISH(pipeline_native(pipeline, &op->stub->dataflow, START)))
  HANDLER(rare, 0,
    uint32_t now = walk.clock.now;
    bool is_done = do_rare(interpreter, op, &now);
    FINISH(walk.clock.now = now);
    REQUIRE(is_done))
  // clang-format on

branch:
  if (condition_holds(op->detail, cpu->flags)) {
    LEAVE(OP_BRANCH, 0, true);
  }
  LEAVE(OP_BRANCH, 0, false);
direct_jump:
  LEAVE(OP_JUMP, DIRECT_JUMP, true);
direct_call:
  LEAVE(OP_JUMP, DIRECT_CALL, true);
return_jump:
  LEAVE(OP_JUMP, RETURN_JUMP, true);
indirect_jump:
  LEAVE(OP_JUMP, INDIRECT_JUMP, true);
other_end:
  REQUIRE(op->kind != OP_SYSTEM_CALL || assume_call(interpreter));
  if (op->kind == OP_PAUSE) {
    interpreter->is_whole = true;
    interpreter->next_look.work = 0;
  }
  LEAVE(OP_CONTINUE, 0, op->kind == OP_BRANCH_ZERO && !(A << op->spare));
failed:
  interpreter->failed = op;
  walk.run->last = op->start ? walk.address + op->previous : walk.run->last;
  walk.address += op->start;
end:
  interpreter->next_address = walk.address;
  return finish(interpreter, walk.run, walk.clock);
}
