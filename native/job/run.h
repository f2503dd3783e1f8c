#pragma once

#include <map>
#include <memory>
#include <thread>
#include <tuple>
#include <vector>

#include "job/job.h"

namespace iodyno {

struct RunOptions {
  uint64_t interval_ns = kSecond;
  uint64_t io_timeout_ns = kNever;
};

struct Outstanding {
  Op op;
  uint64_t offset;
  uint64_t age_ns;
};

// Jobs that start together. prepare() and execute() block, and are called in turn; stop() and the readers may be called
// from any thread meanwhile.
class Run {
 public:
  // How long a stopped job is waited for, before it is taken to hang and left behind.
  static constexpr uint64_t kGraceNs = kSecond;

  using IntervalKey = std::tuple<uint64_t, unsigned, Op, Part>;  // index, group, direction, part

  explicit Run(RunOptions options) : options_(options) {}
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  // Before prepare(). A job may wait only for jobs that were added before it.
  void add(JobSpec spec) { jobs_.push_back(std::make_shared<Job>(std::move(spec))); }

  // Returns once every job has its thread, buffers, files and engine, or the run has stopped.
  void prepare();

  // Returns once every job has ended or been left behind.
  void execute();

  void stop() { control_->stop_all(); }

  // Background jobs end as if their time were up, and may take as long as they need over it.
  void finish_background() { control_->stop_background.signal(); }

  [[nodiscard]] const std::vector<std::shared_ptr<Job>>& jobs() const { return jobs_; }
  [[nodiscard]] bool has_started() const { return control_->start.happened(); }

  // Once it has started. Times are from the start.
  [[nodiscard]] uint64_t elapsed_ns() const { return control_->clock.now_ns() - control_->start_ns; }
  [[nodiscard]] bool uses_cpu_counter() const { return control_->clock.uses_cpu_counter(); }
  [[nodiscard]] std::optional<Outstanding> oldest_outstanding(const Job& job) const;
  std::map<IntervalKey, LatencySummary> take_intervals(bool with_open_ones);

  // With times from the start. After execute(), the usage of the job's helpers is added.
  [[nodiscard]] Outcome final_outcome(const Job& job) const;

 private:
  void start();
  void supervise();
  // Returns how long it is until an I/O could next be overdue.
  uint64_t enforce_io_timeout();
  void dismiss();

  // Waits until `event` has happened for every job, for at most `timeout_ns`. False if it has not.
  bool await_all(Event Job::*event, uint64_t timeout_ns);
  [[nodiscard]] uint64_t grace_left_ns();

  RunOptions options_;
  std::shared_ptr<Control> control_ = std::make_shared<Control>();
  std::vector<std::shared_ptr<Job>> jobs_;
  std::vector<std::thread> threads_;
  uint64_t stop_seen_ns_ = 0;
  Relaxed<uint64_t> ended_ns_;

  bool has_helpers_ = false;
  std::set<pid_t> job_threads_;
  UringThreadUsage helpers_;
  std::map<uint64_t, UringThreadUsage::ByOwner> helpers_after_warmup_;
  UringThreadUsage::ByOwner helpers_at_end_;
};

}  // namespace iodyno
