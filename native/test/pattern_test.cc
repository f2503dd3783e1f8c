#include "sources/pattern.h"

#include <doctest/doctest.h>

#include <map>
#include <set>

#include "job/batching.h"
#include "job/pacer.h"
#include "test/support.h"

namespace iodyno {

TEST_CASE("a permutation of any length holds each value once") {
  Random keys(3);
  for (const uint64_t count : {1, 2, 3, 7, 8, 9, 1000, 4096, 65'537}) {
    const Permutation permutation(count, keys);
    std::set<uint64_t> seen;
    for (uint64_t i = 0; i < count; ++i) seen.insert(permutation.at(i));
    CHECK(seen.size() == count);
    CHECK(*seen.rbegin() == count - 1);
  }
}

TEST_CASE("a permutation's steps look random, so that no prefetcher can follow them") {
  constexpr uint64_t kCount = 1 << 18;
  Random keys(4);
  const Permutation permutation(kCount, keys);
  std::set<uint64_t> steps;
  std::array<double, 16> by_part{};
  for (uint64_t i = 0; i < 16'000; ++i) {
    steps.insert((permutation.at(i + 1) - permutation.at(i)) % kCount);
    ++by_part[permutation.at(i) * 16 / kCount];
  }
  CHECK(steps.size() > 15'000);
  for (const double count : by_part) CHECK(count == doctest::Approx(1000).epsilon(0.12));
}

TEST_CASE("mixed I/Os keep their weights, stay inside their regions, and use the files round-robin") {
  const std::array<void (*)(JobSpec&), 5> orders{
      [](JobSpec& /*sequential*/) {},
      [](JobSpec& spec) { make_random(spec); },
      [](JobSpec& spec) {
        make_random(spec);
        spec.order.without_replacement = true;
      },
      [](JobSpec& spec) {
        make_random(spec, {Distribution::kZipf, 0.3});
      },
      [](JobSpec& spec) {
        make_random(spec, {Distribution::kPareto, 0.3});
      },
  };
  for (const auto set_order : orders) {
    JobSpec spec;
    spec.regions = {{nullptr, 8192, 100 * kBlock + 100}, {nullptr, 0, 16 * kBlock}};
    spec.directions[kRead] = {.weight = 3, .block_sizes = {{kBlock, 1}, {16 * kBlock, 2}}};
    spec.directions[kWrite] = {.weight = 1, .block_sizes = {{2 * kBlock, 5}}};
    set_order(spec);
    Pattern pattern(spec);
    std::map<uint32_t, double> by_length;
    for (unsigned i = 0; i < 20'000; ++i) {
      Io io;
      pattern.assign_shape(io);
      pattern.assign_file(io);
      pattern.assign_offset<true>(io);
      const Region& region = spec.regions[i % 2];
      REQUIRE((io.file == i % 2 && io.offset % kBlock == 0));
      REQUIRE((io.offset >= region.offset && io.offset + io.length <= region.offset + region.size));
      ++by_length[io.length];
    }
    CHECK(by_length[kBlock] == doctest::Approx(5000).epsilon(0.05));
    CHECK(by_length[16 * kBlock] == doctest::Approx(10'000).epsilon(0.05));
  }
}

TEST_CASE("a schedule does not drift, and Poisson gaps are exponential") {
  JobSpec spec = make_job(kRead, 1);
  spec.directions[kRead].iops = 3000;
  Schedule even(spec, 0);
  even.restart(1);
  for (int i = 0; i < 300'000; ++i) even.issued(kBlock);
  CHECK(std::abs(static_cast<double>(even.due_ns()) - 100e9) < 10);

  spec.arrival.poisson = true;
  Schedule poisson(spec, 0);
  double longer_than_mean = 0;
  for (int i = 0; i < 100'000; ++i) {
    const uint64_t before_ns = poisson.due_ns();
    poisson.issued(kBlock);
    longer_than_mean += poisson.due_ns() - before_ns > 333'333 ? 1 : 0;
  }
  CHECK(longer_than_mean == doctest::Approx(100'000 / std::exp(1)).epsilon(0.02));
}

TEST_CASE("batches grow while I/Os complete inline, and fall back when one does not") {
  JobSpec spec = make_job(kRead, 1);
  spec.depth = 32;
  Batching batching(spec);
  CHECK(batching.limit() == 4);
  for (int i = 0; i < 5; ++i) batching.observe(true);
  CHECK(batching.limit() == 32);
  batching.observe(false);
  CHECK(batching.limit() == 4);

  spec.tuning.submit_batch = 7;
  Batching fixed(spec);
  fixed.observe(true);
  CHECK(fixed.limit() == 7);
}

}  // namespace iodyno
