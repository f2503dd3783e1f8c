#pragma once

#include <atomic>

namespace iodyno {

// A value that one thread writes, at the cost of a plain store, and any thread may read. Progress, timeouts and
// the report of a hung job use it to observe a thread without the thread's help.
template <class T>
class Relaxed {
 public:
  Relaxed(T value = T{}) : value_(value) {}
  operator T() const { return value_.load(std::memory_order_relaxed); }
  Relaxed& operator=(T value) {
    value_.store(value, std::memory_order_relaxed);
    return *this;
  }
  void operator+=(T more) { *this = T{*this} + more; }

 private:
  std::atomic<T> value_;
};

}  // namespace iodyno
