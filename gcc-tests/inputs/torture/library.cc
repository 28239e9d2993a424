// Calls of the C++ library that have short cuts, against the library itself.
#include <cstdio>
#include <cxxabi.h>
#include <random>
#include <stdexcept>
#include <string>

using std::string;

namespace {

struct operands {
  string left, right;
  size_t position, count;
};

int sign(int order) { return order < 0 ? -1 : order > 0; }
int is_zero(int order) { return !order; }

// A result that is looked at whole gets no short cut.
int whole(int order) { return order; }

#define CALL(name, ...)                                                                            \
  template <int view(int)> [[gnu::noipa]] int name(const operands &given) {                        \
    try {                                                                                          \
      for (int i = 0;; i++)                                                                        \
        if (int seen = view(given.left.compare(__VA_ARGS__)); seen || i)                           \
          return seen;                                                                             \
    } catch (const std::out_of_range &) {                                                          \
      return 12345;                                                                                \
    }                                                                                              \
  }

CALL(with_string, given.right)
CALL(with_pointer, given.right.c_str())
CALL(with_literal, "ab")
CALL(with_nothing, "")
CALL(part_with_string, given.position, given.count, given.right)
CALL(part_with_pointer, given.position, given.count, given.right.c_str())
CALL(part_with_literal, given.position, 2, "a\0b")
CALL(part_with_span, given.position, given.count, given.right.data(), given.right.size() / 2)

#define ROW(name) {#name, name<whole>, name<sign>, name<is_zero>}
const struct {
  const char *name;
  int (*value)(const operands &), (*order)(const operands &), (*equality)(const operands &);
} calls[] = {ROW(with_string),       ROW(with_pointer),     ROW(with_literal),
             ROW(with_nothing),      ROW(part_with_string), ROW(part_with_pointer),
             ROW(part_with_literal), ROW(part_with_span)};

std::mt19937 generator;

string any_string() {
  string text(generator() % (generator() % 8 ? 4 : 40), 'a');
  for (char &letter : text)
    letter = "aaaab\0\377"[generator() % 7];
  return text;
}

struct base {
  virtual ~base() {}
  long number = 0;
};
struct other {
  virtual ~other() {}
};
struct first : base {};
struct second : other, base {};
struct deeper : first {};
struct both : first, second {};
struct hidden : private base {
  base *inside() { return this; }
};

template <class Type> [[gnu::noipa]] void *cast(base *object) { return dynamic_cast<Type *>(object); }

template <class Type> bool casts_rightly(base *object) {
  auto *volatile search = abi::__dynamic_cast;
  auto *from = static_cast<const abi::__class_type_info *>(&typeid(base));
  auto *to = static_cast<const abi::__class_type_info *>(&typeid(Type));
  return cast<Type>(object) == search(object, from, to, -1);
}

bool casts_rightly() {
  base a;
  first b;
  second c;
  deeper d;
  both e;
  hidden f;
  for (base *object : std::initializer_list<base *>{&a, &b, &c, &d, (first *)&e, (second *)&e, f.inside()})
    if (!casts_rightly<first>(object) || !casts_rightly<second>(object) ||
        !casts_rightly<both>(object) || !casts_rightly<hidden>(object))
      return false;
  return true;
}

} // namespace

int main() {
  for (int round = 0; round < 1000; round++) {
    operands given{any_string(), any_string(), generator() % 8 / 3,
                   generator() % 5 ? generator() % 4 : string::npos};
    for (auto &call : calls) {
      int value = call.value(given);
      if (call.order(given) != (value == 12345 ? value : sign(value)) ||
          call.equality(given) != (value == 12345 ? value : is_zero(value))) {
        std::printf("%s differs in round %d\n", call.name, round);
        return 1;
      }
    }
  }
  return !casts_rightly();
}
