#pragma once

#include <vector>

#include "job/offsets.h"

namespace iodyno {

// The source of a job's I/Os: direction, size, file and offset.
class Pattern {
 public:
  explicit Pattern(const JobSpec& spec) : random_(spec.seed, kForChoices) {
    uint32_t unit = UINT32_MAX;
    for (const Op op : {kRead, kWrite, kTrim}) {
      const Direction& direction = spec.directions[op];
      if (!spec.does(op)) continue;
      double all_sizes = 0;
      for (const BlockSize& block : direction.block_sizes) all_sizes += block.weight;
      for (const BlockSize& block : direction.block_sizes) {
        total_weight_ += direction.weight * block.weight / all_sizes;
        shapes_.push_back({total_weight_, block.size, op});
        unit = std::min(unit, block.size);
      }
    }
    for (unsigned i = 0; i < spec.regions.size(); ++i) regions_.emplace_back(spec, i, unit);
  }

  [[nodiscard]] bool has_one_shape() const { return shapes_.size() == 1 && regions_.size() == 1; }

  // Direction, size and file. The plain loop sets them once for each place in the queue.
  void shape(Io& io) {
    const Shape* shape = shapes_.data();
    if (shapes_.size() > 1) {
      const double point = random_.fraction() * total_weight_;
      while (point >= shape->weight_so_far && shape != &shapes_.back()) ++shape;
    }
    io.op = shape->op;
    io.length = shape->length;
    io.file = next_region_;
    if (++next_region_ == regions_.size()) next_region_ = 0;
  }

  template <bool Full>
  void place(Io& io) {
    io.offset = regions_[Full ? io.file : 0].template next<Full>(io.op, io.length);
  }

 private:
  struct Shape {
    double weight_so_far;
    uint32_t length;
    Op op;
  };

  Random random_;
  std::vector<Shape> shapes_;
  std::vector<Offsets> regions_;
  double total_weight_ = 0;
  uint32_t next_region_ = 0;
};

}  // namespace iodyno
