/* Recursive functions whose hot callees have buffers, or many live values. */
// Variant: -O2
// Variant: -O2 -flto
int printf(const char *, ...);
volatile unsigned noise;
__attribute__((noipa)) unsigned peek(const void *bytes) { return *(const unsigned char *)bytes; }

#define STIR(x) noise += (x) * 13; noise ^= (x) >> 2; noise -= (x) << 3; noise |= (x) & 9;
#define BULK(x) STIR(x) STIR(x + 1) STIR(x + 2) STIR(x + 3) STIR(x + 4)
#define BUFFERED(name, size) \
  unsigned name(unsigned x) { unsigned char buffer[size]; buffer[0] = x; BULK(x) return peek(buffer) + 1; }

BUFFERED(tiny, 40)
BUFFERED(medium, 120)
BUFFERED(large, 232)
BUFFERED(huge, 2000)

/* No buffer, but more values than registers. */
unsigned crowded(unsigned x) {
  unsigned a = noise, b = noise, c = noise, d = noise, e = noise, f = noise, g = noise, h = noise,
           i = noise, j = noise, k = noise, l = noise, m = noise, n = noise, o = noise, p = noise;
  BULK(x)
  peek("");
  noise = a, noise = b, noise = c, noise = d, noise = e, noise = f, noise = g, noise = h;
  noise = i, noise = j, noise = k, noise = l, noise = m, noise = n, noise = o, noise = p;
  return x;
}

unsigned wrapper(unsigned x) { BULK(x) return medium(x) + 2; }

#define DESCEND(name, next, helper) \
  __attribute__((noinline)) unsigned name(unsigned depth) { \
    if (!depth) return 1; \
    unsigned here = helper(depth), below = next(depth - 1); \
    noise = below; \
    return here ^ below * 3; \
  }

unsigned second(unsigned), third(unsigned), recursive_by_pointer(unsigned), recursive_by_callback(unsigned);
unsigned (*volatile pointer)(unsigned) = recursive_by_pointer;
__attribute__((noipa)) unsigned apply(unsigned (*f)(unsigned), unsigned x) { return f(x) + 1; }
#define CALL_BACK(x) apply(recursive_by_callback, x)

DESCEND(direct, direct, large)
DESCEND(spilling, spilling, crowded)
DESCEND(nested, nested, wrapper)
DESCEND(first, second, tiny)
DESCEND(second, third, medium)
DESCEND(third, first, huge)
DESCEND(recursive_by_pointer, pointer, medium)
DESCEND(recursive_by_callback, CALL_BACK, large)

/* With a buffer of its own, which GCC's limit on growth multiplies. */
__attribute__((noinline)) unsigned buffered(unsigned depth) {
  unsigned char own[256];
  own[0] = huge(depth);
  return depth ? buffered(depth - 1) + peek(own) : 0;
}

int main(void) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 40; i++)
    sum += direct(i) + spilling(i) + nested(i) + first(i) + recursive_by_pointer(i) +
           recursive_by_callback(i) + buffered(i);
  printf("%u\n", sum);
}
