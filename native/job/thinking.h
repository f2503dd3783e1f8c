#pragma once

#include "job/spec.h"
#include "stats/clock.h"

namespace iodyno {

// When a job stops to think, as an application does between its I/Os.
class Thinking {
 public:
  explicit Thinking(const ThinkSpec& spec) : spec_(spec), next_at_(spec.blocks) {}

  void work_from(uint64_t now_ns) { working_since_ns_ = now_ns; }
  void issued() { count_ += spec_.counts_issues ? 1 : 0; }
  void completed() {
    count_ += spec_.counts_issues ? 0 : 1;
    for (uint64_t cycle = 0; cycle < spec_.cycles; ++cycle) relax();
  }

  [[nodiscard]] bool is_due(uint64_t now_ns) const {
    return spec_.ns != 0 &&
           (count_ >= next_at_ || (now_ns > working_since_ns_ && now_ns - working_since_ns_ >= spec_.work_ns));
  }

  // Spins for its share of the time, and gives the moment until which the job should then sleep.
  uint64_t think(const Clock& clock, const Event& stop) {
    const uint64_t start_ns = clock.now_ns();
    while (clock.now_ns() - start_ns < std::min(spec_.spin_ns, spec_.ns) && !stop.happened()) {
    }
    if (spec_.blocks != kNever) next_at_ = count_ + spec_.blocks;
    return working_since_ns_ = start_ns + spec_.ns;
  }

 private:
  static void relax() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    asm volatile("nop");
#endif
  }

  ThinkSpec spec_;
  uint64_t count_ = 0;
  uint64_t next_at_;
  uint64_t working_since_ns_ = 0;
};

}  // namespace iodyno
