#pragma once

#include <algorithm>

#include "job/spec.h"

namespace iodyno {

// How many I/Os go to the kernel in one call, at most. No I/O is ever held back to fill a batch.
//
// Where I/Os complete inside the call (the page cache), the call is the only cost to save, so batches grow to the whole
// queue. Where a device serves them, it sees none of a batch until all are prepared, so batches stay small.
class Batching {
 public:
  explicit Batching(const JobSpec& spec)
      : depth_(spec.depth), fixed_(spec.tuning.submit_batch != 0), reaping_(spec.tuning.reaping) {
    constexpr unsigned kDeviceBatchBytes = 256 << 10;
    const unsigned by_bytes = kDeviceBatchBytes / std::max(spec.largest_block(), 1U);
    for_device_ = fixed_ ? spec.tuning.submit_batch : std::clamp(std::min(depth_ / 8, by_bytes), 1U, 32U);
    limit_ = for_device_;
  }

  [[nodiscard]] unsigned limit() const { return limit_; }

  // Where the job says how many to reap at once, none are taken in passing: that would break up its batches.
  [[nodiscard]] Wanted in_passing() const { return {0, reaping_ ? 0 : UINT32_MAX, kNever}; }
  [[nodiscard]] Wanted awaited(unsigned in_flight, uint64_t timeout_ns) const {
    if (!reaping_) return {1, UINT32_MAX, timeout_ns};
    return {std::min(reaping_->at_least, in_flight), reaping_->at_most, timeout_ns};
  }

  // While true, a submission must not wait: only its coming back complete shows that nothing has changed.
  [[nodiscard]] bool expects_inline() const { return expects_inline_; }

  // After a submission that did not wait.
  void observe(bool all_completed) {
    expects_inline_ = all_completed;
    if (!fixed_) limit_ = all_completed ? std::min(depth_, limit_ * 2) : for_device_;
  }

 private:
  unsigned depth_;
  bool fixed_;
  std::optional<Tuning::Reaping> reaping_;
  unsigned for_device_;
  unsigned limit_;
  bool expects_inline_ = false;
};

}  // namespace iodyno
