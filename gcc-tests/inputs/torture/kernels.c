/* Loops that are copied for their usual trip counts, and then meet all others. */
// Variant: -O2
// Variant: -O3 -g -flto -ftrapv
int printf(const char *, ...);
#define APART __attribute__((noipa))

static int in[4096], out[4096];
static float samples[512];
static volatile int sink;

APART void filter(int *to, const int *from, int count, int taps) {
  for (int i = 0; i < count; i++) {
    int sum = 0;
    for (int j = 0; j < taps; j++)
      sum += from[i + j] * in[j];
    to[i] = sum;
  }
}

struct image { int channels; };
APART void scale(int *to, const struct image *image, int count) {
  for (int i = 0; i < count; i++)
    for (int c = image->channels - 1; c >= 0; c--)
      to[i * 8 + c] = in[i + c] >> c;
}

APART unsigned wrap_around(unsigned char from, unsigned char to) {
  unsigned sum = 0;
  do
    sum = sum * 3 + in[from];
  while (++from != to);
  return sum;
}

APART int strided(const int *at, const int *end, int limit) {
  int sum = 0;
  for (; at < end; at += 3) {
    if (*at > limit)
      return -sum;
    sum ^= *at;
  }
  return sum;
}

APART int divided(int count, int total, int parts) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    if (parts)
      for (int j = 0; j < total / parts; j++)
        sum += in[i + j];
  return sum;
}

APART int length(const int *at) {
  int count = 0;
  while (at[count] & 15)
    count++;
  return count;
}

APART float row(const float *at, int count) {
  float sum = 0;
  for (int i = 0; i < count; i++)
    sum += at[i] * samples[i];
  return sum;
}

APART void look_up(int *to, int count) {
  for (int i = 0; i < count; i++)
    to[i] = in[in[i] & 255];
}

int main(void) {
  for (int i = 0; i < 4096; i++)
    samples[i % 512] = in[i] = i * 37 % 1001;
  unsigned sum = 0;
  for (int i = 0; i < 400; i++) {
    int odd = i % 40 < 39 ? 0 : i / 40 - 6;
    filter(out, in, 40, 5 + odd);
    scale(out + 100, &(struct image){3 + odd}, 30);
    look_up(out + 400, 200 + odd);
    for (int j = 0; j < 20; j++)
      sum += wrap_around(252 + j, 2 + j + odd) + strided(in + j, in + j + 20 + odd, odd ? 500 : 2000) +
             length(in + i + j) + (int)row(samples + j, (i * 7 + j * j) % 9);
    sum += divided(20, 24, 6 + odd);
    for (int j = 0; j < 620; j += 1 + 6 * !odd)
      sum = sum * 31 + out[j];
  }
  printf("%u\n", sum);
}
