#include "job/loop.h"

#include <doctest/doctest.h>

#include <functional>
#include <set>

#include "engines/null.h"
#include "sources/general_source.h"
#include "sources/pattern_source.h"
#include "test/support.h"

namespace iodyno {
namespace {

struct Transfer {
  uint64_t offset;
  uint32_t length;
  bool operator==(const Transfer&) const = default;
};

// Completes one I/O per exchange, picked at random, with the result that `script` returns.
class ScriptedEngine {
 public:
  static constexpr bool kSynchronous = false;

  std::function<int64_t(size_t nth, const Io&)> script = [](size_t, const Io& io) { return io.remaining(); };
  std::vector<Transfer> submitted;
  std::vector<Io*> in_flight;
  size_t max_in_flight = 0;
  bool had_same_block_in_flight = false;

  void queue(Io& io) {
    for (const Io* other : in_flight) had_same_block_in_flight |= other->offset == io.offset;
    submitted.push_back({io.next_offset(), io.remaining()});
    in_flight.push_back(&io);
    max_in_flight = std::max(max_in_flight, in_flight.size());
  }
  static unsigned exchange(const ReapRequest& wanted) { return wanted.min > 0 ? 1 : 0; }

  template <class Take>
  void reap(unsigned ready, Take take) {
    if (ready == 0) return;
    Io& io = take_any(in_flight, random_);
    take(io, script(completions_++, io));
  }

