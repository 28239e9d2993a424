#include "note.h"

#define CALLEES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define MATHEMATICAL(suffix, ...)                                                                  \
  CALLEES("floor" suffix, "ceil" suffix, "trunc" suffix, "rint" suffix, "nearbyint" suffix,        \
          "round" suffix, "lround" suffix, "llround" suffix, "fmod" suffix, ##__VA_ARGS__)

// Those without classes attach to nothing as they were observed: the symbolizer derives them, or
// derives others from them.
static const struct sprof_note_kind kinds[] = {
    {SPROF_NOTE_SIZE, "size", SPROF_ON(CALL), SPROF_MAX_SIZE,
     CALLEES("memcpy", "memmove", "mempcpy", "memset", "__memcpy_chk", "__memmove_chk",
             "__mempcpy_chk", "__memset_chk", "memcmp", "bcmp", "bcopy")},
    {SPROF_NOTE_MISPREDICTION, "misprediction", SPROF_ON(BRANCH), 0, NULL},
    {SPROF_NOTE_LOOP, "loop", 0, 0, NULL},
    {SPROF_NOTE_SIBLING_LOOP, "sibling-loop", 0, 0, NULL},
    {SPROF_NOTE_EXECUTIONS, "executions", 0, 0, NULL},
    {SPROF_NOTE_SELECT_MISS, "select-miss", SPROF_ON(SELECT), 0, NULL},
    {SPROF_NOTE_SELECT_WAIT, "select-wait", SPROF_ON(SELECT), 0, NULL},
    {SPROF_NOTE_ENDING, "ending", SPROF_ON(CALL), SPROF_LATE_ENDING,
     CALLEES("strcmp", "strncmp", "memcmp", "bcmp")},
    {SPROF_NOTE_LENGTH, "length", SPROF_ON(CALL), SPROF_FAR_POSITION - 1,
     CALLEES("strlen", "strnlen")},
    {SPROF_NOTE_POSITION, "position", SPROF_ON(CALL), SPROF_FAR_POSITION - 1, CALLEES("memchr")},
    {SPROF_NOTE_STRING_POSITION, "string-position", SPROF_ON(CALL), SPROF_FAR_POSITION - 1,
     CALLEES("strchr", "index")},
    {SPROF_NOTE_DOUBLES, "doubles", SPROF_ON(CALL), SPROF_MAX_NUMBERS, MATHEMATICAL("", "pow")},
    {SPROF_NOTE_FLOATS, "floats", SPROF_ON(CALL), SPROF_MAX_NUMBERS, MATHEMATICAL("f")},
    {SPROF_NOTE_LETTER, "letter", SPROF_ON(CALL), 0, CALLEES("isalpha", "isalnum", "isspace")},
    {SPROF_NOTE_STRIDE, "stride", SPROF_ON(LOAD), 2 * SPROF_MAX_STRIDE + 1, NULL},
    {SPROF_NOTE_DRIFT, "drift", SPROF_ON(LOAD), 31, NULL},
    {SPROF_NOTE_SCATTER, "scatter", SPROF_ON(LOAD), 0, NULL},
    {SPROF_NOTE_INTERVAL, "interval", SPROF_ON(LOAD), 31, NULL},
    {SPROF_NOTE_TIME, "time", 0, 0, NULL},
    {SPROF_NOTE_FAULT_TIME, "fault-time", 0, 0, NULL},
    {SPROF_NOTE_DIVISOR, "divisor", SPROF_ON(OTHER), SPROF_MAX_DIVISOR, NULL},
    {SPROF_NOTE_POWER_OF_TWO, "power-of-two", SPROF_ON(OTHER), 0, NULL},
    {SPROF_NOTE_REGISTER, "register", 0, SPROF_ARGUMENT_REGISTERS *SPROF_REGISTER_VALUES - 1, NULL},
    {SPROF_NOTE_ARGUMENT, "argument", SPROF_ON(PARAMETER), SPROF_MAX_ARGUMENT, NULL},
    {SPROF_NOTE_TRIPS, "trips", SPROF_ON(BRANCH), SPROF_MAX_TRIPS, NULL},
};

const struct sprof_note_kind *sprof_note_kind(uint32_t number) {
  // An experiment reaches only statements that the build was told to label.
  static const struct sprof_note_kind experiment = {SPROF_NOTE_EXPERIMENT, "experiment",
                                                    SPROF_ON_KEYED, UINT64_MAX, NULL};
  static const struct sprof_note_kind unknown = {.name = "unknown"};
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
    if (kinds[i].number == number)
      return &kinds[i];
  return number >= SPROF_NOTE_EXPERIMENT ? &experiment : &unknown;
}

bool sprof_note_kind_allows(const struct sprof_note_kind *kind, enum sprof_statement_class on,
                            const char *callee) {
  if (!(kind->classes & 1U << on))
    return false;
  for (const char *const *name = kind->callees; on == SPROF_STATEMENT_CALL && *name; name++)
    if (!strcmp(*name, callee))
      return true;
  return on != SPROF_STATEMENT_CALL;
}

unsigned sprof_note_classes(void) {
  unsigned classes = 0;
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
    classes |= kinds[i].classes;
  return classes;
}
