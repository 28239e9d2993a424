/* Only code in .boot.text refers to .boot.data, and it stays there. */
/* { dg-variants {"" -O3} } */
#include "site.h"

#define BOOT __attribute__((section(".boot.text")))
struct queue { unsigned head, items[16]; };
static struct queue boot_queue __attribute__((section(".boot.data")));
struct queue live_queue;
volatile unsigned noise;
OPAQUE void overflow(struct queue *queue) { noise = queue->head; }

static inline void put(struct queue *queue, unsigned item) {
  if (queue->head > 15 || queue->items[queue->head] == ~item)
    overflow(queue), overflow(queue), queue->head = 0;
  queue->items[queue->head++] = item + noise;
}

static inline void rewind_boot_queue(unsigned to) {
  overflow(&boot_queue), overflow(&boot_queue);
  boot_queue.head = to + noise, boot_queue.items[noise & 15] = to, noise = to * 3;
}

BOOT unsigned boot_hash(unsigned x) {
  noise = x * 3, noise = x * 5, noise = x * 7, noise = x * 9, noise = x * 11, noise = x * 13;
  noise = x * 3, noise = x * 5, noise = x * 7, noise = x * 9, noise = x * 11, noise = x * 13;
  noise = x * 15, noise = x * 17, noise = x * 19, noise = x * 21, noise = x * 23, noise = x * 25;
  noise = x * 27, noise = x * 29, noise = x * 31, noise = x * 33, noise = x * 35, noise = x * 37;
  return x + boot_queue.head;
}

BOOT static unsigned boot_hook(unsigned x) { return x + boot_queue.items[1]; }
unsigned (*volatile hook)(unsigned);

BOOT __attribute__((noinline)) void boot(unsigned n) {
  hook = boot_hook;
  for (unsigned i = 0; i < n; i++) {
    put(&boot_queue, i), rewind_boot_queue(i);
    put(&boot_queue, i + 1), rewind_boot_queue(i + 2);
  }
}

OPAQUE void serve(void) {
  for (unsigned i = 0; i < 100000; i++)
    put(&live_queue, boot_hash(i) + hook(i));
}

int main(void) {
  boot(noise + 1);
  serve();
  return 0;
}

/* { dg-final { scan-dump info {sprof: serve is hot} } } */
/* { dg-final { referred-to-from {boot_queue|boot_hook} .boot.text } } */
