#pragma once

#include <optional>

#include "job/permutation.h"
#include "job/skew.h"
#include "sources/spec.h"

namespace iodyno {

// Draws one of `count` things, blocks or files, some more often than others.
class Picker {
 public:
  // `unit` is the bytes in one of them, for zones that are given in bytes.
  Picker(const Popularity& popularity, uint64_t count, uint64_t unit, Random keys)
      : popularity_(&popularity), count_(std::max<uint64_t>(count, 1)), unit_(unit), scatter_(count_, keys) {
    if (popularity.kind == Popularity::kZipf) zipf_.emplace(count_, popularity.skew);
    if (popularity.kind == Popularity::kPareto) pareto_.emplace(count_, popularity.skew);
  }

  uint64_t draw(Random& random) const {
    switch (popularity_->kind) {
      case Popularity::kUniform:
        return random.below(count_);
      case Popularity::kZipf:
        return placed(zipf_->draw(random));
      case Popularity::kPareto:
        return placed(pareto_->draw(random));
      case Popularity::kNormal:
        return around_the_centre(random);
      default:
        return in_a_zone(random);
    }
  }

 private:
  [[nodiscard]] uint64_t scaled(double share) const {
    return static_cast<uint64_t>(share * static_cast<double>(count_));
  }

  [[nodiscard]] uint64_t placed(uint64_t rank) const {
    return popularity_->centre ? (rank + scaled(*popularity_->centre)) % count_ : scatter_.at(rank);
  }

  // The skew is the standard deviation, as a share of all. The tails wrap around.
  uint64_t around_the_centre(Random& random) const {
    double deviations = -6;
    for (int i = 0; i < 12; ++i) deviations += random.fraction();
    const double share = popularity_->centre.value_or(0.5) + deviations * popularity_->skew;
    return std::min(scaled(share - std::floor(share)), count_ - 1);
  }

  uint64_t in_a_zone(Random& random) const {
    double point = random.fraction();
    double start = 0;
    double share = 0;
    for (const Popularity::Zone& zone : popularity_->zones) {
      start += share;
      share = zone.bytes == 0 ? zone.share : static_cast<double>(zone.bytes) / static_cast<double>(unit_ * count_);
      if ((point -= zone.weight) < 0) break;
    }
    return std::min(scaled(start + random.fraction() * share), count_ - 1);
  }

  const Popularity* popularity_;
  uint64_t count_;
  uint64_t unit_;
  Permutation scatter_;
  std::optional<Zipf> zipf_;
  std::optional<Pareto> pareto_;
};

}  // namespace iodyno
