#pragma once

#include "job/job.h"
#include "job/pacer.h"

namespace iodyno {

// A job's way through warm-up, intervals and limits. The loop compares one number per pass, and calls advance() only
// when something has to change.
class Course {
 public:
  Course(Job& job, Control& control)
      : pacer(job.spec),
        job_(job),
        control_(control),
        stop_(job.spec.background ? control.stop_background : control.stop) {}

  void begin(uint64_t now_ns);
  [[nodiscard]] bool has_event(uint64_t now_ns) const { return now_ns >= next_event_ns_ || stop_.happened(); }
  void advance(uint64_t now_ns);
  void sleep_until(uint64_t then_ns, uint64_t now_ns) const;  // or until the next event
  void close_schedule(uint64_t now_ns);
  void finish();

  [[nodiscard]] bool counting() const { return counting_; }

  uint64_t ios_left = kNever;  // 0 once the job is to issue no more, for whatever reason
  uint64_t bytes_left = kNever;
  uint64_t inline_ios = 0;
  uint64_t last_issue_ns = 0;            // under a rate
  std::array<Histogram*, kOps> sinks{};  // an I/O counts where it was issued: in the warm-up or after it
  Pacer pacer;

 private:
  void start_counting(uint64_t at_ns);
  void record_unissued(uint64_t until_ns, uint64_t now_ns);
  [[nodiscard]] uint32_t mean_length() const;

  Job& job_;
  Control& control_;
  const Event& stop_;
  uint64_t next_event_ns_ = 0;
  uint64_t warm_at_ns_ = 0;
  uint64_t deadline_ns_ = kNever;
  uint64_t last_interval_ = kNever;
  uint64_t withheld_ios_ = 0;  // of the limit, when time or a stop came first
  uint64_t halted_ns_ = 0;
  uint64_t behind_ns_ = 0;
  bool counting_ = false;
  bool cut_short_ = false;
};

}  // namespace iodyno
