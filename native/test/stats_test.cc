#include <doctest/doctest.h>

#include <thread>

#include "job/random.h"
#include "stats/clock.h"
#include "stats/recorder.h"

namespace iodyno {

TEST_CASE("every value lies in its bucket, which is under 1% wide") {
  Random random(1);
  for (int i = 0; i < 100'000; ++i) {
    const uint64_t ns = random.next() >> (20 + random.below(44));
    const unsigned bucket = bucket_index(ns, kFineBits);
    const uint64_t low = bucket_floor(bucket, kFineBits);
    const uint64_t next = bucket_floor(bucket + 1, kFineBits);
    REQUIRE((low <= ns && ns < next));
    REQUIRE((next - low - 1) * 128 <= low);
    REQUIRE(bucket_index(low, kCoarseBits) == bucket_index(ns, kCoarseBits));
    REQUIRE(bucket_index(low, 6) == bucket_index(ns, 6));
  }
}

TEST_CASE("a time past the last bucket keeps its exact maximum") {
  const auto histogram = std::make_unique<Histogram>();
  histogram->record(Histogram::kMaxNs * 3, 1);
  CHECK(histogram->summary().max_ns == Histogram::kMaxNs * 3);
  CHECK(histogram->summary().buckets.size() == 1);
}

TEST_CASE("adding summaries is the same as recording into one histogram") {
  const auto parts = std::make_unique<std::array<Histogram, 3>>();
  Random random(2);
  for (int i = 0; i < 5000; ++i) {
    const uint64_t ns = random.below(1'000'000);
    (*parts)[i % 2].record(ns, 10);
    (*parts)[2].record(ns, 10);
  }
  LatencySummary added = (*parts)[0].summary();
  added.add((*parts)[1].summary());
  const LatencySummary combined = (*parts)[2].summary();
  CHECK(std::tie(added.count, added.bytes, added.min_ns, added.max_ns, added.sum_ns) ==
        std::tie(combined.count, combined.bytes, combined.min_ns, combined.max_ns, combined.sum_ns));
  CHECK(std::equal(added.buckets.begin(), added.buckets.end(), combined.buckets.begin(), combined.buckets.end(),
                   [](Bucket a, Bucket b) { return a.index == b.index && a.count == b.count; }));
}

TEST_CASE("intervals can be taken while a thread keeps recording, and none is lost") {
  constexpr uint64_t kIntervals = 2000;
  Recorder recorder;
  recorder.enable(kRead, false);
  std::thread job([&] {
    for (uint64_t index = 1; index <= kIntervals; ++index) {
      recorder.current(kRead)->record(index, 1, 3);
      recorder.move_to_interval(index);
    }
  });
  uint64_t taken = 0;
  while (taken < 3 * kIntervals) {
    for (const Interval& interval : recorder.take_intervals()) {
      REQUIRE(interval.summary.max_ns == interval.index + 1);
      taken += interval.summary.count;
    }
  }
  job.join();
  CHECK(recorder.total(kRead).count == taken);
  CHECK(recorder.measured_count().bytes == kIntervals);
}

TEST_CASE("the clock agrees with CLOCK_MONOTONIC") {
  const Clock clock = Clock::calibrated();
  const uint64_t outer_start_ns = monotonic_ns();
  const uint64_t start_ns = clock.now_ns();
  const uint64_t inner_start_ns = monotonic_ns();
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  const auto min_ns = static_cast<double>(monotonic_ns() - inner_start_ns);
  const auto elapsed_ns = static_cast<double>(clock.now_ns() - start_ns);
  const auto max_ns = static_cast<double>(monotonic_ns() - outer_start_ns);
  CHECK(elapsed_ns > min_ns * 0.995);
  CHECK(elapsed_ns < max_ns * 1.005);
}

}  // namespace iodyno
