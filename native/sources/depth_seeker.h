#pragma once

#include "sources/spec.h"

namespace iodyno {

// Looks for the greatest queue depth that keeps a latency target: it doubles until a window misses, then halves the
// gap.
class DepthSeeker {
 public:
  enum Turn : uint8_t {
    kGoOn,
    kSettled,     // one more window at this depth is the measurement
    kConfirmed,   // that window kept the target
    kOutOfReach,  // even at depth 1, and no I/O may miss it
  };

  DepthSeeker(const LatencyTarget& target, unsigned most) : target_(target), most_(most), too_deep_(most + 1) {}

  [[nodiscard]] unsigned depth() const { return depth_; }

  void open_window(uint64_t now_ns) {
    opened_ns_ = now_ns;
    ios_ = 0;
    slow_ios_ = 0;
  }

  Turn completed(uint64_t issued_ns, uint64_t now_ns) {
    if (issued_ns < opened_ns_) return kGoOn;
    ++ios_;
    if (now_ns - issued_ns > target_.ns) ++slow_ios_;
    const bool is_lost = slow_ios_ > 0 && target_.percent >= 100;
    if (!is_lost && now_ns - opened_ns_ < target_.window_ns) return kGoOn;
    const bool kept = static_cast<double>(ios_ - slow_ios_) * 100 >= target_.percent * static_cast<double>(ios_);
    open_window(now_ns);
    return kept ? deepen() : back_off();
  }

 private:
  Turn deepen() {
    if (is_settled_) return kConfirmed;
    kept_ = depth_;
    depth_ = too_deep_ > most_ ? std::min(2 * depth_, most_) : (depth_ + too_deep_) / 2;
    if (depth_ != kept_) return kGoOn;
    if (target_.keeps_seeking) {
      too_deep_ = std::min(too_deep_, most_) + 1;
      return kGoOn;
    }
    is_settled_ = true;
    return kSettled;
  }

  Turn back_off() {
    is_settled_ = false;
    if (depth_ == 1) return target_.percent < 100 ? kGoOn : kOutOfReach;
    too_deep_ = depth_;
    kept_ = std::min(kept_, depth_ - 1);
    depth_ = (kept_ + too_deep_) / 2;
    return kGoOn;
  }

  LatencyTarget target_;
  unsigned most_;
  unsigned too_deep_;
  unsigned kept_ = 1;
  unsigned depth_ = 1;
  bool is_settled_ = false;
  uint64_t opened_ns_ = 0;
  uint64_t ios_ = 0;
  uint64_t slow_ios_ = 0;
};

}  // namespace iodyno
