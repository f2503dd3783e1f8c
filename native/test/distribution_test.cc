#include "sources/distribution.h"

#include <doctest/doctest.h>

#include <functional>

#include "test/support.h"

namespace iodyno {
namespace {

constexpr uint64_t kItems = 200;
constexpr int kDraws = 400'000;

// Pearson's test, with the rare items pooled. A right sampler fails it for about one seed in 100,000.
void check_frequencies(const Distribution& distribution, const std::function<double(double item)>& probability,
                       const JobSpec& job = {}) {
  const Sampler sampler(distribution, kItems, kBlock, job);
  Random random(5);
  std::vector<double> drawn(kItems);
  for (int i = 0; i < kDraws; ++i) ++drawn.at(sampler.draw(random));
  double chi_square = 0;
  double bins = 0;
  double observed = 0;
  double expected = 0;
  for (uint64_t item = 0; item < kItems; ++item) {
    const double share = probability(static_cast<double>(item));
    if (share == 0) CHECK(drawn[item] == 0);
    observed += drawn[item];
    expected += share * kDraws;
    if (expected < 20 && (item + 1 < kItems || expected == 0)) continue;
    chi_square += std::pow(std::exchange(observed, 0) - expected, 2) / std::max(expected, 20.0);
    expected = 0;
    ++bins;
  }
  CHECK(chi_square < bins + 5.5 * std::sqrt(2 * bins));
}

// P(the sum of twelve uniform draws from 0 to 1 is below x): the Irwin-Hall distribution.
double twelve_draws_below(double x) {
  if (x > 6) return 1 - twelve_draws_below(12 - x);
  double sum = 0;
  double factor = 1 / std::tgamma(13);
  for (int k = 0; k < x; ++k) {
    sum += factor * std::pow(x - k, 12);
    factor *= -(12.0 - k) / (k + 1);
  }
  return sum;
}

// The formulas that give a seed's ranks, with no estimate.
uint64_t exact_zipf(Random& random, double count, double theta) {
  const auto area = [theta](double x) {
    return theta == 1 ? std::log(x) : std::expm1((1 - theta) * std::log(x)) / (1 - theta);
  };
  const double low = area(1.5) - 1;
  while (true) {
    const double point = low + random.fraction() * (area(count + 0.5) - low);
    const double x = std::exp(theta == 1 ? point : std::log1p(std::max(-1.0, point * (1 - theta))) / (1 - theta));
    const double rank = std::clamp(std::round(x), 1.0, count);
    if (point >= area(rank + 0.5) - std::exp(-theta * std::log(rank))) return static_cast<uint64_t>(rank) - 1;
  }
}

uint64_t exact_pareto(Random& random, double count, double h) {
  const double share = std::exp(std::log(h) / std::log1p(-h) * std::log(1 - random.fraction()));
  return static_cast<uint64_t>(std::min(count - 1, share * count));
}

template <class Ranks>
void check_ranks(double skew, uint64_t (*exact)(Random&, double, double)) {
  for (const uint64_t count : {1ULL, 2ULL, 1000ULL, 1ULL << 18U, 3'000'000'000ULL, 1ULL << 44U}) {
    const Ranks ranks(count, skew);
    Random for_exact(count);
    Random for_single(count);
    Random for_batch(count);
    int differing = 0;
    for (int round = 0; round < 300; ++round) {
      std::array<uint64_t, kDrawBatch> batch{};
      ranks.draw(for_batch, batch);
      for (const uint64_t rank : batch) {
        const uint64_t expected = exact(for_exact, static_cast<double>(count), skew);
        differing += rank != expected || ranks.draw(for_single) != expected ? 1 : 0;
      }
    }
    CHECK_MESSAGE(differing == 0, "skew ", skew, " over ", count);
  }
}

}  // namespace

TEST_CASE("zipf draws rank k in proportion to 1 / k^theta") {
  for (const double theta : {0.01, 0.5, 0.99, 1.0, 1.2, 3.0}) {
    double all_weights = 0;
    for (uint64_t rank = 1; rank <= kItems; ++rank) all_weights += std::pow(rank, -theta);
    check_frequencies({Distribution::kZipf, theta, 0},
                      [&](double item) { return std::pow(item + 1, -theta) / all_weights; });
  }
}

TEST_CASE("pareto gives the share 1-h of the draws to the share h of the ranks, at every scale") {
  for (const double h : {0.05, 0.2, 0.5, 0.9}) {
    const auto below = [h](double item) { return std::pow(item / kItems, std::log(1 - h) / std::log(h)); };
    CHECK(below(h * kItems) == doctest::Approx(1 - h));
    check_frequencies({Distribution::kPareto, h, 0}, [&](double item) { return below(item + 1) - below(item); });
  }
}

TEST_CASE("normal is the sum of twelve uniform draws, and its tails wrap around") {
  JobSpec job;
  SUBCASE("in short draws") {}
  SUBCASE("in full draws, for a job that verifies") { job.verify.emplace<FioVerifySpec>(); }
  for (const auto& [deviation, center] : {std::pair{0.05, 0.5}, {0.1, 0.9}, {0.4, 0.1}}) {
    const auto below = [deviation = deviation, center = center](double share) {
      return twelve_draws_below((share - center) / deviation + 6);
    };
    const auto probability = [&](double item) {
      double sum = 0;
      for (int wraps = -3; wraps <= 3; ++wraps)
        sum += below(wraps + (item + 1) / kItems) - below(wraps + item / kItems);
      return sum;
    };
    check_frequencies({Distribution::kNormal, deviation, center}, probability, job);
  }
}

TEST_CASE("each zone gets its weight, spread evenly") {
  const auto probability = [](double item) { return item < 20 ? 0.6 / 20 : item < 60 ? 0 : 0.4 / 140; };
  check_frequencies({.kind = Distribution::kZoned, .zones = {{0.6, 0.1}, {0, 0.2}, {0.4, 0.7}}}, probability);
  check_frequencies(
      {.kind = Distribution::kZoned, .zones = {{0.6, 0, 20 * kBlock}, {0, 0, 40 * kBlock}, {0.4, 0, 140 * kBlock}}},
      probability);
}

TEST_CASE("estimates never change a rank") {
  for (const double theta : {1e-9, 0.3, 0.99, 1 - 1e-9, 1.0, 1.001, 1.2, 2.0, 5.0, 26.0, 100.0})
    check_ranks<Zipf>(theta, exact_zipf);
  for (const double h : {1e-9, 0.01, 0.2, 0.5, 0.9, 1 - 1e-9}) check_ranks<Pareto>(h, exact_pareto);
}

TEST_CASE("the estimates of log and exp are within their stated error") {
  Random random(2);
  double worst = 0;
  for (int i = 0; i < 100'000; ++i) {
    const double x = (random.fraction() - 0.5) * (i % 2 == 0 ? 1400 : 2);
    worst = std::max(worst, std::abs(estimate_exp(x) / std::exp(x) - 1));
    worst = std::max(worst, std::abs(estimate_log(std::exp(x)) / std::log(std::exp(x)) - 1));
  }
  CHECK(worst < kEstimateError);
}

}  // namespace iodyno
