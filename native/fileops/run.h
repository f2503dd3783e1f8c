#pragma once

#include "fileops/thread.h"

namespace iodyno::fileops {

// Threads that run one script in one directory. execute() blocks; any thread may call the other methods meanwhile.
class FileOpRun {
 public:
  // Grace period after a stop. A thread that has not ended by then counts as hung, and is left behind.
  static constexpr uint64_t kGraceNs = 800 * kMillisecond;

  struct StepFailure {
    Failure failure;
    uint64_t step;
  };

  // Throws if a step could reach outside the directory or the script.
  FileOpRun(Script script, std::shared_ptr<File> directory);

  // Returns once every thread has ended or been left behind, with the failure that stopped the run, if any.
  std::optional<StepFailure> execute();

  void stop() { control_->request_stop(); }

  [[nodiscard]] const std::vector<std::shared_ptr<FileOpThread>>& threads() const { return threads_; }
  [[nodiscard]] bool has_started() const { return control_->start.happened(); }

  // Valid once the run has started.
  [[nodiscard]] uint64_t elapsed_ns() const { return control_->clock.now_ns() - control_->start_ns; }

 private:
  // Returns the time until a call could next time out.
  uint64_t enforce_timeout();

  std::shared_ptr<FileOpControl> control_ = std::make_shared<FileOpControl>();
  std::vector<std::shared_ptr<FileOpThread>> threads_;
  ThreadGroup group_{control_, kGraceNs};
  std::optional<StepFailure> failure_;
};

}  // namespace iodyno::fileops
