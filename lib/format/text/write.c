// Nothing is numbered across the file, so that a change to one function changes only its lines.
#include <stdlib.h>

#include "format/common/order.h"
#include "support/table.h"
#include "text.h"

struct writer {
  struct sprof_buffer *out;
  struct sprof_table *ordinals; // symbol -> size_t, its number among the bodies of its name
  SPROF_VECTOR(const struct sprof_symbol *) bodies;
};

enum { MAX_INDENT = 40 };

static void put(struct sprof_buffer *out, const char *text) {
  sprof_write_bytes(out, text, strlen(text));
}

static void begin_line(struct sprof_buffer *out, unsigned depth, const char *keyword) {
  sprof_push(out, '\n');
  for (unsigned i = 0; i < depth && i < MAX_INDENT; i++)
    sprof_write_bytes(out, "  ", 2);
  put(out, keyword);
}

static void put_number(struct sprof_buffer *out, const char *before, uint64_t value) {
  put(out, before);
  sprof_write_decimal(out, value);
}

static void put_optional(struct sprof_buffer *out, const char *before, uint64_t value) {
  if (value)
    put_number(out, before, value);
}

static void put_hex(struct sprof_buffer *out, const char *before, uint64_t value, int digits) {
  put(out, before);
  while (digits--)
    sprof_push(out, (uint8_t) "0123456789abcdef"[value >> 4 * digits & 15]);
}

