// An event loop, in which every function named each_* runs once for each request. The requests come
// from the loop itself, so that it never sleeps. Arguments: CPU seconds, and steps of work for
// each. It prints the number of requests.
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "work.h"

#define STEP(name)                                                                                 \
  __attribute__((noipa)) static void name(unsigned steps) {                                        \
    churn(steps);                                                                                  \
  }

STEP(each_before_wait)
STEP(each_after_wait)
STEP(each_after_read)
STEP(each_after_clock)
STEP(each_request)
STEP(each_before_write)
STEP(each_after_write)
STEP(half_odd)
STEP(never)

int main(int argc, char **argv) {
  int ends[2], poller = epoll_create1(0);
  REQUIRE(argc == 3 && !socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  REQUIRE(!epoll_ctl(poller, EPOLL_CTL_ADD, ends[0], &(struct epoll_event){.events = EPOLLIN}));
  REQUIRE(write(ends[1], &(unsigned){1}, sizeof(unsigned)) > 0);
  double end = cpu_seconds() + atof(argv[1]);
  unsigned count = 1;
  for (unsigned steps = atoi(argv[2]); count % 4096 || cpu_seconds() < end; count++) {
    each_before_wait(2);
    REQUIRE(epoll_wait(poller, &(struct epoll_event){0}, 1, -1) == 1);
    each_after_wait(2);
    // A guess at what the call reads would go wrong.
    unsigned request = 0;
    REQUIRE(read(ends[0], &request, sizeof request) == sizeof request);
    each_after_read(2);
    if (request != count)
      never(2);
    if (request % 2)
      half_odd(2);
    clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
    each_after_clock(2);
    each_request(steps);
    each_before_write(2);
    REQUIRE(write(ends[1], &(unsigned){request + 1}, sizeof request) > 0);
    each_after_write(2);
  }
  printf("%u\n", count);
}
