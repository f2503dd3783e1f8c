#pragma once

#include <deque>
#include <map>

#include "sources/step.h"

namespace iodyno {

// The writes that are yet to be read back. Without overlaps they come back in the order written, and a sequential run
// takes one entry. With overlaps, a write displaces those that it touches, and they come back by offset.
class Written {
 public:
  explicit Written(bool may_overlap) : may_overlap_(may_overlap) {}

  [[nodiscard]] uint64_t size() const { return may_overlap_ ? by_place_.size() : in_runs_; }

  void add(const Step& write) {
    const Run one{write.offset, write.sequence, write.length, write.file, 1};
    if (may_overlap_) {
      forget(write);
      by_place_.emplace(Place{write.file, write.offset}, one);
      return;
    }
    ++in_runs_;
    if (!runs_.empty() && runs_.back().leads_to(one)) {
      ++runs_.back().count;
    } else {
      runs_.push_back(one);
    }
  }

  // Only with overlaps.
  void forget(const Step& change) {
    auto entry = by_place_.lower_bound({change.file, change.offset + change.length});
    while (entry != by_place_.begin()) {
      const Run& before = std::prev(entry)->second;
      if (before.file != change.file || before.offset + before.length <= change.offset) return;
      by_place_.erase(std::prev(entry));
    }
  }

  Step take() {
    Run& run = may_overlap_ ? by_place_.begin()->second : runs_.front();
    const Step read{
        .is_check = true, .file = run.file, .length = run.length, .offset = run.offset, .sequence = run.sequence};
    if (may_overlap_) {
      by_place_.erase(by_place_.begin());
      return read;
    }
    --in_runs_;
    run.offset += run.length;
    ++run.sequence;
    if (--run.count == 0) runs_.pop_front();
    return read;
  }

 private:
  using Place = std::pair<uint32_t, uint64_t>;
  struct Run {
    uint64_t offset;
    uint64_t sequence;
    uint32_t length;
    uint32_t file;
    uint64_t count;

    [[nodiscard]] bool leads_to(const Run& next) const {
      return next.file == file && next.length == length && next.offset == offset + count * length &&
             next.sequence == sequence + count;
    }
  };

  bool may_overlap_;
  std::deque<Run> runs_;
  uint64_t in_runs_ = 0;
  std::map<Place, Run> by_place_;
};

}  // namespace iodyno
