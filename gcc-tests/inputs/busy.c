/* busy MILLISECONDS [two]: one thread, or each of two, uses so much CPU time.  */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void *work(void *milliseconds) {
  struct timespec used;
  do
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < atoi(milliseconds));
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t other;
  if (argc > 2)
    pthread_create(&other, NULL, work, argv[1]);
  work(argv[1]);
  if (argc > 2)
    pthread_join(other, NULL);
  puts("done");
}
