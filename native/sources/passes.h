#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "job/pacer.h"
#include "sources/cursor.h"
#include "sources/file_turns.h"

namespace iodyno {

// Steps that go over a job's files, pass after pass, until its amount is done.
class Passes {
 public:
  Passes(const JobSpec& spec, FileSet& files);

  Step next(uint64_t now_ns);
  [[nodiscard]] bool is_spent() const { return !write_after_trim_ && (bytes_ >= most_bytes_ || ios_ >= most_ios_); }

  // After kEndOfPass. The bytes that were read back count towards the job's amount too.
  bool begin_next_pass(uint64_t checked_bytes);

  // Amounts and rates count from here.
  void restart(uint64_t now_ns);
  void delay(uint64_t ns);

 private:
  void rewind();
  [[nodiscard]] Step::Kind sync_owed() const;
  Op choose_direction(uint64_t now_ns);
  bool place(Step& step);
  Step accounted(Step step);

  const JobSpec& job_;
  const PassesSpec& spec_;
  FileSet& files_;
  Terrain terrain_;
  FileTurns turns_;
  std::vector<std::unique_ptr<Cursor>> cursors_;
  std::vector<Pacer> pacers_;
  Random choices_{0};
  Op only_op_ = kRead;
  double read_share_ = 0;  // of a mixed job; else 0
  bool is_mixed_;

  uint64_t most_bytes_;
  uint64_t most_ios_;
  uint64_t bytes_ = 0;
  uint64_t ios_ = 0;
  uint64_t writes_ = 0;
  uint64_t pass_ = 0;
  bool pass_has_moved_ = false;
  Step::Kind owed_ = Step::kIo;
  std::optional<Step> write_after_trim_;
};

}  // namespace iodyno
