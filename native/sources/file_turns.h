#pragma once

#include <vector>

#include "job/file_set.h"
#include "sources/picker.h"

namespace iodyno {

// Which of a job's files is served next, with no more open than are allowed.
class FileTurns {
 public:
  static constexpr uint32_t kAllDone = UINT32_MAX;
  static constexpr uint32_t kNoRoom = UINT32_MAX - 1;  // until the I/Os on a finished file have completed

  FileTurns(const JobSpec& spec, FileSet& files)
      : spec_(*spec.script->passes),
        files_(files),
        most_open_(spec.files.most_open),
        count_(static_cast<uint32_t>(spec.regions.size())),
        picker_(spec_.file_popularity, count_, 1, Random(spec.hot_seed)) {}

  // Under a skew a file is never finished, or the popular ones would soon be gone.
  [[nodiscard]] bool files_start_over() const { return spec_.file_popularity.kind != Popularity::kUniform; }

  void restart() {
    active_.clear();
    waiting_.resize(count_);
    for (uint32_t i = 0; i < count_; ++i) waiting_[i] = count_ - 1 - i;
    position_ = 0;
    left_in_run_ = 0;
  }

  uint32_t next(Random& random) {
    if (left_in_run_ == 0) {
      const uint32_t file = files_start_over()    ? by_popularity(random)
                            : spec_.files_in_turn ? in_turn()
                                                  : at_random(random);
      if (file >= kNoRoom) return file;
      current_ = file;
      left_in_run_ = count_ == 1 ? kNever : spec_.file_run;
    }
    --left_in_run_;
    return current_;
  }

  void finish(uint32_t file) {
    const auto found = std::find(active_.begin(), active_.end(), file);
    if (static_cast<size_t>(found - active_.begin()) < position_) --position_;
    active_.erase(found);
    left_in_run_ = 0;
    files_.retire(file);
  }

 private:
  [[nodiscard]] bool has_room() const { return active_.size() + files_.closing() < most_open_; }
  [[nodiscard]] uint32_t none() const { return waiting_.empty() ? kAllDone : kNoRoom; }

  uint32_t activate(size_t index) {
    active_.push_back(std::exchange(waiting_[index], waiting_.back()));
    waiting_.pop_back();
    return active_.back();
  }

  uint32_t in_turn() {
    if (position_ == active_.size()) {
      if (!waiting_.empty() && has_room()) {
        activate(waiting_.size() - 1);
      } else {
        position_ = 0;
      }
    }
    return active_.empty() ? none() : active_[position_++];
  }

  uint32_t at_random(Random& random) {
    const size_t choices = active_.size() + (has_room() ? waiting_.size() : 0);
    if (choices == 0) return none();
    const size_t choice = random.below(choices);
    return choice < active_.size() ? active_[choice] : activate(choice - active_.size());
  }

  uint32_t by_popularity(Random& random) {
    const auto file = static_cast<uint32_t>(picker_.draw(random));
    if (std::find(active_.begin(), active_.end(), file) != active_.end()) return file;
    if (active_.size() >= most_open_) finish(active_.front());
    return active_.emplace_back(file);
  }

  const PassesSpec& spec_;
  FileSet& files_;
  uint64_t most_open_;
  uint32_t count_;
  Picker picker_;
  std::vector<uint32_t> active_;
  std::vector<uint32_t> waiting_;  // the next is last
  size_t position_ = 0;
  uint32_t current_ = 0;
  uint64_t left_in_run_ = 0;
};

}  // namespace iodyno
