#pragma once

#include <cstdint>
#include <ctime>
#include <string>

#include "os/linux/descriptor.h"

namespace iodyno {

inline constexpr uint64_t kNever = UINT64_MAX;
inline constexpr uint64_t kMillisecond = 1'000'000;
inline constexpr uint64_t kSecond = 1'000'000'000;

inline timespec to_timespec(uint64_t ns) {
  return {.tv_sec = static_cast<time_t>(ns / kSecond), .tv_nsec = static_cast<long>(ns % kSecond)};
}

// Returns 0 if the clock cannot be read.
inline uint64_t read_clock_ns(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<uint64_t>(time.tv_sec) * kSecond + static_cast<uint64_t>(time.tv_nsec);
}

inline uint64_t monotonic_ns() { return read_clock_ns(CLOCK_MONOTONIC); }
inline uint64_t thread_cpu_ns() { return read_clock_ns(CLOCK_THREAD_CPUTIME_ID); }

// May return early.
inline void sleep_ns(uint64_t ns) {
  const timespec duration = to_timespec(ns);
  nanosleep(&duration, nullptr);
}

inline bool kernel_uses_cpu_counter() {
  const std::string source = read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource");
  return source == "tsc\n" || source == "arch_sys_counter\n";
}

}  // namespace iodyno
