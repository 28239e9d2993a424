// Overloads, templates, inline instances and a virtual call, all with NAMESPACE and NUMBER in
// their names. Small functions are alike, so that only rules can tell which became which.
#include <cstdio>

namespace NAMESPACE {

template <class T> inline T at_most(T a, T b) {
  return a < b ? a : b;
}

struct tax {
  virtual NUMBER on(NUMBER price) const = 0;
};

struct flat : tax {
  NUMBER on(NUMBER price) const override { return at_most<NUMBER>(price, 90) / 5; }
};

struct steep : tax {
  NUMBER on(NUMBER price) const override { return at_most<NUMBER>(price, 10) / 5; }
};

static NUMBER charge(const tax &rate, NUMBER price) {
  return price % 8 ? price + rate.on(price) : 0;
}

__attribute__((noipa)) NUMBER total(const tax *const *rates, NUMBER count) {
  NUMBER sum = 0;
  for (NUMBER i = 0; i < count; i++)
    sum += charge(*rates[i % 16 == 1], i % 100);
  return sum;
}

} // namespace NAMESPACE

int main() {
  NAMESPACE::flat flat;
  NAMESPACE::steep steep;
  const NAMESPACE::tax *rates[] = {&flat, &steep};
  std::printf("%d\n", (int)NAMESPACE::total(rates, 30000));
}
