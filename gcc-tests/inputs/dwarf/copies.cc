// Functions that GCC copies, splits, or leaves without a linkage name or a line.
#include <cstdlib>

volatile int sink;

__attribute__((cold, noinline)) void complain() {
  sink--;
}

namespace {
__attribute__((noinline)) int scaled(int x, int factor) {
  if (x % 100 == 0) {
    complain();
    sink = x;
  }
  return x * factor;
}
} // namespace

static void guarded(int x) {
  if (x % 8)
    return;
  for (int i = 0; i < 3; i++)
    sink = std::rand() + std::rand() + std::rand() + std::rand() + std::rand() + std::rand();
}

int main(int argc, char **argv) {
  int rounds = std::atoi(argv[argc - 1]);
  auto note = [](int x) {
    sink = x;
  };
  for (int i = 0; i < rounds; i++) {
    note(scaled(i, 7));
    guarded(i);
    guarded(i + 1);
    guarded(i + 2);
  }
}
