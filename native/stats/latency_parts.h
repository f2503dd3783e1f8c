#pragma once

#include "stats/recorder.h"

namespace iodyno {

// Records the submission and completion latencies of I/Os that were reaped together. Those that were also submitted
// together have equal times, so they are recorded at once.
class LatencyParts {
 public:
  LatencyParts(const Recorder& recorder, uint64_t now_ns) : recorder_(recorder), now_ns_(now_ns) {}

  [[gnu::always_inline]] void add(const Io& io) {
    if (io.issued_ns != issued_ns_ || io.submitted_ns != submitted_ns_) {
      flush();
      issued_ns_ = io.issued_ns;
      submitted_ns_ = io.submitted_ns;
    }
    const Op op = io.op;
    counts_[op] += io.sink == recorder_.current(op) ? 1 : 0;
  }

  [[gnu::always_inline]] void flush() {
    if (issued_ns_ == 0) return;
    const uint64_t submitted_ns = std::max(submitted_ns_, issued_ns_);
    for (unsigned index = 0; index < kDirections; ++index) {
      if (counts_[index] == 0) continue;
      const auto op = static_cast<Op>(index);
      recorder_.part(op, kSubmission)->record(submitted_ns - issued_ns_, 0, counts_[op]);
      recorder_.part(op, kCompletion)->record(now_ns_ - submitted_ns, 0, std::exchange(counts_[op], 0));
    }
  }

 private:
  const Recorder& recorder_;
  uint64_t now_ns_;
  uint64_t issued_ns_ = 0;
  uint64_t submitted_ns_ = 0;
  std::array<uint32_t, kDirections> counts_{};
};

}  // namespace iodyno
