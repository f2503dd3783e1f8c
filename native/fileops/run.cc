#include "fileops/run.h"

#include <stdexcept>

namespace iodyno::fileops {
namespace {

// No step creates a link, so a relative path with no ".." stays inside the directory.
void require_inside(const std::string& paths, uint64_t at) {
  if (at >= paths.size() || paths.back() != '\0') throw std::invalid_argument("a step has no path");
  const std::string_view path(paths.data() + at);
  if (path.empty() || path.starts_with('/') || path == ".." || path.starts_with("../") || path.ends_with("/..") ||
      path.find("/../") != std::string_view::npos) {
    throw std::invalid_argument("a path leaves the directory");
  }
}

void validate(const Script& script) {
  if (script.first_timed >= script.steps.size()) throw std::invalid_argument("the loop is empty");
  for (const Step& step : script.steps) {
    const Kind kind = step.kind;
    if (kind >= kKinds) throw std::invalid_argument("unknown step");
    if ((step.flags & kAppend) != 0 && (kind != kWrite || step.size_or_path == 0))
      throw std::invalid_argument("bad append");
    if (kind == kOpen || kind == kStat || (kind >= kList && kind <= kRemoveTree)) {
      require_inside(script.paths, step.size_or_path);
    }
    if (kind == kRename) require_inside(script.paths, step.offset_or_path);
  }
}

}  // namespace

FileOpRun::FileOpRun(Script script, std::shared_ptr<File> directory) {
  validate(script);
  for (unsigned number = 0; number < script.threads; ++number) {
    threads_.push_back(std::make_shared<FileOpThread>());
    threads_.back()->number = number;
  }
  control_->script = std::move(script);
  control_->directory = std::move(directory);
}

std::optional<FileOpRun::StepFailure> FileOpRun::execute() {
  control_->clock = Clock::calibrated();
  for (const std::shared_ptr<FileOpThread>& thread : threads_) {
    try {
      group_.spawn("iodyno-fileops", thread, [thread, control = control_] { thread->work(*control); });
    } catch (const Failure& failure) {
      failure_ = StepFailure{failure, 0};
      stop();
    }
  }

  const ThreadGroup::Poll poll = [this] { return enforce_timeout(); };
  group_.await_all(&FileOpThread::set_up, poll);
  control_->start_ns = control_->clock.now_ns();
  control_->start.signal();
  group_.await_all(&FileOpThread::exited, poll);
  group_.join();

  for (const std::shared_ptr<FileOpThread>& thread : threads_) {
    if (!failure_ && thread->exited.happened() && thread->failure)
      failure_ = StepFailure{*thread->failure, thread->step};
  }
  return failure_;
}

uint64_t FileOpRun::enforce_timeout() {
  const uint64_t timeout_ns = control_->script.call_timeout_ns;
  if (control_->stop.happened()) return kNever;
  uint64_t oldest_ns = 0;
  for (const std::shared_ptr<FileOpThread>& thread : threads_) {
    const uint64_t since_ns = thread->busy_since_ns;
    if (since_ns != 0) oldest_ns = std::max(oldest_ns, std::max(control_->clock.now_ns(), since_ns) - since_ns);
    if (oldest_ns < timeout_ns) continue;
    const uint64_t step = thread->step;
    failure_ = StepFailure{Failure(kKindNames[control_->script.steps[step].kind], ETIME), step};
    stop();
    return kNever;
  }
  return timeout_ns - oldest_ns;
}

}  // namespace iodyno::fileops
