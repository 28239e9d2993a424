// Needs no library, so that it links for any processor.
volatile int sink;

__attribute__((noinline)) void spin(int rounds) {
  while (rounds--)
    sink++;
}

void start(void) {
  spin(sink);
  sink = 0;
}

__attribute__((section("__ex_table"))) const int as_in_a_kernel = 1;
