// Notes: what was observed at a statement besides how often it ran. Only a kind's observer and the
// step that uses it know what its values mean; all code between them goes by the table of kinds.
#ifndef SPROF_PROFILE_NOTE_H
#define SPROF_PROFILE_NOTE_H

#include "call_notes.h"
#include "symbol.h"

// Notes add up by kind and value. Profiles keep those of kinds that a release does not know.
struct sprof_note {
  uint32_t kind;
  uint64_t value, count;
};

static inline int sprof_note_compare(const struct sprof_note *a, const struct sprof_note *b) {
  return a->kind != b->kind ? SPROF_ORDER(a->kind, b->kind) : SPROF_ORDER(a->value, b->value);
}

// Profiles store these numbers.
enum {
  SPROF_NOTE_SIZE = 1,          // that a call to copy, fill or compare memory was given
  SPROF_NOTE_MISPREDICTION = 2, // the value is 0
  // Under DWARF's keys, where one line and column holds loops, as a macro's does: the runs of the
  // busiest code that lies in `value` of them.
  SPROF_NOTE_LOOP = 3,
  // There too: the rounds of loop I, from 0, of the N outermost ones. The value is 256 N + I.
  SPROF_NOTE_SIBLING_LOOP = 4,
  SPROF_NOTE_EXECUTIONS = 5, // of the instructions of a statement that has its own key; value 0
  // Of a conditional move, with the value 0: the mispredictions of a branch in its place, and the
  // cycles for which its result waited for the condition alone.
  SPROF_NOTE_SELECT_MISS = 6,
  SPROF_NOTE_SELECT_WAIT = 7,
  // On calls of the C library. call_notes.h has their values.
  SPROF_NOTE_ENDING = 10,          // of a comparison
  SPROF_NOTE_LENGTH = 11,          // of a string
  SPROF_NOTE_POSITION = 12,        // at which a search of memory ended
  SPROF_NOTE_STRING_POSITION = 13, // the same for a string
  SPROF_NOTE_DOUBLES = 14,         // the class of a mathematical function's arguments
  SPROF_NOTE_FLOATS = 15,
  SPROF_NOTE_LETTER = 16, // the argument was some letter of ASCII; the value is 0
  // These count nanoseconds in which the timer found a load unfinished, by how its address moved.
  SPROF_NOTE_STRIDE = 20,  // in equal steps: twice their bytes, plus 1 if they go backward
  SPROF_NOTE_DRIFT = 21,   // in short, unequal steps one way: likewise, by log2 of their mean
  SPROF_NOTE_SCATTER = 22, // far and wide; the value is 0
  // The weight of the bursts that saw those, by log2 of the micro-operations between two steps.
  SPROF_NOTE_INTERVAL = 23,
  // These stay in recordings, and are summed up as a profile's costs. The value is 0.
  SPROF_NOTE_TIME = 24,       // the nanoseconds of samples at any instruction
  SPROF_NOTE_FAULT_TIME = 25, // those of the page faults in bursts from there
  // On integer divisions.
  SPROF_NOTE_DIVISOR = 26,      // one that is small, and stayed the same
  SPROF_NOTE_POWER_OF_TWO = 27, // as the divisor; the value is 0
  // What a register held at a function's entry, by sprof_register_note. It stays in recordings.
  SPROF_NOTE_REGISTER = 28,
  SPROF_NOTE_ARGUMENT = 29, // the small value that a parameter has in most calls
  // The rounds of a loop's test that lay in executions of `value` rounds, from 2 on.
  SPROF_NOTE_TRIPS = 30,
  // No release gives a meaning to the numbers from here on.
  SPROF_NOTE_EXPERIMENT = 1000,
};

#define SPROF_MAX_STRIDE 65536
#define SPROF_MAX_DIVISOR 256

// Below every letter and digit.
#define SPROF_MAX_ARGUMENT 32
#define SPROF_ARGUMENT_REGISTERS 6

// Each register has a value for every small number, and one for all others.
#define SPROF_REGISTER_VALUES (SPROF_MAX_ARGUMENT + 2)

static inline uint64_t sprof_register_note(unsigned slot, uint64_t value) {
  return (uint64_t)slot * SPROF_REGISTER_VALUES +
         (value > SPROF_MAX_ARGUMENT ? SPROF_MAX_ARGUMENT + 1 : value);
}

// Longer loops are known well enough by their mean.
#define SPROF_MAX_TRIPS 64

// What a note attaches to. Block maps and profiles store these numbers.
enum sprof_statement_class {
  SPROF_STATEMENT_CALL,   // its notes are in the call's record
  SPROF_STATEMENT_BRANCH, // its notes are in the record of each block that it alone leads to
  // The others have keys of their own. The block map labels them only if they are asked for.
  SPROF_STATEMENT_LOAD,
  SPROF_STATEMENT_STORE,
  SPROF_STATEMENT_SELECT, // a conditional move
  SPROF_STATEMENT_OTHER,
  SPROF_STATEMENT_PARAMETER, // in place of a position it has a hash of its name, as the column
  SPROF_STATEMENT_CLASSES
};

// Sets of classes.
#define SPROF_ON(name) (1U << SPROF_STATEMENT_##name)
#define SPROF_ON_KEYED                                                                             \
  (SPROF_ON(LOAD) | SPROF_ON(STORE) | SPROF_ON(SELECT) | SPROF_ON(OTHER) | SPROF_ON(PARAMETER))

// An observer sees only addresses, and so may report the program's data. Nothing enters a profile
// that its kind does not allow.
struct sprof_note_kind {
  uint32_t number;
  const char *name;
  unsigned classes; // that an observer's notes may attach to
  uint64_t max_value;
  const char *const *callees; // for SPROF_ON(CALL): their linkage names, and then NULL
};

// Never NULL. An unknown kind attaches to nothing.
const struct sprof_note_kind *sprof_note_kind(uint32_t number);

// `callee` is that of a call.
bool sprof_note_kind_allows(const struct sprof_note_kind *kind, enum sprof_statement_class on,
                            const char *callee);

// The classes that some kind attaches to, other than an experiment.
unsigned sprof_note_classes(void);

// A shape lists only blocks and calls, so that it is the same whatever is labelled. Any other
// statement is known by its position and class. Its record has notes, and a count of 0.
#define SPROF_STATEMENT_DISCRIMINATOR 1000000000U

static inline struct sprof_key sprof_statement_key(const struct sprof_symbol *body, uint32_t line,
                                                   uint32_t column, enum sprof_statement_class on) {
  return (struct sprof_key){on == SPROF_STATEMENT_PARAMETER ? 0 : (int32_t)(line - body->line),
                            SPROF_STATEMENT_DISCRIMINATOR + on, column};
}

static inline bool sprof_is_statement_key(struct sprof_key key) {
  return key.discriminator >= SPROF_STATEMENT_DISCRIMINATOR;
}

#endif
