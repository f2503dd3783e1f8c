#pragma once

#include <array>
#include <optional>

#include "job/permutation.h"
#include "job/skew.h"
#include "job/spec.h"

namespace iodyno {

// Where the next I/O goes in one region. Offsets are multiples of `unit`, the job's smallest block, from its start.
class Offsets {
 public:
  Offsets(const JobSpec& spec, unsigned region_index, uint32_t unit)
      : distribution_(spec.distribution),
        start_(spec.regions[region_index].offset),
        size_(spec.regions[region_index].size),
        unit_(unit),
        units_(size_ / unit),
        random_(spec.seed, kForOffsets + region_index),
        permutation_(units_, random_) {
    if (distribution_ == Distribution::kZipf) zipf_.emplace(units_, spec.skew);
    if (distribution_ == Distribution::kPareto) pareto_.emplace(units_, spec.skew);
    // Jobs that share a region agree on which blocks are hot.
    if (Random shared(spec.hot_seed); zipf_ || pareto_) permutation_.rekey(shared);
  }

  // Without `Full`, the order is not skewed, and every block is one unit long.
  template <bool Full>
  uint64_t next(Op op, uint32_t length) {
    if (distribution_ == Distribution::kSequential) {
      uint64_t& cursor = cursors_[Full ? op : 0];
      if (cursor + length > size_) cursor = 0;
      return start_ + std::exchange(cursor, cursor + length);
    }
    if constexpr (Full) {
      const uint64_t at = draw_unit() * unit_;
      return start_ + (at + length <= size_ ? at : (size_ - length) / unit_ * unit_);
    }
    return start_ + (distribution_ == Distribution::kUniform ? random_.below(units_) : next_in_pass()) * unit_;
  }

 private:
  uint64_t next_in_pass() {
    if (taken_ == drawn_.size()) [[unlikely]] {
      draw_ahead();
    }
    return drawn_[taken_++];
  }

  // One shuffle is a long chain of dependent steps, which the CPU can overlap only with other shuffles.
  [[gnu::noinline]] void draw_ahead() {
    for (uint64_t& unit : drawn_) {
      if (position_ == units_) [[unlikely]] {
        position_ = 0;
        permutation_.rekey(random_);
      }
      unit = permutation_.at(position_++);
    }
    taken_ = 0;
  }

  uint64_t draw_unit() {
    if (distribution_ == Distribution::kPermutation) return next_in_pass();
    // The permutation scatters the popular ranks over the region.
    if (zipf_) return permutation_.at(zipf_->draw(random_));
    if (pareto_) return permutation_.at(pareto_->draw(random_));
    return random_.below(units_);
  }

  Distribution distribution_;
  uint64_t start_;
  uint64_t size_;
  uint64_t unit_;
  uint64_t units_;
  uint64_t position_ = 0;
  std::array<uint64_t, 16> drawn_{};
  size_t taken_ = drawn_.size();
  std::array<uint64_t, kDirections> cursors_{};
  Random random_;
  Permutation permutation_;
  std::optional<Zipf> zipf_;
  std::optional<Pareto> pareto_;
};

}  // namespace iodyno
