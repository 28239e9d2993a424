// The standard library's inlined code, where most false warnings arise, and a recursive virtual call.
// Variant: -O2
#include <cstdio>
#include <optional>
#include <vector>

volatile unsigned noise, three = 3;
#define STIR(x) noise = noise + (x) * 5; noise = noise ^ (x) >> 2; noise = noise - ((x) << 3);
#define BULK(x) STIR(x) STIR(x + 1) STIR(x + 2) STIR(x + 3) STIR(x + 4)

std::optional<unsigned> half_of(unsigned x) {
  BULK(x)
  if (x % 2)
    return std::nullopt;
  return x / 2;
}

void append(std::vector<char> &to, const char *from, unsigned n) { to.insert(to.end(), from, from + n); }

unsigned digits_of(unsigned x) {
  char text[160];
  BULK(x)
  return std::snprintf(text, sizeof text, "%u", x);
}

struct shape {
  virtual unsigned recursive_size(unsigned scale) const { return scale; }
};

struct group : shape {
  const shape *inner = nullptr;
  unsigned recursive_size(unsigned scale) const override;
};

__attribute__((noinline)) unsigned group::recursive_size(unsigned scale) const {
  unsigned own = digits_of(scale);
  return noise = own + inner->recursive_size(scale + 1);
}

int main() {
  shape dot;
  group groups[20];
  for (int i = 0; i < 20; i++)
    groups[i].inner = i ? &groups[i - 1] : &dot;
  unsigned sum = 0;
  for (unsigned i = 0; i < 100; i++) {
    std::vector<char> bytes(2, 'x');
    const char tag[4] = {'a', 'b', 'c', char(i)};
    append(bytes, tag, three);
    append(bytes, tag, 1);
    sum += *half_of(i * (three - 1)) + bytes[3] + groups[i % 20].recursive_size(i);
  }
  std::printf("%u\n", sum);
}
