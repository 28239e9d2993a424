#include "remap.h"

#include <ctype.h>
#include <stdlib.h>

#include "mangling.h"
#include "support/file.h"
#include "support/lines.h"

enum { RULE_FIELDS = 3, LONGEST_QUOTE = 60 };

struct field {
  const char *text;
  size_t length;
};

#define QUOTED(field)                                                                              \
  (int)((field).length < LONGEST_QUOTE ? (field).length : LONGEST_QUOTE), (field).text

static const struct {
  const char *name, *example;
} kinds[] = {[SPROF_FRAGMENT_NAME] = {"name", "3foo or N2ns3fooE"},
             [SPROF_FRAGMENT_TYPE] = {"type", "l or PKc"},
             [SPROF_FRAGMENT_ENCODING] = {"encoding", "3fooi, without _Z"}};

struct reader {
  struct sprof_remap *remap;
  struct sprof_table *seen; // the parts of all rules so far
};

struct side {
  uint64_t key;
  bool is_new;
};

static struct sprof_error *read_side(struct reader *reader, enum sprof_fragment kind,
                                     struct field field, struct side *ret) {
  if (field.length > SPROF_MAX_MANGLING)
    return sprof_error_create("a fragment is longer than %d characters; name only the part that "
                              "changed",
                              SPROF_MAX_MANGLING);
  SPROF_CLEANUP(sprof_mangling_deinit) struct sprof_mangling mangling;
  if (!sprof_mangling_init(&mangling, kind, field.text, field.length))
    return sprof_error_create("'%.*s' is not a mangled %s; write one such as %s", QUOTED(field),
                              kinds[kind].name, kinds[kind].example);
  size_t seen_before = sprof_table_count(reader->seen);
  mangling.equivalents = reader->remap->equivalents;
  mangling.seen = reader->seen;
  ret->key = sprof_mangling_key(&mangling, mangling.root);
  ret->is_new =
      sprof_table_index(sprof_table_find(reader->seen, &ret->key, sizeof ret->key)) >= seen_before;
  return NULL;
}

static void redirect(struct sprof_table *equivalents, uint64_t from, uint64_t to) {
  *(uint64_t *)sprof_table_get(equivalents, &from, sizeof from, NULL) = to;
  *(uint64_t *)sprof_table_get(equivalents, &to, sizeof to, NULL) = to;
}

// Only a tree that no earlier rule holds may be redirected: the keys of those rules would change.
// Of two new ones the second is taken, since it may hold the first.
static struct sprof_error *add_rule(struct reader *reader, enum sprof_fragment kind, struct field a,
                                    struct field b) {
  struct side first = {0}, second = {0};
  SPROF_TRY(read_side(reader, kind, a, &first));
  SPROF_TRY(read_side(reader, kind, b, &second));
  if (second.is_new || first.key == second.key)
    redirect(reader->remap->equivalents, second.key, first.key);
  else if (first.is_new)
    redirect(reader->remap->equivalents, first.key, second.key);
  else
    return sprof_error_create("both '%.*s' and '%.*s' occur in earlier rules; move this rule "
                              "before them",
                              QUOTED(a), QUOTED(b));
  uint64_t key = second.is_new ? first.key : second.key;
  struct sprof_mangling *spelling =
      sprof_table_get(reader->remap->spellings, &key, sizeof key, NULL);
  if (second.is_new || !spelling->root) {
    sprof_mangling_deinit(spelling);
    sprof_mangling_init(spelling, kind, b.text, b.length);
    spelling->equivalents = reader->remap->equivalents;
  }
  return NULL;
}

// Returns how many fields there are, but stops at one too many.
static size_t split(const char *at, const char *end, struct field ret[RULE_FIELDS + 1]) {
  size_t count = 0;
  while (count <= RULE_FIELDS) {
    while (at < end && isspace((unsigned char)*at))
      at++;
    if (at == end)
      break;
    const char *start = at;
    while (at < end && !isspace((unsigned char)*at))
      at++;
    ret[count++] = (struct field){start, (size_t)(at - start)};
  }
  return count;
}

