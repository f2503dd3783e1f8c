#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "engines/io.h"

namespace iodyno {

// Follows the calls that are in flight when the warm-up ends. They count as warm-up, so the measured time that they
// take is in no latency.
class CarryOver {
 public:
  void follow(std::span<const Io> slots, uint64_t warmup_end_ns) {
    warmup_end_ns_ = warmup_end_ns;
    for (const Io& io : slots) {
      if (io.issued_ns != 0) calls_[io.op].push_back({&io, io.issued_ns});
    }
  }

  // Call before each reap, for as long as it returns true. One call in flight is enough evidence for its operation, so
  // the work does not grow with the queue's depth.
  bool observe(uint64_t now_ns) {
    bool any_in_flight = false;
    for (unsigned op = 0; op < kOps; ++op) {
      std::vector<Call>& calls = calls_[op];
      while (!calls.empty() && calls.back().io->issued_ns != calls.back().issued_ns) calls.pop_back();
      if (calls.empty()) continue;
      any_in_flight = true;
      const uint64_t since_ns = std::max(calls.back().issued_ns, warmup_end_ns_);
      uncounted_ns_[op] = std::max(uncounted_ns_[op], std::max(now_ns, since_ns) - since_ns);
    }
    return any_in_flight;
  }

  [[nodiscard]] const std::array<uint64_t, kOps>& uncounted_ns() const { return uncounted_ns_; }

 private:
  struct Call {
    const Io* io;
    uint64_t issued_ns;  // tells this call from a later one in the same slot
  };

  std::array<std::vector<Call>, kOps> calls_;
  std::array<uint64_t, kOps> uncounted_ns_{};
  uint64_t warmup_end_ns_ = 0;
};

}  // namespace iodyno
