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

static uint64_t sum;

static void divide(uint64_t a, uint64_t seven, uint64_t power, uint64_t other) {
  sum = sum * 31 + seven_i32(a, seven) + seven_u64(a, seven) + power_i32(a, power) +
        power_u32(a, power) + power_i64(a, power) + power_u64(a, power) + large(a, 48611) +
        varied(a, other);
}

// Numbers around each power of two, of both signs.
static uint64_t edge(int index) {
  uint64_t number = (UINT64_C(1) << index / 6) + index % 3 - 1;
  return index % 6 < 3 ? number : -number;
}

#ifndef ROUNDS
#define ROUNDS 1500000
#endif

int main(int argc, char **argv) {
  (void)argv;
  for (int a = 0; argc > 1 && a < 64 * 6; a++)
    for (int b = 0; b < 64 * 6; b++)
      divide(edge(a), edge(b), edge(b), edge(b));
  uint64_t state = 1;
  for (int i = 0; i < ROUNDS; i++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    divide(state, 7, UINT64_C(1) << (state >> 60), 101 + (state >> 40) % 20);
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