static struct sprof_error *read_line(struct reader *reader, const char *line, const char *end) {
  struct field fields[RULE_FIELDS + 1];
  size_t count = split(line, end, fields);
  if (!count || fields[0].text[0] == '#')
    return NULL;
  if (memchr(line, '\0', (size_t)(end - line)))
    return sprof_error_create("this is not text; save the rules as ASCII or UTF-8");
  if (count != RULE_FIELDS)
    return sprof_error_create("a rule has three fields; write KIND OLD NEW, as in 'type x l'");
  for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++)
    if (strlen(kinds[kind].name) == fields[0].length &&
        !memcmp(kinds[kind].name, fields[0].text, fields[0].length))
      return add_rule(reader, (enum sprof_fragment)kind, fields[1], fields[2]);
  return sprof_error_create("'%.*s' is no kind of rule; write name, type or encoding",
                            QUOTED(fields[0]));
}

static struct sprof_error *read_lines(struct reader *reader, const char *name, const void *text,
                                      size_t size) {
  SPROF_CLEANUP(sprof_lines_deinit) struct sprof_lines lines;
  sprof_lines_init(&lines, text, size);
  for (const char *line; (line = sprof_lines_next(&lines));)
    SPROF_TRY(sprof_error_prefix(read_line(reader, line, line + lines.length), "%s: line %zu", name,
                                 lines.number));
  return NULL;
}

struct sprof_error *sprof_remap_parse(const char *name, const void *text, size_t size,
                                      struct sprof_remap **ret) {
  struct reader reader = {SPROF_NEW(struct sprof_remap, 1), sprof_table_create(0)};
  reader.remap->equivalents = sprof_table_create(sizeof(uint64_t));
  reader.remap->spellings = sprof_table_create(sizeof(struct sprof_mangling));
  struct sprof_error *error = read_lines(&reader, name, text, size);
  sprof_table_destroy(reader.seen);
  if (error)
    sprof_remap_destroy(reader.remap);
  else
    *ret = reader.remap;
  return error;
}

struct sprof_error *sprof_remap_read(const char *path, struct sprof_remap **ret) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file = {0};
  SPROF_TRY(sprof_file_init(&file, path));
  return sprof_remap_parse(path, file.data, file.size, ret);
}

void sprof_remap_destroy(struct sprof_remap *remap) {
  if (!remap)
    return;
  for (size_t i = 0; i < sprof_table_count(remap->spellings); i++)
    sprof_mangling_deinit(sprof_table_value(remap->spellings, i));
  sprof_table_destroy(remap->spellings);
  sprof_table_destroy(remap->equivalents);
  free(remap);
}

const char *sprof_name_find_variant(const char *text) {
  for (const char *at = text; (at = strpbrk(at, "CD")); at++)
    if ((at[1] == '1' || at[1] == '2' || at[1] == '4') &&
        (at[2] == 'E' || at[2] == 'I' || at[2] == 'B'))
      return at + 1;
  return NULL;
}

struct sprof_remap_key sprof_remap_key(const struct sprof_remap *remap, const char *name) {
  size_t length = sprof_name_stem(name);
  SPROF_CLEANUP(sprof_mangling_deinit) struct sprof_mangling mangling = {0};
  bool is_tree = length > 2 && sprof_name_is_mangled(name) &&
                 (remap || sprof_name_find_variant(name)) &&
                 sprof_mangling_init(&mangling, SPROF_FRAGMENT_ENCODING, name + 2, length - 2);
  mangling.equivalents = remap ? remap->equivalents : NULL;
  uint64_t key = is_tree ? sprof_mangling_key(&mangling, mangling.root)
                         : sprof_mangling_identifier_key(&mangling, name, length);
  return (struct sprof_remap_key){key, mangling.has_equivalent};
}

bool sprof_remap_equates(const struct sprof_remap *remap, const char *a, const char *b) {
  return sprof_remap_key(remap, a).key == sprof_remap_key(remap, b).key;
}
