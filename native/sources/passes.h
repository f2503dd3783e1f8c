#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "job/pacer.h"
#include "sources/cursor.h"
#include "sources/file_selector.h"

namespace iodyno {

// Generates the steps that cover a job's files, pass after pass, until its limits are reached.
class Passes {
 public:
  Passes(const JobSpec& spec, FileSet& files, Pacer& pacer);

  [[gnu::always_inline]] void next(Step& step, uint64_t now_ns) {
    if (has_step_due_ || bytes_ >= max_bytes_ || ios_ >= max_ios_) [[unlikely]] {
      step = next_due_step();
      return;
    }
    step = {.op = choose_direction(now_ns), .file = selector_.next(choices_)};
    Cursor* cursor = step.file < cursors_.size() ? cursors_[step.file].get() : nullptr;
    if (cursor == nullptr) [[unlikely]] {
      return search_files(step);
    }
    files_.open(step.file);
    if (const Cursor::Result result = cursor->next(step); result != Cursor::kAssigned) [[unlikely]] {
      if (!settle(step.file, result)) return search_files(step = {.op = step.op, .file = selector_.next(choices_)});
    }
    count_io(step);
  }

  [[nodiscard]] bool is_at_limit() const { return !write_after_trim_ && (bytes_ >= max_bytes_ || ios_ >= max_ios_); }
  [[nodiscard]] uint64_t ios_left() const { return max_ios_ - std::min(ios_, max_ios_); }
  [[nodiscard]] uint64_t bytes_left() const { return max_bytes_ - std::min(bytes_, max_bytes_); }

  // Call after kEndOfPass. The bytes that were read back count towards `repeat_until_bytes` too.
  bool begin_next_pass(uint64_t verified_bytes);

  // The limits count from here.
  void end_warmup();

 private:
  void rewind();
  Step next_due_step();
  void search_files(Step& step);
  bool settle(uint32_t file, Cursor::Result result);
  void plan_around_write(Step& step);

  Op choose_direction(uint64_t now_ns) {
    if (!is_mixed_) return only_op_;
    const Op drawn = choices_.fraction() < read_share_ ? kRead : kWrite;
    return has_rate_ ? pacer_.choose_direction(drawn, now_ns) : drawn;
  }

  void count_io(Step& step) {
    pass_has_io_ = true;
    bytes_ += step.length;
    ++ios_;
    step.schedule = schedules_[step.op];
    if (has_steps_around_writes_ && step.op == kWrite) plan_around_write(step);
  }

  const JobSpec& spec_;
  PassSpec passes_;
  FileSet& files_;
  Pacer& pacer_;
  std::array<Schedule*, kDirections> schedules_{};  // null for a direction with no rate
  CursorShared shared_;
  FileSelector selector_;
  std::vector<std::unique_ptr<Cursor>> cursors_;
  Random choices_{0};
  Op only_op_;
  double read_share_ = 0;  // 0 unless the job is mixed
  bool is_mixed_;
  bool has_rate_;
  bool has_steps_around_writes_;  // a trim before each, or a sync after some

  uint64_t max_bytes_ = kNever;
  uint64_t max_ios_ = kNever;
  uint64_t bytes_ = 0;
  uint64_t ios_ = 0;
  uint64_t writes_ = 0;
  uint64_t pass_ = 0;
  bool pass_has_io_ = false;
  bool has_step_due_ = false;            // one of the next two is set
  Step::Kind pending_sync_ = Step::kIo;  // kIo for none
  std::optional<Step> write_after_trim_;
};

}  // namespace iodyno
