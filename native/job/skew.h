#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "job/random.h"

// Ranks from 0, the most popular, to count-1.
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

}  // namespace iodyno
