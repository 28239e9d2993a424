void yes(), no();
template <class T> __attribute__((noinline)) void shared(T flag) { if (flag) yes(); else no(); }

struct shape {
  shape(int sides);
  virtual int area() const = 0;
  int sides;
};
shape *make_shape(int kind);
