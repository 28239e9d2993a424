void x_run(int), y_run(int);

int main(void) {
  for (int i = 0; i < 10000; i++) {
    x_run(i);
    if (i < 4000)
      y_run(i % 4 ? 0 : 1);
  }
  return 0;
}
