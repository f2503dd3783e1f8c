#include <doctest/doctest.h>

#include <thread>

#include "sources/replay_queue.h"
#include "test/support.h"

namespace iodyno {
namespace {

TEST_CASE("a job replays every record that another thread pushes through a small queue") {
  constexpr uint64_t kRecords = 20'000;
  JobSpec spec = make_job(kRead, 1);
  spec.depth = 4;
  spec.replay_queue = std::make_shared<ReplayQueue>(509);
  uint64_t bytes = 0;
  std::thread producer([&bytes, queue = spec.replay_queue] {
    Random random(1);
    for (uint64_t left = kRecords; left > 0;) {
      std::vector<ReplayRecord> batch(std::min(random.below(300), left));
      for (ReplayRecord& record : batch) {
        record = {-1, 0, static_cast<uint32_t>(1 + random.below(kBlock)), 0, ReplayRecord::kRead, 0};
        bytes += record.length;
      }
      left -= batch.size();
      const std::span raw(reinterpret_cast<const uint8_t*>(batch.data()), batch.size() * sizeof(ReplayRecord));
      while (!queue->push(raw, left == 0)) std::this_thread::yield();
    }
  });
  const std::unique_ptr<Run> run = run_to_end({spec});
  producer.join();
  const LatencySummary reads = run->jobs()[0]->recorder.total(kRead);
  CHECK(reads.count == kRecords);
  CHECK(reads.bytes == bytes);
}

}  // namespace
}  // namespace iodyno
