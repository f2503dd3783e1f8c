#pragma once

#include <vector>

#include "job/random.h"

namespace iodyno {

// Draws one of a few items, each in proportion to its weight.
template <class Item>
class WeightedChoice {
 public:
  void add(const Item& item, double weight) { entries_.push_back({total_weight_ += weight, item}); }

  [[nodiscard]] bool has_choice() const { return entries_.size() > 1; }
  [[nodiscard]] const Item& first() const { return entries_.front().item; }

  const Item& draw(Random& random) const {
    const double point = random.fraction() * total_weight_;
    // Counting takes no branch that the CPU could mispredict.
    size_t passed = 0;
    for (const Entry* entry = entries_.data(); entry != &entries_.back(); ++entry)
      passed += point >= entry->cumulative_weight ? 1 : 0;
    return entries_[passed].item;
  }

 private:
  struct Entry {
    double cumulative_weight;
    Item item;
  };

  std::vector<Entry> entries_;
  double total_weight_ = 0;
};

}  // namespace iodyno
