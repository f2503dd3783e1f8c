#pragma once

#include <vector>

#include "job/file_set.h"
#include "sources/step.h"

namespace iodyno {

// Written by src/fio/compile/replay-file.ts.
struct ReplayRecord {
  enum Action : uint32_t { kRead, kWrite, kTrim, kFsync, kFdatasync, kOpen, kClose, kWait };
  double time_ns;  // from the start; for a wait, its length
  double offset;
  uint32_t length;
  uint32_t file;
  Action action;
  uint32_t spare;
};

// Generates steps from a file of ReplayRecords, read in batches.
class Replay {
 public:
  Replay(const std::string& path, FileSet& files) : recording_(open_for_io(path)), files_(files) {}

  void begin(uint64_t now_ns) { start_ns_ = now_ns; }

  Step next() {
    while (position_ < records_.size() || refill()) {
      const ReplayRecord& record = records_[position_++];
      const auto time_ns = static_cast<uint64_t>(record.time_ns);
      Step step{.file = record.file, .length = record.length, .due_ns = start_ns_ + time_ns};
      switch (record.action) {
        case ReplayRecord::kOpen:
          files_.open(record.file);
          continue;
        case ReplayRecord::kClose:
          files_.close_when_idle(record.file);
          continue;
        case ReplayRecord::kWait:
          return {.kind = Step::kPause, .offset = time_ns};
        case ReplayRecord::kFsync:
        case ReplayRecord::kFdatasync:
          step.kind = record.action == ReplayRecord::kFsync ? Step::kFsync : Step::kFdatasync;
          return step;
        default:
          step.op = static_cast<Op>(record.action);
          step.offset = static_cast<uint64_t>(record.offset);
          return step;
      }
    }
    return {.kind = Step::kEndOfPass};
  }

 private:
  bool refill() {
    constexpr size_t kRecords = 2048;
    records_.resize(kRecords);
    records_.resize(read_next(recording_, std::as_writable_bytes(std::span(records_)), "replay") /
                    sizeof(ReplayRecord));
    position_ = 0;
    return !records_.empty();
  }

  Descriptor recording_;
  FileSet& files_;
  std::vector<ReplayRecord> records_;
  size_t position_ = 0;
  uint64_t start_ns_ = 0;
};

}  // namespace iodyno
