/* Code and data in named sections, which a loader may drop or move: only code of the same kind
   refers to them. */
// Variant: -O2
// Variant: -O2 -flto
int printf(const char *, ...);
#define SETUP_CODE __attribute__((section(".setup.text")))
#define SETUP_DATA __attribute__((section(".setup.data")))
#define SETUP_CONSTANT __attribute__((section(".setup.rodata")))
#define FAST_CODE __attribute__((section(".fast.text")))
#define FAST_DATA __attribute__((section(".fast.data")))

volatile unsigned noise;
volatile int rounds = 200;
#define STIR(x) noise += (x) * 7; noise ^= (x) >> 1; noise -= (x) << 4; noise |= (x) & 3;
#define BULK(x) STIR(x) STIR(x + 1) STIR(x + 2) STIR(x + 3)

struct queue { unsigned length, items[8]; };
static struct queue early_queue SETUP_DATA, late_queue;
static const unsigned early_weights[4] SETUP_CONSTANT = {2, 3, 5, 7};
static unsigned late_weights[4] = {1, 4, 9, 16}, devices SETUP_DATA, ticks FAST_DATA;

/* Ordinary code, which a clone would tie to its arguments. */
static __attribute__((noinline)) void enqueue(struct queue *queue, unsigned item) {
  queue->items[queue->length++ % 8] = item;
}

static __attribute__((noinline)) unsigned weigh(const unsigned *weights, unsigned x) {
  unsigned sum = 0;
  for (; x; x >>= 2)
    sum += weights[x & 3];
  return sum;
}

static __attribute__((noinline)) unsigned repeat(unsigned (*action)(unsigned), unsigned x) {
  return action(x) + action(x + 1);
}

static SETUP_CODE unsigned probe(unsigned x) { return devices += x & 1; }
static unsigned poll(unsigned x) { return x % 5; }

/* Reached from ordinary code by a pointer only. */
static SETUP_CODE unsigned announce(unsigned x) { return devices + x; }
unsigned (*volatile hook)(unsigned) = announce;

/* Too large to be inlined without a profile. */
FAST_CODE unsigned tick(unsigned x) {
  BULK(x)
  return ticks += x;
}

/* A candidate for splitting, and for a cold part. */
FAST_CODE unsigned interrupt(unsigned x) {
  if (x < 100000)
    return x;
  BULK(x)
  printf("%u\n", ticks);
  return ticks;
}

SETUP_CODE __attribute__((noinline)) unsigned set_up(void) {
  unsigned sum = 0;
  for (int i = 0; i < rounds; i++) {
    enqueue(&early_queue, i);
    sum += weigh(early_weights, i) + repeat(probe, i);
  }
  return sum + early_queue.items[3];
}

int main(void) {
  unsigned sum = set_up();
  for (int i = 0; i < rounds; i++) {
    enqueue(&late_queue, i);
    late_weights[i & 3]++;
    sum += weigh(late_weights, i) + repeat(poll, i) + hook(i) + tick(i) + tick(sum) + interrupt(i);
  }
  printf("%u\n", sum + late_queue.items[1]);
}
