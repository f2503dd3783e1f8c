#pragma once

#include <cmath>

#include "job/random.h"
#include "job/spec.h"

namespace iodyno {

// When each I/O is due. The schedule is absolute: a stall does not move it, so the wait shows in response times.
class Pacer {
 public:
  Pacer(Random random, bool poisson, double iops, double bytes_per_second) : random_(random), poisson_(poisson) {
    if (iops > 0) ns_per_io_ = kSecond / iops;
    if (bytes_per_second > 0) ns_per_byte_ = kSecond / bytes_per_second;
  }

  // The directions' rates add up to one schedule, of which their weights give each its share.
  explicit Pacer(const JobSpec& spec)
      : Pacer(Random(spec.seed, kForArrivals), spec.poisson, spec.total(&Direction::iops),
              spec.total(&Direction::bytes_per_second)) {
    phase_ = spec.phase;
  }

  [[nodiscard]] bool active() const { return ns_per_io_ > 0 || ns_per_byte_ > 0; }

  // 0 without a rate: always due.
  [[nodiscard]] uint64_t due_ns() const { return due_ns_; }

  // The phase staggers jobs, so that together they arrive evenly too.
  void restart(uint64_t start_ns, uint32_t typical_length) {
    if (!active()) return;
    due_ns_ = start_ns;
    carry_ns_ = 0;
    move_on(phase_ * mean_gap_ns(typical_length));
    stagger_ns_ = due_ns_ - start_ns;
  }

  void delay(uint64_t ns) { due_ns_ += active() ? ns : 0; }

  // When the I/Os issued so far have had their share of the time.
  [[nodiscard]] uint64_t paid_up_ns() const { return due_ns_ - stagger_ns_; }

  void issued(uint32_t length) { move_on(mean_gap_ns(length) * (poisson_ ? -std::log(1 - random_.fraction()) : 1)); }

  [[nodiscard]] double mean_gap_ns(uint32_t length) const { return std::max(ns_per_io_, ns_per_byte_ * length); }

 private:
  void move_on(double gap_ns) {
    constexpr double kLongestGapNs = 1e18;
    carry_ns_ += std::min(gap_ns, kLongestGapNs);
    const auto whole_ns = static_cast<uint64_t>(carry_ns_);
    due_ns_ += whole_ns;
    carry_ns_ -= static_cast<double>(whole_ns);
  }

  Random random_;
  bool poisson_;
  double phase_ = 0;
  double ns_per_io_ = 0;
  double ns_per_byte_ = 0;
  uint64_t due_ns_ = 0;
  uint64_t stagger_ns_ = 0;
  double carry_ns_ = 0;
};

}  // namespace iodyno
