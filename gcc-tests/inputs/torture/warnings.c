/* Correct code that draws warnings once GCC sees a callee inside its caller, a constant in place of
   a size, or a loop's vectorized copy. */
// Variant: -O2
// Variant: -O2 -flto
// Variant: -O2 -D_FORTIFY_SOURCE=2
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

volatile unsigned noise;
volatile size_t three = 3, forty = 40;
#define STIR(x) noise += (x) * 11; noise ^= (x) >> 3; noise -= (x) << 2; noise |= (x) & 5;
#define BULK(x) STIR(x) STIR(x + 1) STIR(x + 2) STIR(x + 3)
#define PUBLIC __attribute__((externally_visible))

/* Sets its result only for the keys that its callers give it. */
PUBLIC int look_up(unsigned key, int *found) {
  BULK(key)
  if (key > 100000)
    return -1;
  *found = key % 7;
  return 0;
}

/* Its callers' buffers differ in size. */
PUBLIC unsigned pack(char *to, const char *from, size_t n) {
  memmove(to, from, n);
  BULK(n)
  return to[0];
}

PUBLIC unsigned blank(char *to, size_t n) {
  memset(to, ' ', n);
  BULK(n)
  return to[0];
}

/* Never called with the kind that would be out of bounds. */
PUBLIC int field(const int *record, unsigned kind) {
  BULK(kind)
  return kind == 77777 ? record[9] : record[kind & 1];
}

/* Frees only what is on the heap, and only the last reference. */
struct text { int references, on_heap; char *bytes; };
PUBLIC void release(struct text *text) {
  BULK(text->references)
  if (!--text->references)
    free(text);
}

PUBLIC void discard(char *bytes, unsigned on_heap) {
  BULK(on_heap)
  if (on_heap)
    free(bytes);
}

PUBLIC void label(char *to, size_t room, const char *name, unsigned number) {
  BULK(number)
  snprintf(to, room, "%s-%u", name, number & 0xffff);
}

PUBLIC void describe(const char *name, unsigned verbose) {
  BULK(verbose)
  if (verbose)
    printf("%s\n", name);
}

/* The vectorized copies of these would be out of bounds, and never run. */
char small[5];
struct { unsigned char bytes[6]; int after; } header;
__attribute__((noinline)) void add_to_small(const char *from, int n) {
  for (int i = 0; i < n; i++)
    small[i] = from[i] + 1;
}

__attribute__((noinline)) void mask_header(const unsigned char *from, int n) {
  for (int i = 0; i < n; i++)
    header.bytes[i] = from[i] ^ 0x5c;
}

/* Becomes a call of memset, with a size that GCC must find plausible. */
__attribute__((noinline)) void clear(short *values, int n) {
  for (int i = 0; i < n; i++)
    values[i] = 0;
}

/* Each target fits only the objects that it is stored with. */
static void fill_wide(void *object) { memset(object, 1, 32); }
static void fill_narrow(void *object) { *(char *)object = 1; }
void (*volatile fillers[])(void *) = {fill_wide, fill_narrow};

char line[128] = "the quick brown fox jumps over the lazy dog", copy[128];
short levels[40];

int main(void) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 500; i++) {
    int found, pair[2] = {i, 2};
    char word[4], name[8], byte;
    look_up(i + three, &found);
    sum += found + field(pair, i + three);
    sum += pack(copy, line, forty) + pack(word, line, three) + blank(copy, forty) + blank(word, three);
    memcpy(word, line + i % 8, three);
    struct text *text = calloc(1, sizeof *text);
    if (!text)
      return 1;
    text->references = three - 1;
    release(text);
    sum += text->references;
    release(text);
    discard(word, three - 3);
    label(name, sizeof name, "item", i % 100);
    label(copy, sizeof copy, line, i);
    describe(NULL, three - 3);
    add_to_small(line + i % 8, three);
    mask_header((unsigned char *)line, three);
    clear(levels, forty);
    fillers[0](copy);
    fillers[1](&byte);
    sum += word[1] + name[5] + small[1] + header.bytes[2] + byte;
  }
  printf("%u\n", sum);
}
