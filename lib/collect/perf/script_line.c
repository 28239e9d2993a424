#include "script_line.h"

#include "support/words.h"

// perf pads an address to this, and a command's name to one less.
enum { ADDRESS_WIDTH = 17 };

// "PID/TID: [0xSTART(0xSIZE) @ OFFSET ...]: r-xp PATH", with "<BUILD ID>" or a device for the dots.
static struct script_line parse_mapping(char *text) {
  struct script_line line = {.kind = LINE_OTHER_RECORD};
  const char *at = text + strcspn(text, "[");
  char *end = strstr(text, "]: ");
  uint64_t size;
  if (!end || !sprof_take_text(&at, "[") || !sprof_take_number(&at, 16, &line.mapping.start) ||
      !sprof_take_text(&at, "(") || !sprof_take_number(&at, 16, &size) ||
      !sprof_take_text(&at, ") @") || !sprof_take_number(&at, 16, &line.mapping.offset))
    return line;
  const char *protection = end + strlen("]: ");
  size_t length = strcspn(protection, " ");
  if (!memchr(protection, 'x', length))
    return line;
  line.kind = LINE_MAPPING;
  line.pid = (uint32_t)strtoul(text, NULL, 10);
  line.mapping.end = sprof_add(line.mapping.start, size);
  line.path = sprof_skip_blanks(protection + length);
  if (at < end && sprof_take_text(&at, "<") && end[-1] == '>') {
    end[-1] = '\0';
    line.build_id = at;
  }
  return line;
}

// "0xFROM/0xTO/FLAGS", where each address may have "(PATH)" after it.
static bool parse_branch(const char *at, struct branch_entry *ret) {
  uint64_t ends[2];
  for (int i = 0; i < 2; i++) {
    if (strncmp(at, "0x", 2) != 0 || !sprof_take_number(&at, 16, &ends[i]))
      return false;
    if (*at == '(')
      at += strcspn(at, ")");
    at += *at == ')';
    if (*at++ != '/')
      return false;
  }
  *ret = (struct branch_entry){ends[0], ends[1], 0};
  return true;
}

static char *end_of_word(char *word) {
  return word + strcspn(word, " \t");
}

static char *next_word(char *word) {
  return (char *)sprof_skip_blanks(end_of_word(word));
}

// Cuts them off the text.
static void take_branches(char *text, struct branch_stack *stack) {
  char *first = NULL;
  struct branch_entry branch;
  for (char *word = (char *)sprof_skip_blanks(text); *word; word = next_word(word)) {
    char *end = end_of_word(word), after = *end;
    *end = '\0';
    if (parse_branch(word, &branch)) {
      sprof_push(stack, branch);
      first = first ? first : word;
    }
    *end = after;
  }
  while (first && first > text && isblank((unsigned char)first[-1]))
    first--;
  if (first)
    *first = '\0';
}

static bool is_made_of(char *word, const char *characters) {
  return *word && word + strspn(word, characters) == end_of_word(word);
}

// "SYMBOL+0xOFFSET (PATH)", or parts of it.
static void parse_place(char *text, struct script_line *line) {
  size_t length = strlen(text);
  char *open = *text == '(' ? text : strstr(text, " (/");
  open = open ? open : strstr(text, " ([");
  open = open ? open : strstr(text, " (inlined)");
  if (open && text[length - 1] == ')') {
    line->path = strchr(open, '(') + 1;
    *open = text[length - 1] = '\0';
  }
  char *plus = strrchr(text, '+');
  const char *at = plus;
  if (plus && sprof_take_text(&at, "+0x") && sprof_take_number(&at, 16, &line->offset) && !*at) {
    line->has_offset = true;
    *plus = '\0';
  }
  line->symbol = *text ? text : NULL;
}

// "COMMAND PID/TID [CPU] TIME: PERIOD EVENT: ADDRESS PLACE", or parts of it.
static void parse_sample(char *text, struct script_line *line) {
  char *previous_end = text, *event = NULL;
  bool has_time = false;
  for (char *word = (char *)sprof_skip_blanks(text); *word; word = next_word(word)) {
    char *end = end_of_word(word);
    bool is_padded = end - previous_end >= ADDRESS_WIDTH;
    if ((is_padded || event) && is_made_of(word, "0123456789abcdef")) {
      line->has_address = true;
      line->address = strtoull(word, NULL, 16);
      parse_place(next_word(word), line);
      break;
    }
    if (event) // a tracepoint's own text
      break;
    if (end[-1] == ':' && is_made_of(word, "0123456789.:"))
      has_time = true;
    else if (end[-1] == ':' && (has_time || word == sprof_skip_blanks(text) || line->pid))
      event = word;
    else if (!has_time && is_made_of(word, "0123456789/"))
      line->pid = (uint32_t)strtoul(word, NULL, 10);
    previous_end = end;
  }
  if (line->has_address || (has_time && line->pid))
    line->kind = LINE_SAMPLE;
  if (event) {
    end_of_word(event)[-1] = '\0';
    line->event = event;
  }
}

struct script_line sprof_script_line_parse(char *text, struct branch_stack *stack) {
  stack->count = 0;
  char *record = strstr(text, "PERF_RECORD_");
  if (record && !strncmp(record, "PERF_RECORD_MMAP", strlen("PERF_RECORD_MMAP")))
    return parse_mapping(end_of_word(record));
  struct script_line line = {.kind = record ? LINE_OTHER_RECORD : LINE_OTHER};
  if (record || *text == '#')
    return line;
  take_branches(text, stack);
  bool is_frame = *text == '\t';
  parse_sample(text, &line);
  if (is_frame && line.has_address)
    line.kind = LINE_FRAME;
  else if (stack->count)
    line.kind = LINE_SAMPLE;
  return line;
}
