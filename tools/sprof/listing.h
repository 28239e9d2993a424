// What the commands that list a profile's contents share: their options, names and JSON.
#ifndef SPROF_LISTING_H
#define SPROF_LISTING_H

#include "command.h"
#include "inspect/printable.h"

struct listing {
  size_t inputs_wanted; // set by the command
  bool takes_remap;     // likewise; if not, it takes --notes
  const char *inputs[2], *remap;
  bool json, notes;
  size_t top; // the most rows in a list
};

// Takes --json, --top, --remap or --notes, and the inputs. Wrong usage ends the run.
void parse_listing(int argc, char **argv, const char *arguments, const char *description,
                   struct listing *listing);

// How many of `count` rows to give.
size_t listed_rows(const struct listing *listing, size_t count);

// Says how many of `count` rows were left out, if any.
void print_remainder(const struct listing *listing, size_t count);

// Each prints on standard output, without a newline.
void print_name(const char *linkage_name);

// " (FILE:LINE)", or as much as is known. A NULL key means the function itself.
void print_place(const struct sprof_symbol *symbol, const struct sprof_key *key);

json_t *json_name(const char *name);

// An object with "name", and "file" and "line" where they are known.
json_t *json_symbol(const struct sprof_symbol *symbol);
json_t *json_key(struct sprof_key key);

// Prints and releases it.
void print_json(json_t *object);

#endif
