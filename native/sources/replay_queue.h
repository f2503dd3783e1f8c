#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

namespace iodyno {

// Written by src/plan/replay-records.ts.
struct ReplayRecord {
  enum Action : uint32_t { kRead, kWrite, kTrim, kFsync, kFdatasync, kOpen, kClose, kWait };
  double time_ns;  // from the start, or negative for no time; for a wait, its length
  double offset;
  uint32_t length;
  uint32_t file;
  Action action;
  uint32_t spare;
};

// Carries a trace from one thread to a job's, in batches. Neither side waits, locks or allocates.
class ReplayQueue {
 public:
  // The ring is not cleared, so that a short trace touches few of its pages.
  explicit ReplayQueue(size_t capacity) : capacity_(capacity), ring_(new ReplayRecord[capacity]) {}

  // For the producer. Adds all of the records, or none if they do not fit.
  bool push(std::span<const uint8_t> bytes, bool is_last) {
    const size_t count = bytes.size() / sizeof(ReplayRecord);
    const uint64_t pushed = pushed_.load(std::memory_order_relaxed);
    if (pushed + count - taken_.load(std::memory_order_acquire) > capacity_) return false;
    for (size_t done = 0; done < count;) {
      const size_t at = (pushed + done) % capacity_;
      const size_t part = std::min(count - done, capacity_ - at);
      std::memcpy(&ring_[at], &bytes[done * sizeof(ReplayRecord)], part * sizeof(ReplayRecord));
      done += part;
    }
    pushed_.store(pushed + count, std::memory_order_release);
    if (is_last) is_closed_.store(true, std::memory_order_release);
    return true;
  }

  // For the job. Returns how many records it took, which is 0 only if there are none.
  size_t take(std::span<ReplayRecord> records) {
    const uint64_t taken = taken_.load(std::memory_order_relaxed);
    const size_t at = taken % capacity_;
    const auto ready = static_cast<size_t>(pushed_.load(std::memory_order_acquire) - taken);
    const size_t count = std::min({ready, records.size(), capacity_ - at});
    std::copy_n(&ring_[at], count, records.begin());
    taken_.store(taken + count, std::memory_order_release);
    return count;
  }

  // For the job. True once it has taken the last record of the trace.
  [[nodiscard]] bool has_ended() const {
    return is_closed_.load(std::memory_order_acquire) &&
           pushed_.load(std::memory_order_relaxed) == taken_.load(std::memory_order_relaxed);
  }

 private:
  size_t capacity_;
  std::unique_ptr<ReplayRecord[]> ring_;
  std::atomic<uint64_t> pushed_{0};
  std::atomic<uint64_t> taken_{0};
  std::atomic<bool> is_closed_{false};
};

}  // namespace iodyno
