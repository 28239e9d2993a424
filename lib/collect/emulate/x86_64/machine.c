#include "machine.h"

#include <string.h>

#include "arithmetic.h"
#include "host.h"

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

HOT bool push(struct machine *machine, uint64_t value) {
  uint64_t *rsp = &machine->cpu->registers[RSP];
  if (!store(&machine->pages, *rsp - 8, 0, value))
    return false;
  *rsp -= 8;
  return true;
}

HOT bool pop(struct machine *machine, uint64_t *to) {
  uint64_t *rsp = &machine->cpu->registers[RSP], value;
  if (!load(&machine->pages, *rsp, 0, &value))
    return false;
  *rsp += 8;
  *to = value;
  return true;
}

static bool transfer(struct machine *machine, const struct op *op, uint64_t address) {
  bool fetches = op->kind == OP_FETCH || op->kind == OP_FETCH_ANY;
  return sprof_pages_copy(&machine->pages, address, machine->blocks.stubs.scratch, op->to,
                          fetches ? ACCESS_READ : ACCESS_WRITE) ||
         op->kind == OP_FETCH_ANY || op->kind == OP_DEPOSIT_ANY;
}

static void zero_upper(struct cpu *cpu, size_t from) {
  for (size_t i = 0; i < 16; i++) {
    memset(cpu->vectors[i] + 16, 0, VECTOR_SIZE - 16);
    if (!from)
      memset(cpu->vectors[i], 0, 16);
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

// Returns the operation that ended the block, or the one that failed. Appends to *accesses.
// NOLINTNEXTLINE(readability-function-size): a second switch would cost a second dispatch
HOT const struct op *run_block(struct machine *machine, const struct op *op, uint64_t **accesses) {
  struct cpu *cpu = machine->cpu;
  struct pages *pages = &machine->pages;
  uint64_t *r = cpu->registers;
// Macros, so that each case computes only what it needs.
#define A r[op->a]
#define B (r[op->b] + op->value)
#define AT (A + (r[op->b] << op->detail) + op->value)
#define TRACED(address) (*(*accesses)++ = (address))
#define RESULT(value)                                                                              \
  set_register(&r[op->to], op->spare, (value));                                                    \
  continue
#define ATTEMPT(call)                                                                              \
  if (call)                                                                                        \
    continue;                                                                                      \
  return op
  for (;; op++) {
    switch ((enum op_kind)op->kind) {
    case OP_MOVE:
      RESULT(B);
    case OP_ADDRESS:
      RESULT(AT);
    case OP_EXTEND:
      RESULT(B & width_mask(op->detail));
    case OP_SIGNED:
      RESULT((uint64_t)sign_extend(B, op->detail));
    case OP_GET_HIGH:
      RESULT(B >> 8 & 0xff);
    case OP_SET_HIGH:
      RESULT((A & ~UINT64_C(0xff00)) | (B & 0xff) << 8);
    case OP_LOAD:
      ATTEMPT(load(pages, TRACED(AT), op->spare, &r[op->to]));
    case OP_STORE:
      ATTEMPT(store(pages, TRACED(AT), op->spare, r[op->to]));
    case OP_PUSH:
      TRACED(r[RSP] - 8);
      ATTEMPT(push(machine, B));
    case OP_POP:
      TRACED(r[RSP]);
      ATTEMPT(pop(machine, &r[op->to]));
    case OP_ADD:
      RESULT(add(cpu, A, B, op->spare));
    case OP_SUBTRACT:
      RESULT(subtract(cpu, A, B, op->spare));
    case OP_STEP:
      RESULT(step(cpu, A, B, op->spare));
    case OP_AND:
      RESULT(with_flags(cpu, A & B, op->spare, false, false));
    case OP_OR:
      RESULT(with_flags(cpu, A | B, op->spare, false, false));
    case OP_XOR:
      RESULT(with_flags(cpu, A ^ B, op->spare, false, false));
    case OP_NOT:
      RESULT(~A);
    case OP_MULTIPLY:
      RESULT(multiply(cpu, A, B, op->spare));
    case OP_LEFT:
      RESULT(shift(cpu, OP_LEFT, A, B, op->spare));
    case OP_RIGHT:
      RESULT(shift(cpu, OP_RIGHT, A, B, op->spare));
    case OP_RIGHT_SIGNED:
      RESULT(shift(cpu, OP_RIGHT_SIGNED, A, B, op->spare));
    case OP_BIT:
      RESULT(change_bit(cpu, op->detail, A, B, op->spare));
    case OP_SELECT:
      RESULT(condition_holds(op->detail, cpu->flags) ? B : A);
    case OP_CONDITION:
      RESULT(condition_holds(op->detail, cpu->flags));
    case OP_BIT_WORD:
      r[op->to] = A + word_of_bit(B, op->spare);
      continue;
    case OP_FETCH:
    case OP_FETCH_ANY:
    case OP_DEPOSIT:
    case OP_DEPOSIT_ANY:
      ATTEMPT(transfer(machine, op, TRACED(AT)));
    case OP_NATIVE:
      ATTEMPT(stub_run(op->stub, cpu));
    case OP_STRING:
      ATTEMPT(sprof_machine_string(machine, op, (*accesses)++));
    case OP_GATHER:
    case OP_SCATTER:
      ATTEMPT(sprof_machine_lanes(machine, op));
    case OP_DIRECTION:
      cpu->backwards = (uint32_t)op->value;
      continue;
    case OP_ZERO_UPPER:
      zero_upper(cpu, op->value);
      continue;
    case OP_GET_MXCSR:
      RESULT(sprof_host_get_mxcsr(cpu));
    case OP_SET_MXCSR:
      sprof_host_set_mxcsr(cpu, (uint32_t)B);
      continue;
    case OP_FENCE:
      continue;
    case OP_BRANCH:
    case OP_BRANCH_ZERO:
    case OP_JUMP:
    case OP_CONTINUE:
    case OP_PAUSE:
    case OP_STOP:
      return op;
    default:
      __builtin_unreachable();
    }
  }
}

// A thread spins if it comes back to a block with nothing changed. Looking at the first return to
// the block of step 16, 32, 64 and so on finds that early and costs next to nothing.
struct spin_watch {
  size_t next_step;
  uint64_t address, digest;
  struct cpu cpu;
};

static bool is_spinning(struct spin_watch *watch, const struct machine *machine, uint64_t address) {
  if (address == watch->address) {
    watch->address = 0;
    if (watch->digest == machine->pages.digest &&
        !memcmp(&watch->cpu, machine->cpu, sizeof watch->cpu))
      return true;
  }
  if (machine->trace.step_count == watch->next_step) {
    watch->next_step *= 2;
    watch->address = address;
    watch->digest = machine->pages.digest;
    watch->cpu = *machine->cpu;
  }
  return false;
}

void sprof_machine_run(struct machine *machine, uint64_t address) {
  struct trace *trace = &machine->trace;
  struct cpu *cpu = machine->cpu;
  uint64_t *accesses = trace->accesses;
  struct spin_watch watch = {.next_step = 16};
  struct block **guess = guess_for(&machine->blocks, address);
  machine->work = trace->step_count = 0;
  trace->failed = NULL;
  trace->is_waiting = false;

  // The upper half of the addresses is the kernel's. Code there could also run on into address 0.
  while ((int64_t)address > 0 && has_work_left(machine) && !trace->is_waiting) {
    struct block *block = block_at(&machine->blocks, &machine->pages, address, guess);
    if (!block)
      break;
    prefetch(block->successors[0]);
    prefetch(block->successors[1]);
    struct step *step = &trace->steps[trace->step_count++];
    *step = (struct step){address, block, 0};
    machine->work += block->op_count;
    cpu->registers[BLOCK_ADDRESS] = address;
    const struct op *op = run_block(machine, block->ops, &accesses);
    if (op->kind < OP_BRANCH || op->kind == OP_STOP) {
      trace->failed = op;
      address += op->start;
      break;
    }
    step->third_argument = cpu->registers[RDX];
    bool taken = is_taken(cpu, op);
    address = taken ? cpu->registers[op->b] + op->value : address + block->size;
    guess = is_indirect(op) ? guess_for(&machine->blocks, address) : &block->successors[taken];
    trace->is_waiting = op->kind == OP_PAUSE || is_spinning(&watch, machine, address);
  }
  trace->next_address = address;
}
