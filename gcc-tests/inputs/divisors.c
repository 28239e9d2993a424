// Divisions that mostly have one kind of divisor. With an argument, they get all kinds instead.
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noipa))

#define DIVISIONS(name, type)                                                                      \
  APART type name##_quotient(type a, type b) { return a / b; }                                     \
  APART type name##_remainder(type a, type b) { return a % b; }                                    \
  APART type name##_both(type a, type b) {                                                         \
    type quotient = a / b;                                                                         \
    return quotient ^ a % b;                                                                       \
  }                                                                                                \
  static uint64_t name(uint64_t a, uint64_t b) {                                                   \
    if (!(type)b || ((type)b == (type)-1 && (type)(a << 1) == 0))                                  \
      return 0;                                                                                    \
    return 3 * (uint64_t)name##_quotient((type)a, (type)b) +                                       \
           5 * (uint64_t)name##_remainder((type)a, (type)b) + name##_both((type)a, (type)b);       \
  }

DIVISIONS(seven_i32, int32_t)  // divisor 7
DIVISIONS(seven_u64, uint64_t) // divisor 7
DIVISIONS(power_i32, int32_t)  // divisor a power of two
DIVISIONS(power_u32, uint32_t) // divisor a power of two
DIVISIONS(power_i64, int64_t)  // divisor a power of two
DIVISIONS(power_u64, uint64_t) // divisor a power of two
DIVISIONS(large, uint32_t)     // left alone
DIVISIONS(varied, uint32_t)    // left alone

APART uint64_t round_down(uint64_t a, uint64_t b) {
  return a / b * b; // once, divisor 7
}

#define LOOP(name, type)                                                                           \
  APART uint64_t name(const uint64_t *numbers, int count, type b) {                                \
    uint64_t sum = 0;                                                                              \
    for (int i = 0; i < count; i++)                                                                \
      if (b && (b != (type)-1 || (type)(numbers[i] << 1)))                                         \
        sum = sum * 31 + (uint64_t)((type)numbers[i] / b) * 3 + (uint64_t)((type)numbers[i] % b);  \
    return sum;                                                                                    \
  }

LOOP(loop_i32, int32_t)  // reciprocal
LOOP(loop_u32, uint32_t) // reciprocal
LOOP(loop_i64, int64_t)  // reciprocal
LOOP(loop_u64, uint64_t) // reciprocal

static uint64_t sum;

static void divide_all(const uint64_t *numbers, int count, uint64_t b) {
  sum = sum * 31 + loop_i32(numbers, count, (int32_t)b) + loop_u32(numbers, count, (uint32_t)b) +
        loop_i64(numbers, count, (int64_t)b) + loop_u64(numbers, count, b);
}

static void divide(uint64_t a, uint64_t seven, uint64_t power, uint64_t other) {
  sum = sum * 31 + seven_i32(a, seven) + seven_u64(a, seven) + power_i32(a, power) +
        power_u32(a, power) + power_i64(a, power) + power_u64(a, power) + large(a, 48611) +
        varied(a, other);
  sum += seven ? round_down(a, seven) : 0;
}

// Numbers around each power of two, of both signs.
static uint64_t edge(int index) {
  uint64_t number = (UINT64_C(1) << index / 6) + index % 3 - 1;
  return index % 6 < 3 ? number : -number;
}

#ifndef ROUNDS
#define ROUNDS 1500000
#endif

static uint64_t any(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return state ^ state >> 29;
}

int main(int argc, char **argv) {
  (void)argv;
  enum { EDGES = 64 * 6 };
  uint64_t edges[EDGES];
  for (int i = 0; i < EDGES; i++)
    edges[i] = edge(i);
  for (int b = 0; argc > 1 && b < EDGES; b++) {
    divide_all(edges, EDGES, edges[b]);
    for (int a = 0; a < EDGES; a++) {
      divide(edges[a], edges[b], edges[b], edges[b]);
      // The greatest multiples of a divisor, and their neighbours, try a reciprocal most.
      uint64_t divisor = any() >> a % 64 | 1, most = b % 2 ? UINT64_MAX : UINT32_MAX;
      most -= most % divisor;
      divide_all((uint64_t[]){most, most - 1, any()}, 3, divisor);
    }
  }
  for (int i = 0; i < ROUNDS; i++) {
    divide(any(), 7, UINT64_C(1) << any() % 16, 101 + any() % 20);
    if (i % 256 == 0)
      divide_all(edges, EDGES, 1000003);
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
