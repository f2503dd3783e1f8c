#pragma once

#include <vector>

#include "sources/offsets.h"
#include "sources/weighted_choice.h"

namespace iodyno {

// Draws the direction, length, file and offset of a PatternSource's I/Os. Files are used round-robin.
class Pattern {
 public:
  explicit Pattern(const JobSpec& spec) : random_(spec.seed, kForChoices) {
    for (const Op op : {kRead, kWrite, kTrim}) {
      const DirectionSpec& direction = spec.directions[op];
      if (!spec.does(op)) continue;
      double size_weights = 0;
      for (const BlockSize& block : direction.block_sizes) size_weights += block.weight;
      for (const BlockSize& block : direction.block_sizes) {
        shapes_.add({block.size, op}, direction.weight * block.weight / size_weights);
      }
    }
    for (unsigned i = 0; i < spec.regions.size(); ++i) regions_.emplace_back(spec, i);
  }

  // Sets the direction, length and file. The plain source does so only once for each slot.
  void assign_shape(Io& io) {
    const Shape& shape = shapes_.has_choice() ? shapes_.draw(random_) : shapes_.first();
    io.op = shape.op;
    io.length = shape.length;
    io.file = next_region_;
    if (++next_region_ == regions_.size()) next_region_ = 0;
  }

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

  Random random_;
  WeightedChoice<Shape> shapes_;
  std::vector<Offsets> regions_;
  uint32_t next_region_ = 0;
};

}  // namespace iodyno
