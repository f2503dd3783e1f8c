#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "engines/io.h"
#include "stats/histogram.h"

namespace iodyno {

// Of an I/O's latency: all of it, the call that submitted it, and the rest.
enum Part : uint8_t { kWhole, kSubmission, kCompletion };
inline constexpr std::array<const char*, 3> kPartNames{"whole", "submission", "completion"};

struct Interval {
  uint64_t index;
  Op op;
  LatencySummary summary;  // coarse, unless asked for otherwise
  Part part = kWhole;
};

// A job's measurements. The job's thread writes them; any thread may read them at any time.
class Recorder {
 public:
  struct IoCount {
    uint64_t ios = 0;
    uint64_t bytes = 0;
  };

  Recorder() = default;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() { take_intervals(); }

  // Before the job starts. A histogram is 39 kB, so a job has only those that it needs.
  void enable(Op op, bool with_response_times);
  void enable_parts(Op op);
  void enable_fine_intervals() { are_intervals_fine_ = true; }
  void enable_warmup() { warmup_ = std::make_unique<Histogram>(); }

  // For the job's thread.
  [[nodiscard]] Histogram* current(Op op) const { return lanes_[op].current.get(); }
  [[nodiscard]] Histogram* response(Op op) const { return lanes_[op].response.get(); }
  [[nodiscard]] Histogram* warmup() const { return warmup_.get(); }
  [[nodiscard]] Histogram* part(Op op, Part part) const { return lanes_[lane_of(op, part)].current.get(); }
  void record_parts(const Io& io, uint64_t now_ns) const {
    if (io.sink != current(io.op)) return;
    const uint64_t submitted_ns = std::max<uint64_t>(io.submitted_ns, io.issued_ns);
    part(io.op, kSubmission)->record(submitted_ns - io.issued_ns, 0);
    part(io.op, kCompletion)->record(now_ns - submitted_ns, 0);
  }
  void reset();
  void move_to_interval(uint64_t index);
  void close_interval();

  // For any thread.
  [[nodiscard]] IoCount measured_count() const;
  [[nodiscard]] IoCount warmup_count() const {
    return warmup_ ? IoCount{warmup_->count(), warmup_->bytes()} : IoCount{};
  }
  [[nodiscard]] LatencySummary total(Op op, Part part = kWhole) const;
  std::vector<Interval> take_intervals();

  // What a job that hangs has recorded since it last closed an interval.
  [[nodiscard]] std::vector<Interval> open_intervals() const;

 private:
  struct Lane {
    std::unique_ptr<Histogram> current;
    std::unique_ptr<Histogram> closed;
    std::unique_ptr<Histogram> response;
  };
  struct Letter {
    Interval interval;
    Letter* next;
  };

  static constexpr unsigned lane_of(Op op, Part part) { return part * kOps + op; }
  [[nodiscard]] Interval interval_of(unsigned lane, const LatencySummary& summary) const;

  std::array<Lane, kPartNames.size() * kOps> lanes_;
  bool are_intervals_fine_ = false;
  std::unique_ptr<Histogram> warmup_;
  Relaxed<uint64_t> interval_;
  std::atomic<Letter*> outbox_{nullptr};  // a lock-free stack, so that a slow reader never stalls the job
};

}  // namespace iodyno
