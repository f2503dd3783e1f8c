#pragma once

#include <algorithm>

#include "job/spec.h"

namespace iodyno {

// Limits how many I/Os go to the kernel in one call. No I/O is ever held back to fill a batch.
//
// Where I/Os complete inside the call (the page cache), the call is the only cost to save, so batches grow to the whole
// queue. A device sees none of a batch until all are prepared, so batches stay small.
class Batching {
 public:
  explicit Batching(const JobSpec& spec)
      : depth_(spec.depth), is_fixed_(spec.tuning.submit_batch != 0), reap_batch_(spec.tuning.reap_batch) {
    constexpr unsigned kDeviceBatchBytes = 256 << 10;
    const unsigned by_bytes = kDeviceBatchBytes / std::max(spec.largest_block(), 1U);
    device_limit_ = is_fixed_ ? spec.tuning.submit_batch : std::clamp(std::min(depth_ / 8, by_bytes), 1U, 32U);
    limit_ = device_limit_;
  }

  [[nodiscard]] unsigned limit() const { return limit_; }

  // A job with a reap batch takes no completions without waiting, because that would split its batches.
  [[nodiscard]] ReapRequest without_waiting() const { return {0, reap_batch_ ? 0 : UINT32_MAX, kNever}; }
  [[nodiscard]] ReapRequest waiting(unsigned in_flight, uint64_t timeout_ns) const {
    if (!reap_batch_) return {1, UINT32_MAX, timeout_ns};
    return {std::min(reap_batch_->min, in_flight), reap_batch_->max, timeout_ns};
  }

  // While true, a submission must not wait: only then can it show whether I/Os still complete inline.
  [[nodiscard]] bool expects_inline() const { return expects_inline_; }

  // Call after a submission that did not wait.
  void observe(bool all_completed) {
    expects_inline_ = all_completed;
    if (!is_fixed_) limit_ = all_completed ? std::min(depth_, limit_ * 2) : device_limit_;
  }

 private:
  unsigned depth_;
  bool is_fixed_;
  std::optional<Tuning::ReapBatch> reap_batch_;
  unsigned device_limit_;
  unsigned limit_;
  bool expects_inline_ = false;
};

}  // namespace iodyno
