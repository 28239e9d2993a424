// Thunks, virtual bases, member pointers, function versions, exceptions and lambdas.
extern "C" int printf(const char *, ...);
static volatile int sink;

struct Left {
  int l = 1;
  virtual ~Left() { sink++; }
  virtual int f(int x) { return x + l; }
  virtual Left *self() { return this; }
};
struct Right {
  int r = 2;
  virtual ~Right() { sink--; }
  virtual int g(int x) { return x * r; }
  virtual Right *me() { return this; }
  virtual int many(int n, ...) { return n; }
};
struct Both : Left, Right {
  int f(int x) override { return x & 1 ? Left::f(x) : g(x + 1); }
  int g(int x) override {
    for (int i = 0; i < (x & 7); i++)
      r += i ^ l;
    if (x % 11 == 0)
      throw x;
    return r & 255;
  }
  Both *self() override { return this; }
  Both *me() override { return r & 1 ? this : nullptr; }
  int many(int n, ...) override { return n + r; }
};
struct Up : virtual Right {
  int g(int x) override { return x - r; }
};
struct Down : virtual Right {
  Down *me() override { return this; }
};
namespace {
struct Diamond final : Up, Down {
  explicit Diamond(int x) {
    if (x % 13 == 0)
      throw "unlucky";
  }
  int g(int x) override { return Up::g(x) + 3; }
};
} // namespace

__attribute__((target("default"))) int versioned(int x) { return x + 1; }
__attribute__((target("avx2"))) int versioned(int x) { return 1 + x; }

template <int N> int depth(int x) { return x & N ? depth<N - 1>(x + 1) : depth<N - 1>(x / 2) + N; }
template <> int depth<0>(int x) noexcept(false) { return x; }
template <class F> int thrice(F f) noexcept { return f(1) + f(2) + f(3); }

inline int once(int x) {
  static int first = depth<3>(x);
  thread_local Left local;
  return first + local.f(x);
}

static int visit(Right *right, int (Right::*member)(int), int x) try {
  Left guard;
  switch (x % 5) {
  case 0: return right->g(x);
  case 1: return (right->*member)(x);
  case 2: return right->me() ? right->many(x, 1) : 0;
  case 3: return dynamic_cast<Left *>(right) ? dynamic_cast<Left *>(right)->self()->f(x) : 1;
  default: return thrice([&](int y) { return x * y + once(y); });
  }
} catch (int thrown) {
  if (thrown % 2)
    throw;
  return thrown;
}

int main() {
  unsigned sum = 0;
  for (int i = 0; i < 300; i++) {
    try {
      Right *right = i % 3 == 0 ? (Right *)new Both : i % 3 == 1 ? (Right *)new Diamond(i) : new Up;
      struct Owner {
        Right *p;
        ~Owner() { delete p; }
      } owner{right};
      sum = sum * 5 + visit(right, &Right::g, i) + depth<5>(i) + versioned(i);
    } catch (const char *) {
      sum++;
    } catch (...) {
      sum += 2;
    }
  }
  printf("%u\n", sum);
}
