#pragma once

#include <optional>

#include "job/permutation.h"
#include "sources/ranks.h"
#include "sources/spec.h"
#include "sources/weighted_choice.h"

namespace iodyno {

// Draws one of `count` blocks or files from a Distribution.
class Sampler {
 public:
  // `unit` is the bytes of one item, for zones given in bytes. Samplers with one `hot_seed` favour the same items.
  Sampler(const Distribution& distribution, uint64_t count, uint64_t unit, uint64_t hot_seed)
      : distribution_(&distribution), count_(std::max<uint64_t>(count, 1)), keys_(hot_seed), scatter_(count_, keys_) {
    if (distribution.center)
      first_ranked_ = static_cast<uint64_t>(*distribution.center * static_cast<double>(count_)) % count_;
    if (distribution.kind == Distribution::kZipf) zipf_.emplace(count_, distribution.skew);
    if (distribution.kind == Distribution::kPareto) pareto_.emplace(count_, distribution.skew);
    double start = 0;
    for (const Distribution::Zone& zone : distribution.zones) {
      const double share =
          zone.bytes == 0 ? zone.share : static_cast<double>(zone.bytes) / static_cast<double>(unit * count_);
      zones_.add({start, share}, zone.weight);
      start += share;
    }
  }

  uint64_t draw(Random& random) const {
    switch (distribution_->kind) {
      case Distribution::kUniform:
        return random.below(count_);
      case Distribution::kZipf:
        return item_at_rank(zipf_->draw(random));
      case Distribution::kPareto:
        return item_at_rank(pareto_->draw(random));
      case Distribution::kNormal:
        return draw_normal(random);
      default:
        return draw_zoned(random);
    }
  }

  // The same items as single draws.
  void draw(Random& random, std::span<uint64_t, kDrawBatch> items) const {
    if (zipf_ || pareto_) {
      zipf_ ? zipf_->draw(random, items) : pareto_->draw(random, items);
      for (uint64_t& item : items) item = item_at_rank(item);
      return;
    }
    Random local = random;  // a store to `items` could otherwise change it
    for (uint64_t& item : items) item = draw(local);
    random = local;
  }

 private:
  // As shares of all items.
  struct Zone {
    double start;
    double size;
  };

  [[nodiscard]] uint64_t item_at_rank(uint64_t rank) const {
    if (!first_ranked_) return scatter_.at(rank);
    const uint64_t item = rank + *first_ranked_;
    return item < count_ ? item : item - count_;
  }

  // The sum of twelve uniform draws is close to normal. The tails wrap around.
  uint64_t draw_normal(Random& random) const {
    double deviations = -6;
    for (int i = 0; i < 12; ++i) deviations += random.fraction();
    const double share = distribution_->center.value_or(0.5) + deviations * distribution_->skew;
    return scale(share - std::floor(share), count_);
  }

  uint64_t draw_zoned(Random& random) const {
    const Zone& zone = zones_.draw(random);
    return scale(zone.start + random.fraction() * zone.size, count_);
  }

  const Distribution* distribution_;
  uint64_t count_;
  Random keys_;
  Permutation scatter_;
  std::optional<uint64_t> first_ranked_;  // with a center, the ranks are in order from it
  std::optional<Zipf> zipf_;
  std::optional<Pareto> pareto_;
  WeightedChoice<Zone> zones_;
};

}  // namespace iodyno
