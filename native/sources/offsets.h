#pragma once

#include <array>

#include "job/spec.h"
#include "sources/distribution.h"

namespace iodyno {

// A pattern's offsets in one region: multiples of the unit, which is the job's smallest block, from the region's start.
class Offsets {
 public:
  Offsets(const JobSpec& spec, unsigned region_index)
      : order_(find_order(spec)),
        start_(spec.regions[region_index].offset),
        size_(spec.regions[region_index].size),
        unit_(spec.smallest_block()),
        units_(size_ / unit_),
        random_(spec.seed, kForOffsets + region_index),
        permutation_(units_, random_),
        sampler_(spec.directions[spec.first_direction()].distribution, units_, unit_, spec) {
    // fio's skewed jobs get the offsets that a Cursor gives them, which draws no keys first.
    if (spec.limits.passes && spec.is_skewed()) random_ = Random(spec.seed, kForOffsets);
  }

  // Without `Full`, every block is one unit long.
  template <bool Full>
  uint64_t next(Op op, uint32_t length) {
    if (order_ == kSequential) {
      uint64_t& cursor = cursors_[Full ? op : 0];
      if (cursor + length > size_) cursor = 0;
      return start_ + std::exchange(cursor, cursor + length);
    }
    if (taken_ == drawn_.size()) [[unlikely]] {
      draw_ahead();
    }
    const uint64_t at = drawn_[taken_++] * unit_;
    return start_ + (!Full || at + length <= size_ ? at : (size_ - length) / unit_ * unit_);
  }

  void rewind() { cursors_ = {}; }

 private:
  enum Order : uint8_t { kSequential, kPermuted, kSampled };

  static Order find_order(const JobSpec& spec) {
    if (spec.directions[spec.first_direction()].random_share == 0) return kSequential;
    return spec.order.without_replacement ? kPermuted : kSampled;
  }

  // One draw is a long chain of dependent steps, which the CPU can overlap only with other such chains.
  [[gnu::noinline]] void draw_ahead() {
    taken_ = 0;
    if (order_ == kSampled) return sampler_.draw(random_, drawn_);
    for (uint64_t& unit : drawn_) {
      if (position_ == units_) [[unlikely]] {
        position_ = 0;
        permutation_.rekey(random_);
      }
      unit = permutation_.at(position_++);
    }
  }

  Order order_;
  uint64_t start_;
  uint64_t size_;
  uint64_t unit_;
  uint64_t units_;
  uint64_t position_ = 0;
  std::array<uint64_t, kDrawBatch> drawn_{};
  size_t taken_ = drawn_.size();
  std::array<uint64_t, kDirections> cursors_{};
  Random random_;
  Permutation permutation_;
  Sampler sampler_;
};

}  // namespace iodyno
