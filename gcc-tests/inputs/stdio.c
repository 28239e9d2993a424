// Hot calls of stdio, on streams of every kind. Prints a digest of all that a program can see.
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#define APART __attribute__((noipa))

APART int get(FILE *f) { return getc(f); } /* getc */
APART int fget(FILE *f) { return fgetc(f); } /* fgetc */
APART int put(int c, FILE *f) { return putc(c, f); } /* putc */
APART int fput(int c, FILE *f) { return fputc(c, f); } /* fputc */
APART size_t items(void *p, size_t size, size_t n, FILE *f) { return fwrite(p, size, n, f); } /* fwrite */
APART size_t bytes(void *p, size_t n, FILE *f) { return fwrite_unlocked(p, 1, n, f); } /* unlocked */
APART int string(char *s, FILE *f) { return fputs(s, f); } /* fputs */

static uint64_t digest, seed = 1;
static void note(uint64_t value) { digest = (digest ^ value) * 0x100000001b3; }
static unsigned below(unsigned limit) {
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return (unsigned)(seed >> 33) % limit;
}

// Shows when the library flushes, and fails now and then.
static ssize_t sink(void *cookie, const char *data, size_t size) {
  (void)cookie;
  note(size);
  for (size_t i = 0; i < size; i++)
    note((unsigned char)data[i]);
  return below(20) ? (ssize_t)size : (errno = ENOSPC, 0);
}

static void write_something(FILE *f) {
  char text[] = "one\ntwo three\377 four five six\nseven";
  errno = 0;
  switch (below(5)) {
  case 0: note(put(below(1000) - 500, f)); break;
  case 1: note(fput(text[below(sizeof text)], f)); break;
  case 2: note(items(text, below(5), below(7), f)); break;
  case 3: note(bytes(text, below(30), f)); break;
  case 4: note(string(text + below(sizeof text), f)); break;
  }
  note(errno), note(ferror(f));
}

static void read_something(FILE *f) {
  int c = below(2) ? get(f) : fget(f);
  note(c), note(feof(f));
  if (!below(9))
    ungetc(below(2) ? c : 200, f);
}

static void exercise(int mode, size_t buffer_size) {
  static char buffer[4096];
  FILE *f = fopencookie(NULL, "w", (cookie_io_functions_t){.write = sink});
  setvbuf(f, mode == _IONBF ? NULL : buffer, mode, buffer_size);
  for (int i = 0; i < 3000; i++)
    write_something(f);
  fclose(f);

  f = fopen("scratch", "w+");
  setvbuf(f, mode == _IONBF ? NULL : buffer, mode, buffer_size);
  for (int turn = 0; turn < 20; turn++) {
    for (int i = 0; i < 100; i++)
      (turn % 2 ? read_something : write_something)(f);
    note(ftell(f));
    fseek(f, below(300), SEEK_SET);
  }
  fclose(f);
}

static void in_memory(void) {
  char *text;
  size_t size;
  FILE *f = open_memstream(&text, &size);
  for (int i = 0; i < 5000; i++)
    write_something(f);
  fclose(f);
  f = fmemopen(text, size, "r");
  while (!feof(f))
    read_something(f);
  write_something(f);
  fclose(f);

  f = fopen("scratch", "w");
  fputws(L"wide", f);
  fflush(f);
  note(items(text, 1, 3, f)), note(string("narrow", f));
  fclose(f);
}

enum { EACH = 1000000 };
static void *compete(void *stream) {
  for (int i = 0; i < EACH; i++)
    put('a', stream), string("bc", stream);
  return NULL;
}

int main(int argc, char **argv) {
  (void)argv;
  for (int mode = 0; mode < 3; mode++)
    for (size_t size = 1; size <= 4096; size *= 8)
      exercise((int[]){_IOFBF, _IOLBF, _IONBF}[mode], size);
  in_memory();
  printf("%lx\n", (unsigned long)digest);
  if (argc > 1) {
    FILE *f = fopen("scratch", "w");
    pthread_t other;
    pthread_create(&other, NULL, compete, f);
    compete(f);
    pthread_join(other, NULL);
    printf("%ld bytes\n", ftell(f));
  }
  return 0;
}
