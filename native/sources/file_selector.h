#pragma once

#include <vector>

#include "job/file_set.h"
#include "sources/distribution.h"

namespace iodyno {

// Chooses the file for each I/O, and keeps within the limit on open files.
class FileSelector {
 public:
  static constexpr uint32_t kAllDone = UINT32_MAX;
  static constexpr uint32_t kTooManyOpen = UINT32_MAX - 1;  // until the I/Os on a finished file have completed

  FileSelector(const JobSpec& spec, FileSet& files)
      : order_(spec.order),
        files_(files),
        max_open_(spec.files.max_open),
        count_(static_cast<uint32_t>(spec.regions.size())) {
    const std::optional<Distribution>& distribution = order_.file_distribution;
    if (distribution && distribution->kind != Distribution::kUniform) skewed_.emplace(*distribution, count_, 1, spec);
  }

  void restart() {
    active_.clear();
    if (skewed_) is_active_.assign(count_, false);
    waiting_.resize(count_);
    for (uint32_t i = 0; i < count_; ++i) waiting_[i] = count_ - 1 - i;
    position_ = 0;
    ios_left_on_file_ = 0;
  }

  [[gnu::always_inline]] uint32_t next(Random& random) {
    if (ios_left_on_file_ == 0) {
      const uint32_t file = skewed_                    ? next_skewed(random)
                            : order_.file_distribution ? next_uniform(random)
                                                       : next_round_robin();
      if (file >= kTooManyOpen) return file;
      current_ = file;
      ios_left_on_file_ = count_ == 1 ? kNever : order_.ios_per_file;
    }
    --ios_left_on_file_;
    return current_;
  }

  void finish(uint32_t file) {
    const auto found = std::find(active_.begin(), active_.end(), file);
    if (static_cast<size_t>(found - active_.begin()) < position_) --position_;
    active_.erase(found);
    if (skewed_) is_active_[file] = false;
    ios_left_on_file_ = 0;
    files_.close_when_idle(file);
  }

 private:
  [[nodiscard]] bool can_open_more() const { return active_.size() + files_.closing_count() < max_open_; }
  [[nodiscard]] uint32_t no_file() const { return waiting_.empty() ? kAllDone : kTooManyOpen; }

  [[gnu::noinline]] uint32_t activate(size_t index) {
    active_.push_back(std::exchange(waiting_[index], waiting_.back()));
    waiting_.pop_back();
    return active_.back();
  }

  uint32_t next_round_robin() {
    if (position_ == active_.size()) {
      if (!waiting_.empty() && can_open_more()) {
        activate(waiting_.size() - 1);
      } else {
        position_ = 0;
      }
    }
    return active_.empty() ? no_file() : active_[position_++];
  }

  uint32_t next_uniform(Random& random) {
    const size_t choices = active_.size() + (can_open_more() ? waiting_.size() : 0);
    if (choices == 0) return no_file();
    const size_t choice = random.below(choices);
    return choice < active_.size() ? active_[choice] : activate(choice - active_.size());
  }

  // Under a skew a finished file starts over, or the most likely files would soon be gone.
  [[gnu::noinline]] uint32_t next_skewed(Random& random) {
    const auto file = static_cast<uint32_t>(skewed_->draw(random));
    if (is_active_[file]) return file;
    if (active_.size() >= max_open_) finish(active_.front());
    is_active_[file] = true;
    return active_.emplace_back(file);
  }

  const OrderSpec& order_;
  FileSet& files_;
  uint64_t max_open_;
  uint32_t count_;
  std::optional<Sampler> skewed_;
  std::vector<uint32_t> active_;
  std::vector<bool> is_active_;    // only under a skew
  std::vector<uint32_t> waiting_;  // taken from the back
  size_t position_ = 0;
  uint32_t current_ = 0;
  uint64_t ios_left_on_file_ = 0;
};

}  // namespace iodyno
