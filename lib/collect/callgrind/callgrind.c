// Reads the format of Valgrind's manual, "Callgrind Format Specification".
#include "callgrind.h"

#include <ctype.h>
#include <stdlib.h>

#include "support/lines.h"
#include "support/table.h"

// Code outside any .text, above all the procedure linkage tables, is listed by run-time address.
enum { NO_OBJECT = 0, STUB_SIZE = 16, MAX_COLUMNS = 64 };

struct place {
  uint64_t object, address;
};

struct site {
  uint64_t executions;
  uint64_t repeats;          // each round of a string instruction counts, and jumps to itself
  struct place usual_target; // for a stub: where it most often leads
  uint64_t usual_target_count;
};

struct transfer {
  struct place from, to;
  uint64_t count;
};

struct parser {
  struct sprof_recording *recording;
  struct sprof_table *object_ids, *sites;
  SPROF_VECTOR(struct transfer) transfers;
  unsigned positions; // columns before the costs
  int cost_column;    // that of executions among the costs; -1 before the header says
  bool has_addresses, complete;
  struct place at;
  uint64_t callee_object, sum;
  enum { PLAIN_LINE, JUMP_SOURCE, CALL_SOURCE } expected;
  struct transfer pending;
  // Without --skip-plt=no, a line after a call's charges the stub's instructions to it. Such a
  // line is held back, and counts only if it turns out to have calls of its own.
  bool after_call;
  uint64_t held_cost;
};

static struct site *site_at(struct parser *parser, struct place place) {
  return sprof_table_get(parser->sites, &place, sizeof place, NULL);
}

static void charge(struct parser *parser, uint64_t cost) {
  struct site *site = site_at(parser, parser->at);
  site->executions = sprof_add(site->executions, cost);
}

static const char *skip_blanks(const char *text) {
  return text + strspn(text, " \t");
}

static bool read_number(const char **text, uint64_t *ret) {
  const char *start = skip_blanks(*text);
  if (!isdigit((unsigned char)*start))
    return false;
  *ret = strtoull(start, (char **)text, start[0] == '0' && start[1] == 'x' ? 16 : 10);
  return true;
}

static bool read_position(const char **text, uint64_t previous, uint64_t *ret) {
  *text = skip_blanks(*text);
  char sign = **text;
  *text += sign == '*' || sign == '+' || sign == '-';
  *ret = 0;
  if (sign != '*' && !read_number(text, ret))
    return false;
  if (sign == '*' || sign == '+')
    *ret += previous;
  else if (sign == '-')
    *ret = previous - *ret;
  return true;
}

// Missing costs are 0.
static bool read_executions(const struct parser *parser, const char *text, uint64_t *ret) {
  *ret = 0;
  uint64_t cost;
  for (int column = 0; read_number(&text, &cost); column++)
    if (column == parser->cost_column)
      *ret = cost;
  return !*text;
}

static const char *read_cost_line(struct parser *parser, const char *text) {
  if (!parser->has_addresses || parser->cost_column < 0)
    return "no counts of instructions; run callgrind with --dump-instr=yes --collect-jumps=yes";
  uint64_t previous = parser->at.address, cost, ignored;
  bool valid = read_position(&text, previous, &parser->at.address);
  for (unsigned i = 1; valid && i < parser->positions; i++)
    valid = read_position(&text, 0, &ignored);
  if (!valid || !read_executions(parser, text, &cost))
    return "a damaged line of costs; run callgrind again";

  bool is_held =
      parser->after_call && parser->expected == PLAIN_LINE && previous == parser->at.address;
  parser->held_cost = is_held ? cost : 0;
  parser->after_call = parser->expected == CALL_SOURCE;
  if (parser->expected != PLAIN_LINE) {
    parser->pending.from = parser->at;
    sprof_push(&parser->transfers, parser->pending);
  }
  if (parser->expected != CALL_SOURCE) {
    charge(parser, cost - parser->held_cost);
    parser->sum += cost;
  }
  parser->expected = PLAIN_LINE;
  parser->complete = false;
  return NULL;
}

// "COUNT TARGET", or for a conditional jump "TAKEN/EXECUTED TARGET".
static const char *read_transfer(struct parser *parser, const char *text, uint64_t object) {
  parser->pending.to.object = object;
  bool valid = read_number(&text, &parser->pending.count);
  uint64_t executed;
  if (valid && *text == '/') {
    text++;
    valid = read_number(&text, &executed);
  }
  valid = valid && read_position(&text, parser->at.address, &parser->pending.to.address);
  return valid ? NULL : "a damaged call or jump; run callgrind again";
}

static const char *read_jump(struct parser *parser, const char *text) {
  parser->expected = JUMP_SOURCE;
  return read_transfer(parser, text, parser->at.object);
}

static const char *read_call(struct parser *parser, const char *text) {
  charge(parser, parser->held_cost);
  parser->held_cost = 0;
  parser->expected = CALL_SOURCE;
  uint64_t object = parser->callee_object;
  parser->callee_object = parser->at.object;
  return read_transfer(parser, text, object);
}

// "(ID) PATH", "(ID)" or "PATH".
static const char *read_callee_object(struct parser *parser, const char *text) {
  uint64_t id, *known = NULL;
  const char *after = text + 1;
  if (*text == '(' && read_number(&after, &id) && *after == ')') {
    bool added;
    known = sprof_table_get(parser->object_ids, &id, sizeof id, &added);
    text = skip_blanks(after + 1);
    if (!*text) {
      parser->callee_object = *known;
      return added ? "an object that was never named; run callgrind again" : NULL;
    }
  }
  const struct sprof_object object = {.path = text, .fd = -1, .addressing = SPROF_ELF_ADDRESSES};
  parser->callee_object =
      strcmp(text, "???") != 0 ? sprof_recording_object(parser->recording, &object) : NO_OBJECT;
  if (known)
    *known = parser->callee_object;
  return NULL;
}