 private:
  Random random_{8};
  size_t completions_ = 0;
};

template <bool Full>
std::unique_ptr<Job> run_pattern(const JobSpec& spec, ScriptedEngine& engine) {
  return run_loop<PatternSource<Full>>(spec, engine);
}

}  // namespace

TEST_CASE_TEMPLATE("the plain and the full source", Full, std::false_type, std::true_type) {
  ScriptedEngine engine;
  JobSpec spec = make_job(kRead, 100);

  SUBCASE("fill the queue, and touch each block once per pass, in whatever order I/Os complete") {
    spec.depth = 16;
    make_random(spec);
    spec.order.without_replacement = true;
    spec.limits.ios = 200;
    const auto job = run_pattern<Full::value>(spec, engine);
    std::array<std::set<uint64_t>, 2> passes;
    for (size_t i = 0; i < engine.submitted.size(); ++i) passes.at(i / 100).insert(engine.submitted[i].offset);
    CHECK((passes[0].size() == 100 && passes[0] == passes[1]));
    CHECK(!std::equal(engine.submitted.begin(), engine.submitted.begin() + 100, engine.submitted.begin() + 100));
    CHECK(engine.max_in_flight == 16);
    CHECK(job->recorder.total(kRead).count == 200);
  }

  SUBCASE("resume after a short transfer, EINTR or EAGAIN, and count the I/O once") {
    spec.limits.ios = 2;
    const std::vector<int64_t> results{1024, -EINTR, 2048, -EAGAIN, 1024, 4096};
    engine.script = [&](size_t nth, const Io&) { return results.at(nth); };
    const LatencySummary total = run_pattern<Full::value>(spec, engine)->recorder.total(kRead);
    CHECK(engine.submitted ==
          std::vector<Transfer>{{0, 4096}, {1024, 3072}, {1024, 3072}, {3072, 1024}, {3072, 1024}, {4096, 4096}});
    CHECK((total.count == 2 && total.bytes == 8192));
  }

  SUBCASE("stop at an error, drain the queue, and count only what succeeded") {
    spec.depth = 8;
    int64_t failed_at = -1;
    engine.script = [&](size_t nth, const Io& io) -> int64_t {
      if (nth == 20) failed_at = static_cast<int64_t>(io.offset);
      return nth == 20 ? -EIO : int64_t{io.remaining()};
    };
    const auto job = run_pattern<Full::value>(spec, engine);
    const Failure failure = job->outcome().failure.value_or(Failure("none", 0));
    CHECK((failure.error == EIO && failure.offset == failed_at && failure.call == std::string("read")));
    CHECK(engine.in_flight.empty());
    CHECK(engine.submitted.size() == 28);
    CHECK(job->recorder.total(kRead).count == 27);
  }

  SUBCASE("treat a read of 0 bytes as the end of the file, and do not retry it") {
    engine.script = [](size_t, const Io&) { return 0; };
    CHECK(run_pattern<Full::value>(spec, engine)->outcome().failure.value_or(Failure("none", -1)).error == 0);
    CHECK(engine.submitted.size() == 1);
  }

  SUBCASE("count exactly the limit after a warm-up") {
    spec.depth = 8;
    spec.limits.ios = 5;
    spec.limits.warmup_ns = 50 * kMillisecond;
    const auto job = run_pattern<Full::value>(spec, engine);
    CHECK(job->recorder.total(kRead).count == 5);
    CHECK(job->recorder.warmup_count().ios == engine.submitted.size() - 5);
  }
}

TEST_CASE("a sync waits for the writes that it covers") {
  ScriptedEngine engine;
  JobSpec spec = make_job(kWrite, 20);
  spec.depth = 16;
  spec.sync.fsync_every = 5;
  CHECK(run_pattern<true>(spec, engine)->recorder.total(kSync).count == 4);
  CHECK(engine.max_in_flight == 5);
}

TEST_CASE("verified writes never have two generations of a block in flight") {
  ScriptedEngine engine;
  JobSpec spec = make_job(kWrite, 10);
  spec.depth = 32;
  spec.limits.ios = 95;
  spec.verify = VerifySpec{.checkpoint = {.run = {.blocks = 10, .block_size = kBlock, .jobs = 1, .permuted = true}}};
  CHECK(run_pattern<true>(spec, engine)->outcome().findings.writes == 95);
  CHECK(!engine.had_same_block_in_flight);
}

TEST_CASE("a skewed fio job has the same I/Os on a pattern source as on the general one") {
  const std::vector<Distribution> skews{{Distribution::kZipf, 1.2},
                                        {Distribution::kPareto, 0.2, 0.3},
                                        {Distribution::kNormal, 0.1},
                                        {.kind = Distribution::kZoned, .zones = {{0.8, 0.1}, {0.2, 0.9}}}};
  for (size_t i = 0; i < 2 * skews.size(); ++i) {
    JobSpec spec = make_job(kRead, 1000);
    const bool is_mixed = i >= skews.size();
    if (is_mixed) spec.directions[kWrite] = {.weight = 3, .block_sizes = {{kBlock, 1}}};
    make_random(spec, skews[i % skews.size()]);
    spec.seed = i;
    spec.limits = {.bytes = 300 * kBlock, .passes = PassSpec{.count = 1}};
    REQUIRE(choose_source(spec) == (is_mixed ? SourceKind::kFull : SourceKind::kPlain));
    ScriptedEngine on_pattern;
    ScriptedEngine on_general;
    const auto job = is_mixed ? run_pattern<true>(spec, on_pattern) : run_pattern<false>(spec, on_pattern);
    CHECK(run_loop<GeneralSource>(spec, on_general)->recorder.total(kRead).count == job->recorder.total(kRead).count);
    CHECK(on_pattern.submitted.size() == 300);
    CHECK(on_pattern.submitted == on_general.submitted);
  }
}

TEST_CASE("the submission and completion latencies of each direction add up to its total") {
  JobSpec spec = make_job(kRead, 500);
  spec.directions[kWrite] = spec.directions[kRead];
  spec.depth = 32;
  spec.detailed = true;
  ScriptedEngine one_at_a_time;
  QueuedNullEngine in_batches(
      {.depth = spec.depth, .files = {}, .mappings = {}, .buffer_groups = {}, .tuning = spec.tuning});
  for (const auto& job : {run_pattern<true>(spec, one_at_a_time), run_loop<FullSource>(spec, in_batches)}) {
    for (const Op op : {kRead, kWrite}) {
      const LatencySummary total = job->recorder.total(op);
      const LatencySummary submission = job->recorder.total(op, kSubmission);
      const LatencySummary completion = job->recorder.total(op, kCompletion);
      CHECK((total.count > 200 && submission.count == total.count && completion.count == total.count));
      CHECK(submission.sum_ns + completion.sum_ns == total.sum_ns);
    }
  }
}

}  // namespace iodyno
