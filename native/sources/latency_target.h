#pragma once

#include "sources/spec.h"

namespace iodyno {

// Searches for the greatest queue depth that meets a latency target: doubles the depth until a window misses the
// target, then bisects.
class LatencyTargetSearch {
 public:
  enum Verdict : uint8_t {
    kContinue,
    kSettled,      // one more window at this depth is the measurement
    kConfirmed,    // that window met the target
    kUnreachable,  // missed at depth 1, and the percentile allows no miss
  };

  LatencyTargetSearch(const LatencyTarget& target, unsigned max_depth)
      : target_(target), max_depth_(max_depth), too_deep_(max_depth + 1) {}

  [[nodiscard]] unsigned depth() const { return depth_; }

  void open_window(uint64_t now_ns) {
    opened_ns_ = now_ns;
    ios_ = 0;
    slow_ios_ = 0;
  }

  Verdict completed(uint64_t issued_ns, uint64_t now_ns) {
    if (issued_ns < opened_ns_) return kContinue;
    ++ios_;
    if (now_ns - issued_ns > target_.ns) ++slow_ios_;
    const bool is_missed = slow_ios_ > 0 && target_.percent >= 100;
    if (!is_missed && now_ns - opened_ns_ < target_.window_ns) return kContinue;
    const bool is_met = static_cast<double>(ios_ - slow_ios_) * 100 >= target_.percent * static_cast<double>(ios_);
    open_window(now_ns);
    return is_met ? increase_depth() : decrease_depth();
  }

 private:
  Verdict increase_depth() {
    if (is_settled_) return kConfirmed;
    deepest_met_ = depth_;
    depth_ = too_deep_ > max_depth_ ? std::min(2 * depth_, max_depth_) : (depth_ + too_deep_) / 2;
    if (depth_ != deepest_met_) return kContinue;
    if (target_.continuous) {
      too_deep_ = std::min(too_deep_, max_depth_) + 1;
      return kContinue;
    }
    is_settled_ = true;
    return kSettled;
  }

  Verdict decrease_depth() {
    is_settled_ = false;
    if (depth_ == 1) return target_.percent < 100 ? kContinue : kUnreachable;
    too_deep_ = depth_;
    deepest_met_ = std::min(deepest_met_, depth_ - 1);
    depth_ = (deepest_met_ + too_deep_) / 2;
    return kContinue;
  }

  LatencyTarget target_;
  unsigned max_depth_;
  unsigned too_deep_;
  unsigned deepest_met_ = 1;
  unsigned depth_ = 1;
  bool is_settled_ = false;
  uint64_t opened_ns_ = 0;
  uint64_t ios_ = 0;
  uint64_t slow_ios_ = 0;
};

}  // namespace iodyno
