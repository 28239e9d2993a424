/* A C library's own string functions, whose loops must not become calls of themselves. */
/* { dg-options "-fno-builtin" } */
// Variant: -O2
// Variant: -O2 -fbuiltin -ffreestanding -flto
typedef __SIZE_TYPE__ size_t;
int printf(const char *, ...);

void *memcpy(void *restrict to, const void *restrict from, size_t n) {
  for (size_t i = 0; i < n; i++)
    ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

void *memmove(void *to, const void *from, size_t n) {
  char *out = to;
  const char *in = from;
  if (out < in)
    for (size_t i = 0; i < n; i++)
      out[i] = in[i];
  else
    while (n--)
      out[n] = in[n];
  return to;
}

void *memset(void *to, int byte, size_t n) {
  for (char *at = to; at < (char *)to + n; at++)
    *at = byte;
  return to;
}

size_t strlen(const char *text) {
  size_t n = 0;
  while (text[n])
    n++;
  return n;
}

/* Not what GCC would take a function of this name to do. */
static unsigned copies;
void *mempcpy(void *to, const void *from, size_t n) {
  copies++;
  return (char *)memcpy(to, from, n) + n;
}

static char page[600], spare[600];
static int table[150];
volatile size_t size = 24;

static void scroll(size_t n) {
  for (size_t i = 0; i < n; i++)
    table[i] = table[i + 1];
}

int main(void) {
  size_t sum = 0;
  for (int i = 0; i < 300; i++) {
    memset(page, 'a' + i % 26, size + i);
    mempcpy(spare + i, page, size);
    memmove(page + i % 3, page + 1, size * 2);
    memcpy(spare, page, size + i);
    table[size] = i;
    scroll(size * 4);
    sum = sum * 3 + strlen(spare) + spare[i] + table[3];
  }
  printf("%zu %u\n", sum, copies);
  return 0;
}
