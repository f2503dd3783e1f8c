#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include "job/random.h"
#include "sources/estimates.h"

// Zipf and Pareto draw ranks from 0, the most likely, to count-1. Both estimate a rank cheaply, and compute it
// exactly only where the estimate's error could change it. So a seed gives the ranks that the exact formula does.
namespace iodyno {

inline constexpr size_t kDrawBatch = 16;

// The relative error of estimate_exp(p * estimate_log(x)), for a result within a factor of 2^44 of 1.
inline constexpr double kPowerError = 32 * kEstimateError;

// The item at `share` of the way through `count`. Signed conversions take one instruction, and unsigned ones a branch.
inline uint64_t scale(double share, uint64_t count) {
  const auto item = static_cast<int64_t>(share * static_cast<double>(static_cast<int64_t>(count)));
  return std::min(static_cast<uint64_t>(item), count - 1);
}

// P(rank k) is proportional to 1 / (k+1)^theta. Rejection-inversion sampling needs no table, so memory stays flat.
class Zipf {
 public:
  Zipf(uint64_t count, double theta)
      : count_(static_cast<double>(count)),
        theta_(theta),
        power_(1 / (1 - theta)),
        low_(area(1.5) - 1),
        high_(area(count_ + 0.5)),
        accepted_from_(inverse_area(area(2.5) - weight(2)) - 1.5 + kMargin),
        estimated_below_(area(find_estimate_limit())) {}

  uint64_t draw(Random& random) const {
    while (true) {
      const double point = draw_point(random);
      if (const uint64_t rank = decide(point, theta_ == 1 ? estimate_exp(point) : estimate(point)); rank != 0)
        return rank - 1;
    }
  }

  // The same ranks as single draws. The estimates are computed side by side.
  void draw(Random& random, std::span<uint64_t, kDrawBatch> ranks) const {
    std::array<double, kDrawBatch> points;     // NOLINT(*-member-init)
    std::array<double, kDrawBatch> estimates;  // NOLINT(*-member-init)
    for (double& point : points) point = draw_point(random);
    if (theta_ == 1) {
      std::ranges::transform(points, estimates.begin(), estimate_exp);
    } else {
      for (size_t i = 0; i < kDrawBatch; ++i) estimates[i] = estimate(points[i]);
    }
    size_t accepted = 0;
    for (size_t i = 0; i < kDrawBatch; ++i) {
      if (const uint64_t rank = decide(points[i], estimates[i]); rank != 0) ranks[accepted++] = rank - 1;
    }
    while (accepted < kDrawBatch) ranks[accepted++] = draw(random);
  }

 private:
  // In ranks. An estimate this close to the edge of an accepted range decides nothing.
  static constexpr double kMargin = 1.0 / 256;

  double draw_point(Random& random) const { return low_ + random.fraction() * (high_ - low_); }

  // Of inverse_area(), unless theta is 1.
  [[nodiscard, gnu::always_inline]] double estimate(double point) const {
    return estimate_exp(estimate_log(1 + point * (1 - theta_)) * power_);
  }

  // The point's rank from 1, or 0 if it is rejected. Every rank accepts at least as much of its range as the second
  // does, so most estimates need no test.
  [[nodiscard, gnu::always_inline]] uint64_t decide(double point, double estimate) const {
    if (point < estimated_below_) [[likely]] {
      const auto rank = static_cast<int64_t>(estimate + 0.5);  // NOLINT(bugprone-incorrect-roundings): it is positive
      const double into_range = estimate + 0.5 - static_cast<double>(rank);
      if (into_range >= accepted_from_ && into_range <= 1 - kMargin && rank != 0) return static_cast<uint64_t>(rank);
    }
    return decide_exactly(point);
  }

  // Of the area that rounds to a rank, accepts a part equal to the rank's own weight.
  [[nodiscard, gnu::noinline]] uint64_t decide_exactly(double point) const {
    const double rank = std::clamp(std::round(inverse_area(point)), 1.0, count_);
    return point >= area(rank + 0.5) - weight(rank) ? static_cast<uint64_t>(rank) : 0;
  }

  // The rank up to which errors stay far below the margin. That of an area, in ranks, grows as rank^theta.
  [[nodiscard]] double find_estimate_limit() const {
    const double area_error = 0x1p-44 * (std::abs(low_) + std::abs(high_) + (theta_ == 1 ? 1 : std::abs(power_)));
    const double limit = std::min(std::pow(kMargin / area_error, 1 / theta_), kMargin / kPowerError);
    return limit < 2.5 ? 0.5 : std::min(limit, count_ + 0.5);
  }

  [[nodiscard]] double weight(double rank) const { return std::exp(-theta_ * std::log(rank)); }

  // The integral of x^-theta from 1 to x.
  [[nodiscard]] double area(double x) const {
    return theta_ == 1 ? std::log(x) : std::expm1((1 - theta_) * std::log(x)) / (1 - theta_);
  }
  [[nodiscard]] double inverse_area(double value) const {
    return std::exp(theta_ == 1 ? value : std::log1p(std::max(-1.0, value * (1 - theta_))) / (1 - theta_));
  }

  double count_;
  double theta_;
  double power_;
  double low_;
  double high_;
  double accepted_from_;    // how far into a rank's range an estimate is certainly accepted
  double estimated_below_;  // the points whose estimates can be trusted
};

// The first share `h` of the ranks gets the share 1-h of the draws, and so again within that share.
class Pareto {
 public:
  Pareto(uint64_t count, double h)
      : count_(count), power_(std::log(h) / std::log1p(-h)), estimated_above_(std::exp(-700 / power_)) {}

  uint64_t draw(Random& random) const {
    const double point = 1 - random.fraction();
    return decide(point, estimate(point));
  }

  // The same ranks as single draws. The estimates are computed side by side.
  void draw(Random& random, std::span<uint64_t, kDrawBatch> ranks) const {
    std::array<double, kDrawBatch> points;     // NOLINT(*-member-init)
    std::array<double, kDrawBatch> estimates;  // NOLINT(*-member-init)
    for (double& point : points) point = 1 - random.fraction();
    for (size_t i = 0; i < kDrawBatch; ++i) estimates[i] = estimate(points[i]);
    for (size_t i = 0; i < kDrawBatch; ++i) ranks[i] = decide(points[i], estimates[i]);
  }

 private:
  // Of the share of the ranks that come before the point's. Meaningless unless the point is above `estimated_above_`.
  [[nodiscard, gnu::always_inline]] double estimate(double point) const {
    return estimate_exp(power_ * estimate_log(point));
  }

  [[nodiscard, gnu::always_inline]] uint64_t decide(double point, double estimate) const {
    if (point > estimated_above_) [[likely]] {
      const auto count = static_cast<double>(static_cast<int64_t>(count_));
      const auto rank = static_cast<int64_t>(estimate * (count * (1 - kPowerError)));
      if (rank == static_cast<int64_t>(estimate * (count * (1 + kPowerError)))) return static_cast<uint64_t>(rank);
    }
    return decide_exactly(point);
  }

  [[nodiscard, gnu::noinline]] uint64_t decide_exactly(double point) const {
    return scale(std::exp(power_ * std::log(point)), count_);
  }

  uint64_t count_;
  double power_;
  double estimated_above_;
};

}  // namespace iodyno
