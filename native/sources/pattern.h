#pragma once

#include <vector>

#include "sources/offsets.h"
#include "sources/weighted_choice.h"

namespace iodyno {

// Draws the direction, length, file and offset of a PatternSource's I/Os.
class Pattern {
 public:
  explicit Pattern(const JobSpec& spec)
      : random_(spec.seed, kForChoices),
        file_count_(static_cast<uint32_t>(spec.regions.size())),
        bytes_per_file_(spec.order.ios_per_file == 1 ? 0 : spec.regions[0].size) {
    for (const Op op : {kRead, kWrite, kTrim}) {
      const DirectionSpec& direction = spec.directions[op];
      if (!spec.does(op)) continue;
      double size_weights = 0;
      for (const BlockSize& block : direction.block_sizes) size_weights += block.weight;
      for (const BlockSize& block : direction.block_sizes) {
        shapes_.add({block.size, op}, direction.weight * block.weight / size_weights);
        lengths_[op].add(block.size, block.weight);
      }
    }
    for (unsigned i = 0; i < spec.regions.size(); ++i) regions_.emplace_back(spec, i);
    if (const std::optional<Distribution>& distribution = spec.order.file_distribution)
      file_sampler_.emplace(*distribution, file_count_, 1, spec);
  }

  // Sets the direction and length. The plain source does so only once for each slot.
  void assign_shape(Io& io) {
    const Shape& shape = shapes_.has_choice() ? shapes_.draw(random_) : shapes_.first();
    io.op = shape.op;
    io.length = shape.length;
  }

  void change_direction(Io& io, Op op) {
    if (op == io.op) return;
    io.op = op;
    io.length = lengths_[op].draw(random_);
  }

  void assign_file(Io& io) {
    if (file_count_ > 1)
      io.file = file_sampler_ ? static_cast<uint32_t>(file_sampler_->draw(random_)) : next_in_turn(io.length);
  }

  void rewind(uint32_t file) { regions_[file].rewind(); }

  template <bool Full>
  void assign_offset(Io& io) {
    io.offset = regions_[Full ? io.file : 0].template next<Full>(io.op, io.length);
  }

 private:
  // One draw picks both the direction and the length.
  struct Shape {
    uint32_t length;
    Op op;
  };

  // A file's turn lasts for one I/O, or for `bytes_per_file_`.
  uint32_t next_in_turn(uint32_t length) {
    if (bytes_in_turn_ != 0 && bytes_in_turn_ + length > bytes_per_file_) {
      bytes_in_turn_ = 0;
      if (++file_ == file_count_) file_ = 0;
    }
    bytes_in_turn_ += length;
    return file_;
  }

  Random random_;
  WeightedChoice<Shape> shapes_;
  std::array<WeightedChoice<uint32_t>, kDirections> lengths_;
  std::vector<Offsets> regions_;
  std::optional<Sampler> file_sampler_;
  uint32_t file_count_;
  uint32_t file_ = 0;
  uint64_t bytes_per_file_;
  uint64_t bytes_in_turn_ = 0;
};

}  // namespace iodyno
