// An interpreter for a small Lisp with whole and real numbers: lisp SCRIPT.
// Like most programs, it spends its time on a few paths through code that must be ready for many.
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAMES = 256, MAX_WORD = 32, MAX_ARGUMENTS = 8 };

struct value {
  enum { NOTHING, WHOLE, REAL, FUNCTION } type;
  union {
    long whole;
    double real;
    const struct node *definition;
  };
};

// The operators come first in `names`, in this order.
enum kind {
  // clang-format off
  DEFINE, SET, IF, WHILE, DO, PRINT, ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, LESS, EQUAL,
  CALL, NAME, NUMBER
  // clang-format on
};

struct node {
  enum kind kind;
  int name; // of a NAME, or of what a list begins with
  struct value number;
  struct node *first, *next; // a list's other items
};

static char names[MAX_NAMES][MAX_WORD] = {"define", "set", "if", "while", "do", "print", "+",
                                          "-",      "*",   "/",  "%",     "<",  "="};
static struct value variables[MAX_NAMES];

static _Noreturn void fail(const char *problem, const char *word) {
  fprintf(stderr, "lisp: %s: %s\n", word, problem);
  exit(1);
}

// Skips blanks and comments.
static int peek(FILE *script) {
  int c = getc(script);
  for (bool comment = false; c != EOF && (comment || c == ';' || isspace(c)); c = getc(script))
    comment = c == ';' || (comment && c != '\n');
  return ungetc(c, script);
}

static int intern(const char *word) {
  for (int name = 0; name < MAX_NAMES; name++) {
    if (!names[name][0])
      strcpy(names[name], word);
    if (!strcmp(names[name], word))
      return name;
  }
  fail("too many names", word);
}

static void parse_word(FILE *script, struct node *node) {
  char word[MAX_WORD];
  if (peek(script) == EOF || fscanf(script, "%31[^() \t\r\n]", word) != 1)
    fail("expected a name or a number", "script");
  node->kind = isdigit(word[0]) ? NUMBER : NAME;
  if (node->kind == NAME)
    node->name = intern(word);
  else if (strchr(word, '.'))
    node->number = (struct value){REAL, .real = strtod(word, NULL)};
  else
    node->number = (struct value){WHOLE, .whole = strtol(word, NULL, 10)};
}

static struct node *parse(FILE *script) {
  struct node *node = calloc(1, sizeof *node);
  if (!node)
    fail("out of memory", "script");
  bool is_list = peek(script) == '(' && getc(script);
  parse_word(script, node);
  if (is_list) {
    node->kind = node->name < CALL ? (enum kind)node->name : CALL;
    for (struct node **last = &node->first; peek(script) != ')'; last = &(*last)->next)
      *last = parse(script);
    getc(script);
  }
  return node;
}

static struct value whole(long number) {
  return (struct value){WHOLE, .whole = number};
}

static double to_real(struct value value, enum kind user) {
  if (value.type != WHOLE && value.type != REAL)
    fail("needs a number", names[user]);
  return value.type == REAL ? value.real : (double)value.whole;
}

static struct value calculate(enum kind kind, struct value a, struct value b) {
  bool exact = a.type == WHOLE && b.type == WHOLE;
  double x = exact ? 0 : to_real(a, kind), y = exact ? 0 : to_real(b, kind);
  long result;
  switch (kind) {
  case ADD:
    return exact && !__builtin_add_overflow(a.whole, b.whole, &result)
               ? whole(result)
               : (struct value){REAL, .real = to_real(a, kind) + to_real(b, kind)};
  case SUBTRACT:
    return exact && !__builtin_sub_overflow(a.whole, b.whole, &result)
               ? whole(result)
               : (struct value){REAL, .real = to_real(a, kind) - to_real(b, kind)};
  case MULTIPLY:
    return exact && !__builtin_mul_overflow(a.whole, b.whole, &result)
               ? whole(result)
               : (struct value){REAL, .real = to_real(a, kind) * to_real(b, kind)};
  case LESS:
    return whole(exact ? a.whole < b.whole : x < y);
  case EQUAL:
    return whole(exact ? a.whole == b.whole : x == y);
  default:
    if (!exact && kind == DIVIDE)
      return (struct value){REAL, .real = x / y};
    if (!exact || b.whole <= 0)
      fail("needs whole numbers and a positive divisor", names[kind]);
    return whole(kind == DIVIDE ? a.whole / b.whole : a.whole % b.whole);
  }
}

static struct value evaluate_list(const struct node *list);

static struct value evaluate(const struct node *node) {
  if (!node)
    fail("an operand is missing", "script");
  if (node->kind == NUMBER)
    return node->number;
  if (node->kind != NAME)
    return evaluate_list(node);
  if (variables[node->name].type == NOTHING)
    fail("has no value", names[node->name]);
  return variables[node->name];
}

static bool holds(const struct node *condition) {
  struct value value = evaluate(condition);
  return value.type == WHOLE ? value.whole != 0 : to_real(value, IF) != 0;
}

static struct value evaluate_all(const struct node *node) {
  struct value last = whole(0);
  for (; node; node = node->next)
    last = evaluate(node);
  return last;
}

static void exchange(const struct node *parameter, struct value *values) {
  for (; parameter; parameter = parameter->next, values++) {
    struct value outer = variables[parameter->name];
    variables[parameter->name] = *values;
    *values = outer;
  }
}

// A definition is (NAME PARAMETER...), followed by the body.
static struct value call(const struct node *list) {
  struct value function = variables[list->name], values[MAX_ARGUMENTS];
  if (function.type != FUNCTION)
    fail("is no function", names[list->name]);
  const struct node *argument = list->first, *parameter = function.definition->first;
  for (int i = 0; argument && parameter && i < MAX_ARGUMENTS; i++) {
    values[i] = evaluate(argument);
    argument = argument->next;
    parameter = parameter->next;
  }
  if (argument || parameter)
    fail("wrong number of arguments", names[list->name]);
  exchange(function.definition->first, values);
  struct value result = evaluate_all(function.definition->next);
  exchange(function.definition->first, values);
  return result;
}

static struct value evaluate_list(const struct node *list) {
  const struct node *first = list->first;
  if (!first && list->kind != CALL)
    fail("needs an operand", names[list->name]);
  switch (list->kind) {
  case DEFINE:
    return variables[first->name] = (struct value){FUNCTION, .definition = first};
  case SET:
    return variables[first->name] = evaluate(first->next);
  case IF:
    return holds(first) ? evaluate(first->next) : evaluate_all(first->next ? first->next->next : 0);
  case WHILE:
    while (holds(first))
      evaluate_all(first->next);
    return whole(0);
  case DO:
    return evaluate_all(first);
  case PRINT:
    return whole(printf("%.15g\n", to_real(evaluate(first), PRINT)));
  case CALL:
    return call(list);
  default: {
    struct value result = evaluate(first);
    for (const struct node *operand = first->next; operand; operand = operand->next)
      result = calculate(list->kind, result, evaluate(operand));
    return result;
  }
  }
}

int main(int argc, char **argv) {
  FILE *script = argc == 2 ? fopen(argv[1], "r") : NULL;
  if (!script)
    fail("name one script that can be read", "usage");
  while (peek(script) != EOF)
    evaluate(parse(script));
  return fclose(script) != 0;
}
