#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include "job/random.h"

// Zipf and Pareto draw ranks from 0, the most likely, to count-1.
namespace iodyno {

inline constexpr size_t kDrawBatch = 16;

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
        estimates_below_(find_estimate_limit()) {}

  uint64_t draw(Random& random) const {
    while (true) {
      const double point = draw_point(random);
      if (const uint64_t rank = decide(point, std::exp(log_of_estimate(point))); rank != 0) return rank - 1;
    }
  }

  // The same ranks as single draws. The CPU overlaps the calls of one kind, which it cannot do within a draw.
  void draw(Random& random, std::span<uint64_t, kDrawBatch> ranks) const {
    std::array<double, kDrawBatch> points;     // NOLINT(*-member-init)
    std::array<double, kDrawBatch> estimates;  // NOLINT(*-member-init)
    for (size_t i = 0; i < kDrawBatch; ++i) estimates[i] = log_of_estimate(points[i] = draw_point(random));
    for (double& estimate : estimates) estimate = std::exp(estimate);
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

  // The logarithm of inverse_area(), less exactly and in half the time.
  [[nodiscard]] double log_of_estimate(double point) const {
    return theta_ == 1 ? point : std::log(1 + point * (1 - theta_)) * power_;
  }

  // The point's rank from 1, or 0 if it is rejected. Every rank accepts at least as much of its range as the second
  // does, so most estimates need no test.
  [[nodiscard]] uint64_t decide(double point, double estimate) const {
    if (estimate < estimates_below_) [[likely]] {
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

  // A rounding error in an area is an error in ranks that grows as rank^theta. It must stay far below the margin.
  [[nodiscard]] double find_estimate_limit() const {
    const double area_error = 0x1p-44 * (std::abs(low_) + std::abs(high_) + (theta_ == 1 ? 1 : std::abs(power_)));
    const double limit = std::pow(kMargin / area_error, 1 / theta_);
    return limit < 2.5 ? 0 : std::min(limit, count_ + 0.5);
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
  double accepted_from_;  // how far into a rank's range an estimate is certainly accepted
  double estimates_below_;
};

// The first share `h` of the ranks gets the share 1-h of the draws, and so again within that share.
class Pareto {
 public:
  Pareto(uint64_t count, double h) : count_(count), power_(std::log(h) / std::log1p(-h)) {}

  uint64_t draw(Random& random) const { return rank_at(draw_log_of_share(random)); }

  void draw(Random& random, std::span<uint64_t, kDrawBatch> ranks) const {
    std::array<double, kDrawBatch> logs;  // NOLINT(*-member-init)
    for (double& log : logs) log = draw_log_of_share(random);
    for (size_t i = 0; i < kDrawBatch; ++i) ranks[i] = rank_at(logs[i]);
  }

 private:
  double draw_log_of_share(Random& random) const { return power_ * std::log(1 - random.fraction()); }
  [[nodiscard]] uint64_t rank_at(double log_of_share) const { return scale(std::exp(log_of_share), count_); }

  uint64_t count_;
  double power_;
};

}  // namespace iodyno
