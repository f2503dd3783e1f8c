#include <doctest/doctest.h>

#include <cstring>
#include <set>

#include "sources/general_source.h"
#include "sources/pattern_source.h"
#include "test/support.h"

namespace iodyno {
namespace {

using Bytes = std::vector<uint8_t>;

constexpr uint32_t kLarge = 32 * kBlock;

// Completes an I/O at its nth exchange, or at one that waits. Reads give zeros.
class SlowEngine {
 public:
  static constexpr bool kSynchronous = false;

  explicit SlowEngine(unsigned exchanges) : exchanges_(exchanges) {}

  void queue(Io& io) {
    io_ = &io;
    left_ = exchanges_;
    at_submission_.assign(io.buffer, io.buffer + io.length);
  }
  unsigned exchange(const ReapRequest& wanted) {
    waits += wanted.min;
    return wanted.min > 0 || --left_ == 0 ? 1 : 0;
  }

  template <class Take>
  void reap(unsigned ready, Take take) {
    if (ready == 0) return;
    REQUIRE(std::memcmp(io_->buffer, at_submission_.data(), io_->length) == 0);
    buffers.insert(io_->buffer);
    if (io_->op == kWrite) written.push_back(at_submission_);
    if (io_->op == kRead) std::memset(io_->buffer, 0, io_->length);
    take(*io_, io_->length);
  }

  std::vector<Bytes> written;
  std::set<const uint8_t*> buffers;
  unsigned waits = 0;

 private:
  unsigned exchanges_;
  unsigned left_ = 0;
  Io* io_ = nullptr;
  Bytes at_submission_;
};

template <Source S>
SlowEngine run_on_slow_engine(const JobSpec& spec, unsigned exchanges) {
  SlowEngine engine(exchanges);
  run_loop<S>(spec, engine);
  return engine;
}

JobSpec large_writes() {
  JobSpec spec = make_job(kWrite, 1024);
  spec.directions[kWrite].block_sizes = {{kLarge, 1}};
  spec.limits.ios = 6;
  return spec;
}

// Whether every sector differs from the others, and none has many zeros.
bool has_unique_random_sectors(const std::vector<Bytes>& blocks) {
  std::set<Bytes> seen;
  for (const Bytes& block : blocks) {
    for (auto sector = block.begin(); sector < block.end(); sector += 512) {
      if (std::count(sector, sector + 512, 0) > 16 || !seen.emplace(sector, sector + 512).second) return false;
    }
  }
  return !seen.empty();
}

}  // namespace

TEST_CASE("vectorised random bytes are xorshift128+ in each lane") {
  Random seeds(7);
  Random same_seeds(7);
  RandomBytes bytes(seeds);
  std::array<uint64_t, 2 * RandomBytes::kLanes> state{};
  for (uint64_t& word : state) word = same_seeds.next();
  std::array<uint64_t, 4 * RandomBytes::kLanes> words{};
  bytes.fill(reinterpret_cast<uint8_t*>(words.data()), sizeof words);
  for (size_t i = 0; i < words.size(); ++i) {
    uint64_t& older = state[i % RandomBytes::kLanes];
    uint64_t& newer = state[i % RandomBytes::kLanes + RandomBytes::kLanes];
    const uint64_t mixed = older ^ (older << 23U);
    older = newer;
    newer = mixed ^ older ^ (mixed >> 18U) ^ (older >> 5U);
    REQUIRE(words[i] == newer + older);
  }
}

TEST_CASE("masked bytes are one table, XORed with a new sequence for each chunk") {
  constexpr size_t kWords = MaskedBytes::kChunk / sizeof(uint64_t);
  Random seeds(7);
  Random same_seeds(7);
  MaskedBytes bytes(seeds);
  Random keys(same_seeds.next());
  std::array<uint64_t, kWords> table{};
  RandomBytes(same_seeds).fill(reinterpret_cast<uint8_t*>(table.data()), sizeof table);
  for (int chunk = 0; chunk < 3; ++chunk) {
    std::array<uint64_t, kWords> words{};
    bytes.fill(reinterpret_cast<uint8_t*>(words.data()), sizeof words);
    const uint64_t first = keys.next();
    const uint64_t step = keys.next();
    for (size_t i = 0; i < kWords; ++i) REQUIRE(words[i] == (table[i] ^ (first + i / 4 * step)));
  }
}

TEST_CASE_TEMPLATE("with a spare buffer", S, PlainSource, FullSource, GeneralSource) {
  JobSpec spec = large_writes();
  SUBCASE("random data") {}
  SUBCASE("compressible data") { spec.data.compressible = 0.4; }
  SUBCASE("duplicates") { spec.data.duplicate = 0.5; }
  SUBCASE("a length that no part divides") { spec.directions[kWrite].block_sizes = {{kLarge - 1000, 1}}; }
  const std::vector<Bytes> expected = run_on_slow_engine<S>(spec, 1).written;
  spec.spare_buffer = true;

  // The next block is made in four parts. The loop sees a completion between any two, and waits only after the last.
  for (const unsigned exchanges : {1, 2, 4, 5, 100}) {
    const SlowEngine engine = run_on_slow_engine<S>(spec, exchanges);
    CHECK(engine.written == expected);
    CHECK(engine.buffers.size() == (exchanges == 1 ? 1 : 2));
    CHECK(engine.waits == (exchanges < 5 ? 0 : 6));
  }
}

TEST_CASE_TEMPLATE("writes among reads and other lengths", S, FullSource, GeneralSource) {
  JobSpec spec = large_writes();
  spec.directions[kWrite].block_sizes.push_back({kBlock, 1});
  spec.directions[kRead] = {.weight = 0.5, .block_sizes = {{2 * kBlock, 1}}};
  spec.limits.ios = 30;
  SUBCASE("with a spare buffer") { spec.spare_buffer = true; }
  SUBCASE("stamped") { spec.data.stamped = true; }
  const std::vector<Bytes> written = run_on_slow_engine<S>(spec, 3).written;
  CHECK(has_unique_random_sectors(written));
  CHECK(written == run_on_slow_engine<S>(spec, 1).written);
}

TEST_CASE("a stamped write changes the first eight bytes of each sector, and a fresh one all of them") {
  JobSpec spec = large_writes();
  spec.data.stamped = true;
  const auto changed_bytes = [&spec] {
    const std::vector<Bytes> written = run_on_slow_engine<PlainSource>(spec, 1).written;
    CHECK(has_unique_random_sectors(written));
    std::set<size_t> changed;
    for (size_t at = 0; at < kLarge; ++at) {
      if (written[0][at] != written[5][at]) changed.insert(at % 512);
    }
    return changed;
  };
  CHECK(*changed_bytes().rbegin() == 7);
  spec.data.stamped = false;
  CHECK(changed_bytes().size() == 512);
}

}  // namespace iodyno
