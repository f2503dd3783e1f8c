#pragma once

#include <cstdint>

#include "os/linux/event.h"

namespace iodyno {

// Nanoseconds from the CPU's counter if the kernel uses it as its clock source, else from clock_gettime. Never 0.
class Clock {
 public:
  // Takes 1 ms, to measure the counter's frequency.
  static Clock calibrated();

  [[nodiscard]] uint64_t now_ns() const {
    if (ns_per_tick_ == 0) [[unlikely]] {
      return monotonic_ns();
    }
    return static_cast<uint64_t>((static_cast<__uint128_t>(ticks() - first_tick_) * ns_per_tick_) >> kFractionBits);
  }

  [[nodiscard]] bool uses_cpu_counter() const { return ns_per_tick_ != 0; }

  static uint64_t ticks() {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t value = 0;
    asm volatile("isb; mrs %0, cntvct_el0" : "=r"(value));
    return value;
#else
    return 0;
#endif
  }

 private:
  static constexpr unsigned kFractionBits = 32;
  uint64_t first_tick_ = 0;
  uint64_t ns_per_tick_ = 0;
};

}  // namespace iodyno
