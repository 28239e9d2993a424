#include "listing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "renaming.h"

enum { OPTION_JSON = 256, OPTION_NOTES, DEFAULT_ROWS = 20 };

static error_t parse_option(int key, char *value, struct argp_state *state) {
  struct listing *listing = state->input;
  switch (key) {
  case OPTION_JSON:
    listing->json = true;
    return 0;
  case OPTION_NOTES:
    listing->notes = true;
    return 0;
  case OPTION_REMAP:
    listing->remap = value;
    return 0;
  case 'n':
    listing->top = (size_t)parse_number(state, "--top", value, 1, 1e9);
    return 0;
  case ARGP_KEY_ARG:
    if (state->arg_num >= listing->inputs_wanted)
      argp_error(state, "one input too many: '%s'", value);
    listing->inputs[state->arg_num] = value;
    return 0;
  case ARGP_KEY_END:
    if (state->arg_num < listing->inputs_wanted)
      argp_error(state, listing->inputs_wanted == 1 ? "no input given" : "two inputs are needed");
    if (!listing->top)
      listing->top = listing->json ? SIZE_MAX : DEFAULT_ROWS;
    return 0;
  default:
    return ARGP_ERR_UNKNOWN;
  }
}

void parse_listing(int argc, char **argv, const char *arguments, const char *description,
                   struct listing *listing) {
  static const struct argp_option remap = REMAP_OPTION;
  static const struct argp_option notes = {
      "notes", OPTION_NOTES,
      .doc = "Also list what was observed at statements, such as sizes and mispredictions"};
  const struct argp_option options[] = {
      listing->takes_remap ? remap : notes,
      {"json", OPTION_JSON, .doc = "Print JSON"},
      {"top", 'n', "N", .doc = "Give N rows of each list (default: 20, or all in JSON)"},
      {0}};
  const struct argp parser = {options, parse_option, arguments, .doc = description};
  if (argp_parse(&parser, argc, argv, 0, NULL, listing))
    exit(STATUS_USAGE);
}

size_t listed_rows(const struct listing *listing, size_t count) {
  return count < listing->top ? count : listing->top;
}

void print_remainder(const struct listing *listing, size_t count) {
  if (count > listing->top)
    printf("  and %zu more (see --top)\n", count - listing->top);
}

void print_name(const char *linkage_name) {
  SPROF_AUTO char *name = sprof_display_name(linkage_name);
  fputs(name, stdout);
}

void print_place(const struct sprof_symbol *symbol, const struct sprof_key *key) {
  SPROF_AUTO char *path = sprof_printable(symbol->path);
  if (*path && symbol->line)
    printf(" (%s:%" PRId64 ")", path, (int64_t)symbol->line + (key ? key->line : 0));
  else if (key)
    printf(" (%s%sline %+" PRId32 ")", path, *path ? ", " : "", key->line);
  else if (*path)
    printf(" (%s)", path);
}

json_t *json_name(const char *name) {
  return sprof_json_text(sprof_as_utf8, name);
}

json_t *json_symbol(const struct sprof_symbol *symbol) {
  return json_pack("{so so* so*}", "name", json_name(symbol->name), "file",
                   *symbol->path ? json_name(symbol->path) : NULL, "line",
                   symbol->line ? json_count(symbol->line) : NULL);
}

json_t *json_key(struct sprof_key key) {
  return json_pack("{si so so}", "offset", key.line, "discriminator", json_count(key.discriminator),
                   "column", json_count(key.column));
}

void print_json(json_t *object) {
  json_dumpf(object, stdout, JSON_INDENT(2));
  putchar('\n');
  json_decref(object);
}
