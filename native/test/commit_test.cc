#include <doctest/doctest.h>

#include "sources/commit_timer.h"
#include "sources/group_commit.h"
#include "test/support.h"

namespace iodyno {

TEST_CASE("group commit syncs at the next multiple of its period that has a write to cover") {
  GroupCommit group(1000);
  group.begin(50);
  CHECK_FALSE(group.precedes(90'000, 90'000));

  group.issued_write(7300, 7310);
  group.issued_write(7800, 7810);
  CHECK(group.sync_ns() == 8050);
  CHECK_FALSE(group.precedes(8049, 7810));
  CHECK(group.precedes(8050, 7810));
}

TEST_CASE("after a slow sync, group commit covers all the writes that fell due meanwhile") {
  GroupCommit group(1000);
  group.issued_write(1100, 6900);
  CHECK_FALSE(group.precedes(6899, 7100));
  CHECK(group.precedes(6900, 7100));
  // A job that never catches up syncs all the same.
  CHECK_FALSE(group.precedes(2000, 7999));
  CHECK(group.precedes(2000, 8000));
}

TEST_CASE("a write that missed a group commit waits for the next period") {
  GroupCommit group(1000);
  group.begin_sync(2010);
  group.issued_write(1990, 2100);
  CHECK(group.sync_ns() == 3000);
}

TEST_CASE("commit times keep their count, bytes and mean, however many writes a sync covers") {
  for (const uint64_t writes : {1, 4096, 4097, 100'000}) {
    JobSpec spec = make_job(kWrite, 1);
    spec.sync.times_commits = true;
    Job job(spec);
    job.allocate_queue_and_histograms();
    CommitTimer timer(job);
    Io io;
    io.length = kBlock;
    io.sink = job.recorder.current(kWrite);
    for (uint64_t i = 0; i < writes; ++i) {
      io.issued_ns = kSecond + i * 1000;
      timer.completed(io, io.issued_ns + 1);
    }
    timer.synced(kSecond + writes * 1000);

    const LatencySummary commits = job.recorder.total(kWrite, kCommit);
    const auto count = static_cast<double>(writes);
    CHECK(commits.count == writes);
    CHECK(commits.bytes == writes * kBlock);
    CHECK(commits.sum_ns / count == doctest::Approx((count + 1) * 500));
    CHECK(static_cast<double>(commits.max_ns) == doctest::Approx(count * 1000).epsilon(1.0 / 4096));
  }
}

}  // namespace iodyno
