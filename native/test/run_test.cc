#include <doctest/doctest.h>

#include "test/support.h"

namespace iodyno {
namespace {

void write_then_check(std::string_view engine, Tuning tuning = {}) {
  constexpr uint64_t kBlocks = 256;
  const std::shared_ptr<File> file = scratch_file(kBlocks);
  VerifyCheckpoint checkpoint{{.stamp = 1, .blocks = kBlocks, .block_size = kBlock, .jobs = 1, .permuted = true}};
  JobSpec writer = make_job(kWrite, kBlocks, file);
  writer.verify = VerifySpec{VerifySpec::kStamp, checkpoint};
  JobSpec reader = make_job(kRead, kBlocks, file);
  checkpoint.settled = kBlocks;
  reader.verify = VerifySpec{VerifySpec::kCheck, checkpoint};
  reader.waits_for = {0};
  reader.directions[kRead].iops = 20'000;
  for (JobSpec* spec : {&writer, &reader}) {
    spec->engine = &find_engine(engine);
    spec->tuning = tuning;
    spec->depth = engine == "sync" ? 1 : 16;
    spec->direct = true;
  }

  const std::unique_ptr<Run> run = run_to_end({writer, reader});
  const Outcome wrote = run->final_outcome(*run->jobs()[0]);
  const Outcome read = run->final_outcome(*run->jobs()[1]);
  REQUIRE((!wrote.failure && !read.failure));
  CHECK(read.start_ns >= wrote.end_ns);
  CHECK(run->jobs()[1]->recorder.total(kRead).count == kBlocks);
  CHECK(read.findings.bad_count == 0);
  if (engine == "posixaio") return;  // the C library's threads are accounted separately
  CHECK(read.usage.storage_read == kBlocks * kBlock);
  CHECK(wrote.usage.storage_written >= kBlocks * kBlock);
}

JobSpec endless() {
  JobSpec spec = make_job(kRead, 1000);
  spec.limits.ios = kNever;
  return spec;
}

}  // namespace

TEST_SUITE("kernel") {
  TEST_CASE("io_uring reads back what it wrote") { write_then_check("io_uring"); }
  TEST_CASE("io_uring's workers are accounted to their job") {
    write_then_check("io_uring", {.fixed_buffers = false, .force_async = 2});
  }
  TEST_CASE("io_uring's polling thread is accounted to its job") {
    write_then_check("io_uring", {.fixed_buffers = {}, .sq_poll = true});
  }
  TEST_CASE("libaio reads back what it wrote") { write_then_check("libaio"); }
  TEST_CASE("POSIX AIO reads back what it wrote") { write_then_check("posixaio"); }
  TEST_CASE("sync reads back what it wrote") { write_then_check("sync"); }
}

TEST_CASE("a background job ends with the last foreground job") {
  JobSpec background = endless();
  background.background = true;
  JobSpec timed = endless();
  timed.limits.duration_ns = 50 * kMillisecond;
  const std::unique_ptr<Run> run = run_to_end({background, timed});
  const Outcome outcome = run->final_outcome(*run->jobs()[0]);
  CHECK(outcome.end_ns >= 50 * kMillisecond);
  CHECK(!outcome.cut_short);
}

TEST_CASE("a run can be polled and stopped from another thread, and its intervals add up") {
  Run run({.interval_ns = kMillisecond});
  for (int i = 0; i < 3; ++i) run.add(endless());
  run.prepare();
  std::thread supervisor([&run] { run.execute(); });
  uint64_t in_intervals = 0;
  const auto collect = [&] {
    for (const auto& [key, summary] : run.take_intervals(false)) in_intervals += summary.count;
  };
  while (!run.has_started() || in_intervals < 100'000) {
    if (run.has_started()) collect();
    std::ignore = run.oldest_outstanding(*run.jobs()[0]);
  }
  run.stop();
  supervisor.join();
  collect();
  uint64_t in_totals = 0;
  for (const std::shared_ptr<Job>& job : run.jobs()) {
    in_totals += job->recorder.total(kRead).count;
    CHECK(run.final_outcome(*job).cut_short);
  }
  CHECK(in_intervals == in_totals);
}

TEST_CASE("a job that cannot be set up stops the others before they do anything") {
  JobSpec unpinnable = endless();
  unpinnable.cpus = {60'000};
  const std::unique_ptr<Run> run = run_to_end({endless(), unpinnable});
  CHECK(run->jobs()[1]->outcome().failure.value_or(Failure("none", 0)).error == EINVAL);
  CHECK(run->jobs()[0]->recorder.total(kRead).count == 0);
}

}  // namespace iodyno
