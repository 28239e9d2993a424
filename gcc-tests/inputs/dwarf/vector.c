int sums[1024], terms[1024];

__attribute__((noinline)) void add(int count) {
  for (int i = 0; i < count; i++)
    sums[i] += terms[i];
}

int main(int argc, char **argv) {
  for (int i = 0; i < 100; i++)
    add(1000 + argc + !argv);
}
