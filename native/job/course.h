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

  // Each takes effect at once: what is in flight drains, and no more is issued.
  void halt(uint64_t now_ns);
  void fail(const Failure& failure, uint64_t now_ns);

  // Forgets what has been measured. The deadline stays.
  void count_afresh(uint64_t now_ns);

  // Once `ios_left` is 0. False if that was the end of the job, and not of a lap.
  bool begin_next_lap();

  template <class Sync>
  void timed_sync(Sync sync) {
    Histogram* sink = sinks[kSync];
    const uint64_t issued_ns = clock().now_ns();
    job_.flush.issued_ns = issued_ns;
    try {
      sync();
    } catch (const Failure&) {
      job_.flush.issued_ns = 0;
      throw;
    }
    const uint64_t now_ns = clock().now_ns();
    job_.flush.issued_ns = 0;
    if (has_event(now_ns)) advance(now_ns);
    if (sink != nullptr) sink->record(now_ns - issued_ns, 0);
  }

  [[nodiscard]] bool counting() const { return counting_; }
  [[nodiscard]] bool may_tidy_up() const { return !has_failed_ && !control_.stop.happened(); }
  [[nodiscard]] const Clock& clock() const { return control_.clock; }
  [[nodiscard]] const Event& stop() const { return stop_; }

  uint64_t ios_left = kNever;  // 0 once the job is to issue no more, for whatever reason
  uint64_t bytes_left = kNever;
  uint64_t inline_ios = 0;
  uint64_t last_issue_ns = 0;            // under a rate
  std::array<Histogram*, kOps> sinks{};  // an I/O counts where it was issued: in the warm-up or after it
  Pacer pacer;

 private:
  void start_counting(uint64_t at_ns);
  void mark_start(uint64_t at_ns);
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
  bool is_told_to_halt_ = false;
  bool has_failed_ = false;
};

}  // namespace iodyno
