#include "shared.h"
#include "../site.h"
SITE(built)

shape::shape(int sides) : sides(sides) { if (sides == 4) built(); }
struct square : shape { square() : shape(4) {} int area() const override { return sides * 5; } };
struct triangle : shape { triangle() : shape(3) {} int area() const override { return sides + 7; } };

OPAQUE shape *make_shape(int kind) {
  shared(kind == 0);
  return kind ? static_cast<shape *>(new square) : new triangle;
}
