// The rest of stepped.c, with another static function of the same name.
extern volatile int sink;

__attribute__((noinline)) static int twin(void) {
  return sink = 1;
}

int from_twin(int n) {
  int sum = 0;
  while (n--)
    sum += twin();
  return sum;
}
