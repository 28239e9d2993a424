/* Each field lies at an offset that no other instruction has as a displacement. */
struct fields {
  long padding[5], at40, at48, at56, at64, at72, at80, at88;
};

static inline long inlined(const struct fields *p) {
  return p->at56;
}

__attribute__((noipa)) long sum(struct fields *p, long n, long other) {
  long total = p->at40;
  /* first gap */
  total ^= p->at48;
  /* second gap */
  for (long i = 0; i < n; i++)
    total += inlined(p + i) * p[i].at64;
  p->at72 = total;
  return total;
}

__attribute__((noipa)) long pick(long a, long b, long c) {
  long quotient = a / c;
  return quotient > 9 ? b : c;
}

struct fields all[3];

__attribute__((noipa)) long indexed(long i, long j) {
  return all[i].at80 + (j ^ all[j].at88);
}

int main(void) {
  return sum(all, 3, 0) + pick(0, 0, 1) != 1;
}
