// { dg-options "-std=c++20" }
#include <coroutine>
#include "site.h"
SITE(even) SITE(odd)

struct task {
  struct promise_type {
    task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

OPAQUE task count(int n) {
  for (int i = 0; i < n; i++) {
    if (i % 4) odd(); else even();
    co_await std::suspend_always{};
  }
}

int main() {
  task running = count(4000);
  while (!running.handle.done())
    running.handle.resume();
  running.handle.destroy();
}

// { dg-final { call-total even 1000 } }
// { dg-final { call-total odd 3000 } }
