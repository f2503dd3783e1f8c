#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "job/permutation.h"
#include "sources/spec.h"
#include "sources/weighted_choice.h"

// The random distributions of every source. Zipf and Pareto draw ranks from 0, the most likely, to count-1.
namespace iodyno {

// P(rank k) is proportional to 1 / (k+1)^theta. Rejection-inversion sampling needs no table, so memory stays flat.
class Zipf {
 public:
  Zipf(uint64_t count, double theta)
      : count_(static_cast<double>(count)), theta_(theta), low_(area(1.5) - 1), high_(area(count_ + 0.5)) {}

  uint64_t draw(Random& random) const {
    while (true) {
      const double point = low_ + random.fraction() * (high_ - low_);
      const double rank = std::clamp(std::round(inverse_area(point)), 1.0, count_);
      // Of the area that rounds to this rank, accept a part equal to the rank's own weight.
      if (point >= area(rank + 0.5) - std::exp(-theta_ * std::log(rank))) return static_cast<uint64_t>(rank) - 1;
    }
  }

 private:
  // The integral of x^-theta from 1 to x.
  [[nodiscard]] double area(double x) const {
    return theta_ == 1 ? std::log(x) : std::expm1((1 - theta_) * std::log(x)) / (1 - theta_);
  }
  [[nodiscard]] double inverse_area(double value) const {
    return std::exp(theta_ == 1 ? value : std::log1p(std::max(-1.0, value * (1 - theta_))) / (1 - theta_));
  }

  double count_;
  double theta_;
  double low_;
  double high_;
};

// The first share `h` of the ranks gets the share 1-h of the draws, and so again within that share.
class Pareto {
 public:
  Pareto(uint64_t count, double h) : count_(count), power_(std::log(h) / std::log1p(-h)) {}

  uint64_t draw(Random& random) const {
    const double share = std::exp(power_ * std::log(1 - random.fraction()));
    return std::min(count_ - 1, static_cast<uint64_t>(share * static_cast<double>(count_)));
  }

 private:
  uint64_t count_;
  double power_;
};

// Draws one of `count` blocks or files from a Distribution.
class Sampler {
 public:
  // `unit` is the bytes of one item, for zones given in bytes. Samplers with one `hot_seed` favour the same items.
  Sampler(const Distribution& distribution, uint64_t count, uint64_t unit, uint64_t hot_seed)
      : distribution_(&distribution), count_(std::max<uint64_t>(count, 1)), keys_(hot_seed), scatter_(count_, keys_) {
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

 private:
  // As shares of all items.
  struct Zone {
    double start;
    double size;
  };

  [[nodiscard]] uint64_t scaled(double share) const {
    return static_cast<uint64_t>(share * static_cast<double>(count_));
  }

  [[nodiscard]] uint64_t item_at_rank(uint64_t rank) const {
    return distribution_->center ? (rank + scaled(*distribution_->center)) % count_ : scatter_.at(rank);
  }

  // The sum of twelve uniform draws is close to normal. The tails wrap around.
  uint64_t draw_normal(Random& random) const {
    double deviations = -6;
    for (int i = 0; i < 12; ++i) deviations += random.fraction();
    const double share = distribution_->center.value_or(0.5) + deviations * distribution_->skew;
    return std::min(scaled(share - std::floor(share)), count_ - 1);
  }

  uint64_t draw_zoned(Random& random) const {
    const Zone& zone = zones_.draw(random);
    return std::min(scaled(zone.start + random.fraction() * zone.size), count_ - 1);
  }

  const Distribution* distribution_;
  uint64_t count_;
  Random keys_;
  Permutation scatter_;
  std::optional<Zipf> zipf_;
  std::optional<Pareto> pareto_;
  WeightedChoice<Zone> zones_;
};

}  // namespace iodyno
