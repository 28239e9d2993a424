// The handlers of operations, and the jumps from one to the next.
#include "interpreter.h"

#include "arithmetic.h"
#include "operations.h"
#include "walk.h"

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
