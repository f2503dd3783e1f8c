#pragma once

#include "job/random.h"
#include "job/spec.h"

namespace iodyno {

// The lengths of one direction's I/Os.
class Sizes {
 public:
  Sizes() = default;
  Sizes(const Direction& direction, const Lane& lane) : listed_(direction.block_sizes), step_(lane.size_step) {
    for (const BlockSize& block : listed_) {
      least_ = least_ == 0 ? block.size : std::min(least_, block.size);
      most_ = std::max(most_, block.size);
      total_weight_ += block.weight;
    }
  }

  [[nodiscard]] uint32_t least() const { return least_; }
  [[nodiscard]] uint32_t most() const { return most_; }
  [[nodiscard]] bool vary() const { return least_ != most_; }

  uint32_t draw(Random& random) const {
    if (!vary()) return least_;
    if (step_ != 0) return least_ + static_cast<uint32_t>(random.below((most_ - least_) / step_ + 1)) * step_;
    double point = random.fraction() * total_weight_;
    for (const BlockSize& block : listed_) {
      if ((point -= block.weight) < 0) return block.size;
    }
    return most_;
  }

  // The longest length within `room`; 0 if none fits.
  [[nodiscard]] uint32_t within(uint64_t room) const {
    if (room < least_) return 0;
    return static_cast<uint32_t>(step_ == 1 ? room : room / least_ * least_);
  }

 private:
  std::span<const BlockSize> listed_;
  uint32_t step_ = 0;
  uint32_t least_ = 0;
  uint32_t most_ = 0;
  double total_weight_ = 0;
};

}  // namespace iodyno
