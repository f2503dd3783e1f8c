#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstdint>

#include "os/linux/time.h"

namespace iodyno {

// A counter that threads can sleep on. A raw futex, because the job loop polls it with one load, and because
// std::condition_variable would tie the binary to a newer libstdc++.
class Event {
 public:
  void signal() {
    count_.fetch_add(1, std::memory_order_release);
    syscall(SYS_futex, &count_, FUTEX_WAKE_PRIVATE, INT_MAX);
  }

  [[nodiscard]] uint32_t count() const { return count_.load(std::memory_order_acquire); }
  [[nodiscard]] bool happened() const { return count() != 0; }

  // Sleeps while the count is `seen`. May return early.
  void await_change(uint32_t seen, uint64_t timeout_ns) const {
    const timespec timeout = to_timespec(timeout_ns);
    syscall(SYS_futex, &count_, FUTEX_WAIT_PRIVATE, seen, timeout_ns == kNever ? nullptr : &timeout);
  }

  void await() const {
    while (!happened()) await_change(0, kNever);
  }

 private:
  std::atomic<uint32_t> count_{0};
};

}  // namespace iodyno
