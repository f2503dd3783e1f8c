#pragma once

#include <atomic>

namespace iodyno {

// A value that one thread writes, at the cost of a plain store, and any thread may read. Progress, timeouts and
// the report of a hung job use it to observe a thread without the thread's help.
template <class T>
class Relaxed {
 public:
  Relaxed(T value = T{}) : value_(value) {}
  // Forced inline: the unit with every engine's loops is so large that GCC would run out of its inlining budget.
  [[gnu::always_inline]] operator T() const { return value_.load(std::memory_order_relaxed); }
  [[gnu::always_inline]] Relaxed& operator=(T value) {
    value_.store(value, std::memory_order_relaxed);
    return *this;
  }
  [[gnu::always_inline]] void operator+=(T more) { *this = T{*this} + more; }

 private:
  std::atomic<T> value_;
};

}  // namespace iodyno