static bool stands_for_itself(unsigned char c) {
  return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

static void put_name(struct sprof_buffer *out, const char *before, const char *name) {
  put(out, before);
  const char *at = name;
  while (stands_for_itself(*at) && *at != ' ')
    at++;
  if (*name && !*at) {
    put(out, name);
    return;
  }
  sprof_push(out, '"');
  for (at = name; *at; at++)
    if (stands_for_itself(*at))
      sprof_push(out, *at);
    else
      put_hex(out, "\\x", (uint8_t)*at, 2);
  sprof_push(out, '"');
}

static void put_key(struct sprof_buffer *out, struct sprof_key key) {
  put_number(out, key.line < 0 ? " -" : " ", (uint64_t)llabs(key.line));
  put_optional(out, ".", key.discriminator);
  put_optional(out, ":", key.column);
}

// Bits without a word go last, as one number.
static void put_set(struct sprof_buffer *out, const char *before, uint32_t bits,
                    const char *const *words) {
  for (uint32_t bit = 1; *words; words++, bit <<= 1)
    if (bits & bit) {
      put_name(out, before, *words);
      before = ",";
      bits &= ~bit;
    }
  put_optional(out, before, bits);
}

static void put_origin(struct sprof_buffer *out, const struct sprof_symbol *symbol) {
  if (*symbol->path)
    put_name(out, " file=", symbol->path);
  if (*symbol->owner)
    put_name(out, " owner=", symbol->owner);
  put_optional(out, " md5=", symbol->name_is_md5);
}

static size_t *ordinal_of(struct writer *writer, const struct sprof_symbol *symbol) {
  bool added;
  size_t *ordinal = sprof_table_get(writer->ordinals, &symbol, sizeof(void *), &added);
  if (added)
    sprof_push(&writer->bodies, symbol);
  return ordinal;
}

static void put_label(struct writer *writer, const struct sprof_symbol *symbol) {
  put_name(writer->out, " ", symbol->name);
  put_optional(writer->out, " twin=", *ordinal_of(writer, symbol));
}

// Steps `index` over the items of `list` that belong to `block`.
#define FOR_BLOCK(list, field, index)                                                              \
  for (; (index) < (list).count && (list).items[index].field == block; (index)++)

static void write_condition(struct sprof_buffer *out, struct sprof_condition condition) {
  if (condition.by_role || condition.by_name) {
    begin_line(out, 2, "test");
    put_hex(out, " ", condition.by_role, 8);
    put_hex(out, " ", condition.by_name, 8);
  }
  if (condition.cases) {
    begin_line(out, 2, "cases");
    put_hex(out, " ", condition.cases, 8);
  }
}

static void write_shape(struct sprof_buffer *out, const struct sprof_shape *shape) {
  size_t line = 0, call = 0, use = 0, edge = 0;
  for (uint32_t block = 0; block < shape->blocks.count; block++) {
    begin_line(out, 1, "block");
    put_number(out, " ", block);
    put_key(out, shape->blocks.items[block].key);
    put_hex(out, " ", shape->blocks.items[block].exact_hash, 8);
    put_hex(out, " ", shape->blocks.items[block].loose_hash, 8);
    FOR_BLOCK(shape->lines, block, line) {
      const struct sprof_shape_line *item = &shape->lines.items[line];
      begin_line(out, 2, "line");
      put_key(out, (struct sprof_key){item->line, 0, item->column});
    }
    FOR_BLOCK(shape->calls, block, call) {
      begin_line(out, 2, "call");
      put_key(out, shape->calls.items[call].key);
      put_name(out, " ", shape->calls.items[call].callee);
    }
    FOR_BLOCK(shape->uses, block, use) {
      begin_line(out, 2, "use");
      put_name(out, " ", shape->uses.items[use].variable);
    }
    write_condition(out, shape->blocks.items[block].condition);
    FOR_BLOCK(shape->edges, from, edge) {
      begin_line(out, 2, "edge");
      put_number(out, " ", shape->edges.items[edge].to);
      put_name(out, " ", edge_words[shape->edges.items[edge].kind]);
    }
  }
}

static void write_body(struct writer *writer, const struct sprof_symbol *symbol) {
  begin_line(writer->out, 0, "body");
  put_label(writer, symbol);
  put_name(writer->out, " keys=", keys_words[symbol->keys]);
  put_origin(writer->out, symbol);
  put_optional(writer->out, " line=", symbol->line);
  if (symbol->shape) {
    write_shape(writer->out, symbol->shape);
    begin_line(writer->out, 0, "end");
  }
}

static void collect_bodies(struct writer *writer, const struct sprof_instance *instance) {
  ordinal_of(writer, instance->symbol);
  sprof_foreach (child, &instance->children)
    collect_bodies(writer, *child);
}

static void write_bodies(struct writer *writer) {
  sprof_sort(&writer->bodies, symbol_order);
  for (size_t i = 0, ordinal = 0; i < writer->bodies.count; i++) {
    const struct sprof_symbol *symbol = writer->bodies.items[i];
    ordinal = i && !strcmp(symbol->name, writer->bodies.items[i - 1]->name) ? ordinal + 1 : 0;
    *ordinal_of(writer, symbol) = ordinal;
    write_body(writer, symbol);
  }
}

static void write_record(struct sprof_buffer *out, const struct sprof_record *record,
                         unsigned depth) {
  begin_line(out, depth, "at");
  put_key(out, record->key);
  put_number(out, " ", record->count);
  put_optional(out, " doubt=", record->doubt);
  sprof_foreach (target, &record->targets) {
    begin_line(out, depth + 1, "target");
    put_name(out, " ", target->callee->name);
    put_number(out, " ", target->count);
    put_origin(out, target->callee);
  }
  sprof_foreach (note, &record->notes) {
    begin_line(out, depth + 1, "note");
    put_number(out, " ", note->kind);
    put_number(out, " ", note->value);
    put_number(out, " ", note->count);
  }
}

static void put_instance(struct writer *writer, const struct sprof_instance *instance) {
  put_label(writer, instance->symbol);
  put_optional(writer->out, " head=", instance->head);
  if (instance->total != sprof_instance_parts(instance))
    put_number(writer->out, " total=", instance->total);
  put_set(writer->out, " flags=", instance->flags, flag_words);
  put_optional(writer->out, " llvm-attributes=", instance->llvm_attributes);
}

static void write_contents(struct writer *writer, const struct sprof_instance *instance,
                           unsigned depth) {
  sprof_foreach (record, &instance->records)
    write_record(writer->out, record, depth + 1);
  sprof_foreach (child, &instance->children) {
    begin_line(writer->out, depth + 1, "inline");
    put_key(writer->out, (*child)->site);
    put_instance(writer, *child);
    write_contents(writer, *child, depth + 1);
  }
  begin_line(writer->out, depth, "end");
}

static void write_function(struct writer *writer, const struct sprof_function *function) {
  struct sprof_buffer *out = writer->out;
  begin_line(out, 0, "\nfunction");
  put_instance(writer, function->root);
  put_set(out, " sources=", function->sources, sprof_source_words);
  put_optional(out, " grain=", function->grain);
  put_optional(out, " first-run=", function->first_run);
  sprof_foreach (share, &function->shares) {
    begin_line(out, 1, "share");
    put_hex(out, " ", share->program, 16);
    put_number(out, " ", share->samples);
  }
  write_contents(writer, function->root, 0);
}

static void write_program(struct sprof_buffer *out, const struct sprof_program *program) {
  begin_line(out, 0, "program");
  put_hex(out, " ", program->id, 16);
  put_name(out, " ", program->name);
  sprof_foreach (unit, &program->units) {
    begin_line(out, 1, "unit");
    put_name(out, " ", unit->path);
    put_name(out, " ", unit->owner);
  }
  begin_line(out, 0, "end\n");
}

static void write_origin(struct sprof_buffer *out, const struct sprof_profile *profile) {
  if (profile->period.until) {
    begin_line(out, 0, "recorded");
    put_name(out, " ", sprof_time_format(profile->period.since).text);
    put_name(out, " ", sprof_time_format(profile->period.until).text);
  }
  sprof_foreach (build, &profile->builds) {
    begin_line(out, 0, "build");
    put_name(out, " ", build->name);
    put_name(out, " ", build->id);
    put_number(out, " ", build->total);
  }
}

struct sprof_error *sprof_text_write(struct sprof_profile *profile, struct sprof_buffer *out) {
  struct writer writer = {.out = out, .ordinals = sprof_table_create(sizeof(size_t))};
  sprof_foreach (function, &profile->functions)
    collect_bodies(&writer, (*function)->root);
  bool has_conditions = false;
  sprof_foreach (body, &writer.bodies)
    has_conditions |= (*body)->conditions_hash != 0;
  const struct sprof_sampling *sampling = &profile->sampling;
  bool has_facts =
      profile->costs.count || sampling->samples || profile->period.until || profile->builds.count;
  put_number(out, TEXT_MAGIC " ", has_facts ? 3 : has_conditions ? 2 : 1);
  put_optional(out, " llvm-flags=", profile->llvm_flags);
  sprof_push(out, '\n');
  sprof_foreach (program, &profile->programs)
    write_program(out, *program);
  write_bodies(&writer);
  sprof_foreach (function, &profile->functions)
    write_function(&writer, *function);
  sprof_push(out, '\n');
  sprof_foreach (name, &profile->listed_names) {
    begin_line(out, 0, "listed");
    put_name(out, " ", *name);
  }
  sprof_foreach (cost, &profile->costs) {
    begin_line(out, 0, "cost");
    put_name(out, " ", sprof_cost_words[cost->kind]);
    put_name(out, " ", cost->file);
    put_number(out, " ", cost->nanoseconds);
  }
  if (sampling->samples) {
    begin_line(out, 0, "samples");
    put_number(out, " ", sampling->samples);
    put_optional(out, " judged=", sampling->judged_samples);
    put_optional(out, " lone=", sampling->lone_counts);
  }
  write_origin(out, profile);
  begin_line(out, 0, "end-of-profile\n");
  sprof_table_destroy(writer.ordinals);
  free(writer.bodies.items);
  return NULL;
}
