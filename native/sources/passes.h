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

  Step next(uint64_t now_ns);
  [[nodiscard]] bool is_at_limit() const { return !write_after_trim_ && (bytes_ >= max_bytes_ || ios_ >= max_ios_); }
  [[nodiscard]] uint64_t ios_left() const { return max_ios_ - std::min(ios_, max_ios_); }
  [[nodiscard]] uint64_t bytes_left() const { return max_bytes_ - std::min(bytes_, max_bytes_); }

  // Call after kEndOfPass. The bytes that were read back count towards `repeat_until_bytes` too.
  bool begin_next_pass(uint64_t verified_bytes);

  // The limits count from here.
  void end_warmup();

 private:
  void rewind();
  [[nodiscard]] Step::Kind sync_due() const;
  Op choose_direction(uint64_t now_ns);
  bool assign_range(Step& step);
  Step count_io(Step step);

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

  uint64_t max_bytes_ = kNever;
  uint64_t max_ios_ = kNever;
  uint64_t bytes_ = 0;
  uint64_t ios_ = 0;
  uint64_t writes_ = 0;
  uint64_t pass_ = 0;
  bool pass_has_io_ = false;
  Step::Kind pending_sync_ = Step::kIo;  // kIo for none
  std::optional<Step> write_after_trim_;
};

}  // namespace iodyno