static const char *read_object(struct parser *parser, const char *text) {
  const char *problem = read_callee_object(parser, text);
  parser->at.object = parser->callee_object;
  parser->after_call = false;
  return problem;
}

// The column of `word`, or -1. *count is the number of columns.
static int find_column(const char *text, const char *word, unsigned *count) {
  int found = -1;
  for (*count = 0; *text && *count < MAX_COLUMNS; ++*count) {
    size_t length = strcspn(text, " \t");
    if (length == strlen(word) && !memcmp(text, word, length))
      found = (int)*count;
    text = skip_blanks(text + length);
  }
  return found;
}

static const char *read_positions(struct parser *parser, const char *text) {
  parser->has_addresses = find_column(text, "instr", &parser->positions) == 0;
  return NULL;
}

static const char *read_events(struct parser *parser, const char *text) {
  unsigned count;
  parser->cost_column = find_column(text, "Ir", &count);
  return NULL;
}

static const char *read_totals(struct parser *parser, const char *text) {
  uint64_t total;
  parser->complete = read_executions(parser, text, &total) && total == parser->sum;
  parser->sum = 0;
  return parser->complete ? NULL : "the counts do not add up to this total; run callgrind again";
}

// NULL, or what is wrong with the line.
static const char *read_line(struct parser *parser, const char *line) {
  static const struct {
    const char *start;
    const char *(*read)(struct parser *, const char *);
  } kinds[] = {{"calls=", read_call},    {"jump=", read_jump},
               {"jcnd=", read_jump},     {"cob=", read_callee_object},
               {"ob=", read_object},     {"positions:", read_positions},
               {"events:", read_events}, {"totals:", read_totals}};
  if (!*line || *line == '#')
    return NULL;
  if (!isalpha((unsigned char)*line))
    return read_cost_line(parser, line);
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
    if (!strncmp(line, kinds[i].start, strlen(kinds[i].start)))
      return kinds[i].read(parser, skip_blanks(line + strlen(kinds[i].start)));
  return strpbrk(line, "=:") ? NULL : "not a line that callgrind writes; run callgrind again";
}

static struct sprof_error *read_lines(struct parser *parser, const void *data, size_t size) {
  SPROF_CLEANUP(sprof_lines_deinit) struct sprof_lines lines;
  sprof_lines_init(&lines, data, size);
  for (const char *line; (line = sprof_lines_next(&lines));) {
    const char *problem = read_line(parser, skip_blanks(line));
    if (problem)
      return sprof_error_create("line %zu: %s", lines.number, problem);
  }
  return parser->complete
             ? NULL
             : sprof_error_create("cut off before its totals; let callgrind run to the end");
}

static void find_stubs_and_repeats(struct parser *parser) {
  sprof_foreach (transfer, &parser->transfers) {
    struct site *site = site_at(parser, transfer->from);
    if (!memcmp(&transfer->from, &transfer->to, sizeof transfer->to)) {
      site->repeats = sprof_add(site->repeats, transfer->count);
      transfer->count = 0;
    } else if (transfer->to.object != NO_OBJECT && transfer->count > site->usual_target_count) {
      site->usual_target = transfer->to;
      site->usual_target_count = transfer->count;
    }
  }
}

static sprof_address address_of(struct place place) {
  return sprof_address_of((uint32_t)place.object, place.address);
}

static sprof_address past_stub(const struct parser *parser, struct place place) {
  for (int i = 0; place.object == NO_OBJECT && i < STUB_SIZE; i++, place.address++) {
    const struct site *site = sprof_table_find(parser->sites, &place, sizeof place);
    if (site && site->usual_target_count)
      return address_of(site->usual_target);
  }
  return address_of(place);
}

static void add_tallies(struct parser *parser) {
  find_stubs_and_repeats(parser);
  for (size_t i = 0; i < sprof_table_count(parser->sites); i++) {
    const struct site *site = sprof_table_value(parser->sites, i);
    sprof_address address = address_of(*(const struct place *)sprof_table_key(parser->sites, site));
    if (site->executions > site->repeats)
      sprof_recording_add(parser->recording, SPROF_RANGE, address, address,
                          site->executions - site->repeats);
  }
  sprof_foreach (transfer, &parser->transfers) {
    sprof_address from = address_of(transfer->from), to = past_stub(parser, transfer->to);
    if (transfer->count && from && to)
      sprof_recording_add(parser->recording, SPROF_BRANCH, from, to, transfer->count);
  }
}

// Valgrind before 3.13 begins with the version.
bool sprof_callgrind_recognize(const void *data, size_t size) {
  enum { ENOUGH = 4096 };
  SPROF_CLEANUP(sprof_lines_deinit) struct sprof_lines lines;
  sprof_lines_init(&lines, data, size < ENOUGH ? size : ENOUGH);
  const char *first = sprof_lines_next(&lines);
  return first && (!strcmp(first, "# callgrind format") || !strcmp(first, "version: 1"));
}

struct sprof_error *sprof_callgrind_parse(const void *data, size_t size,
                                          struct sprof_recording *recording) {
  struct parser parser = {.recording = recording,
                          .object_ids = sprof_table_create(sizeof(uint64_t)),
                          .sites = sprof_table_create(sizeof(struct site)),
                          .cost_column = -1};
  struct sprof_error *error = read_lines(&parser, data, size);
  if (!error)
    add_tallies(&parser);
  sprof_table_destroy(parser.object_ids);
  sprof_table_destroy(parser.sites);
  free(parser.transfers.items);
  return error;
}
