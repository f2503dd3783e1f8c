#pragma once

#include <optional>

#include "job/permutation.h"
#include "job/spec.h"
#include "sources/ranks.h"
#include "sources/weighted_choice.h"

namespace iodyno {

// Draws one of `count` blocks or files from a Distribution.
class Sampler {
 public:
  // `unit` is the bytes of one item, for zones given in bytes. Samplers with one `hot_seed` favour the same items.
  Sampler(const Distribution& distribution, uint64_t count, uint64_t unit, const JobSpec& job)
      : distribution_(&distribution),
        count_(std::max<uint64_t>(count, 1)),
        keys_(job.order.hot_seed),
        scatter_(count_, keys_),
        is_verified_(job.verifies()) {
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
  [[gnu::flatten]] void draw(Random& random, std::span<uint64_t, kDrawBatch> items) const {
    if (zipf_ || pareto_) {
      zipf_ ? zipf_->draw(random, items) : pareto_->draw(random, items);
      for (uint64_t& item : items) item = item_at_rank(item);
      return;
    }
    Random local = random;  // a store to `items` could otherwise change it
    if (distribution_->kind == Distribution::kUniform) {
      for (uint64_t& item : items) item = local.below(count_);
    } else {
      for (uint64_t& item : items)
        item = distribution_->kind == Distribution::kNormal ? draw_normal(local) : draw_zoned(local);
    }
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
    const double deviations = is_verified_ ? sum_full_draws(random) : sum_short_draws(random);
    const double share = distribution_->center.value_or(0.5) + deviations * distribution_->skew;
    // std::floor is a call, on a CPU that may lack SSE4.1.
    const double fraction = share - static_cast<double>(static_cast<int64_t>(share));
    return scale(fraction + (fraction < 0 ? 1 : 0), count_);
  }

  // Stored verify data is read back in the order that this gives.
  static double sum_full_draws(Random& random) {
    double sum = -6;
    for (int i = 0; i < 12; ++i) sum += random.fraction();
    return sum;
  }

  // Eleven draws of 10 bits, and a full one that fills the gaps between their sums.
  static double sum_short_draws(Random& random) {
    uint64_t sum = 0;
    for (unsigned word = 0; word < 2; ++word) {
      const uint64_t bits = random.next();
      for (unsigned field = 0; field < 6 - word; ++field) sum += (bits >> (10 * field)) & 1023U;
    }
    return (static_cast<double>(static_cast<int64_t>(sum)) + 5.5) / 1024 + random.fraction() - 6;
  }

  uint64_t draw_zoned(Random& random) const {
    const Zone& zone = zones_.draw(random);
    return scale(zone.start + random.fraction() * zone.size, count_);
  }

  const Distribution* distribution_;
  uint64_t count_;
  Random keys_;
  Permutation scatter_;
  bool is_verified_;
  std::optional<uint64_t> first_ranked_;  // with a center, the ranks are in order from it
  std::optional<Zipf> zipf_;
  std::optional<Pareto> pareto_;
  WeightedChoice<Zone> zones_;
};

}  // namespace iodyno
