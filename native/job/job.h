#pragma once

#include <sys/types.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "job/spec.h"
#include "os/linux/usage.h"
#include "stats/clock.h"
#include "stats/job_counters.h"
#include "stats/recorder.h"
#include "threads/group.h"
#include "verify/verifier.h"

namespace iodyno {

// What the threads of a run share. The plain fields are set before `start` and only read after it.
struct Control : GroupControl {
  uint64_t origin_ns = 0;  // where the first interval begins: the end of the shortest warm-up
  uint64_t interval_ns = kSecond;
  bool ask_for_helpers = false;  // set before `release`

  Event stop_background;
  Event release;  // jobs keep their rings until their helpers have been accounted
  std::atomic<size_t> foreground_left{0};

  void stop_all() {
    request_stop();
    stop_background.signal();
  }
};

struct Outcome {
  std::optional<Failure> failure;
  std::optional<Failure> first_forgiven;
  bool ready = false;     // set-up succeeded
  bool finished = false;  // the loop has ended
  bool cut_short = false;
  uint64_t start_ns = 0;  // of the counted part; 0 if it never began
  uint64_t end_ns = 0;
  uint64_t behind_ns = 0;   // how far it ended behind its rate
  uint64_t inline_ios = 0;  // completed inside the call that submitted them
  Usage usage_at_start;
  Usage usage;
  uint64_t own_cpu_ns = 0;    // without the helpers' share
  uint64_t core_wait_ns = 0;  // from the start of the run, warm-up included
  pid_t thread = 0;
  std::vector<const char*> features;
  std::vector<long> helper_owners;
  VerifyResult findings;
};

// All of a job that outlives its thread, or that other threads look at.
class Job : public GroupMember {
 public:
  explicit Job(JobSpec orders) : spec(std::move(orders)) {}

  // The body of the job's thread.
  void work(Control& control, const std::vector<std::shared_ptr<Job>>& awaited);

  template <class Change>
  void update(Change change) {
    const std::lock_guard lock(mutex_);
    change(outcome_);
  }
  [[nodiscard]] Outcome outcome() const {
    const std::lock_guard lock(mutex_);
    return outcome_;
  }

  // Keeps the first failure, and stops the whole run unless the job fails alone.
  void fail(const Failure& failure, Control& control) {
    update([&](Outcome& outcome) { outcome.failure = outcome.failure.value_or(failure); });
    if (!spec.fails_alone) control.stop_all();
  }

  JobSpec spec;
  JobCounters counters;
  // Other threads may look at these three once `set_up` has happened.
  Recorder recorder;
  std::vector<Io> places;
  Io flush;  // stands for a sync in progress

 private:
  mutable std::mutex mutex_;
  Outcome outcome_;
};

}  // namespace iodyno
