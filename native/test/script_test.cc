#include <doctest/doctest.h>

#include <map>

#include "job/loop.h"
#include "sources/script_source.h"
#include "test/support.h"

namespace iodyno {
namespace {

// Files in memory. It completes one I/O an exchange, picked at random, and moves the data only then.
class MemoryEngine {
 public:
  static constexpr bool kSynchronous = false;

  explicit MemoryEngine(const JobSpec& spec) {
    for (const Region& region : spec.regions) {
      files.emplace_back(region.offset + region.size);
      writes_to.emplace_back(region.offset + region.size);
    }
  }

  void queue(Io& io) { in_flight_.push_back(&io); }
  static unsigned exchange(const Wanted& wanted) { return wanted.at_least > 0 ? 1 : 0; }

  template <class Take>
  void reap(unsigned ready, Take take) {
    if (ready == 0) return;
    Io& io = take_any(in_flight_, random_);
    for (uint32_t i = 0; i < io.length; ++i) {
      uint8_t& stored = files.at(io.file).at(io.offset + i);
      if (io.op == kWrite) ++writes_to[io.file][io.offset + i];
      if (io.op == kWrite) stored = io.buffer[i] ^ (io.offset + i == flipped_at ? 1U : 0U);
      io.buffer[i] = stored;
    }
    take(io, io.length);
  }

  std::vector<std::vector<uint8_t>> files;
  std::vector<std::vector<unsigned>> writes_to;
  uint64_t flipped_at = kNever;

 private:
  std::vector<Io*> in_flight_;
  Random random_{3};
};

constexpr uint32_t kSmall = 256;

// Writes of 1 to 4 small blocks to some files, read back at the end.
JobSpec any_writer(Random& random) {
  JobSpec spec;
  spec.engine = EngineKind::kSync;
  spec.seed = random.next();
  spec.depth = 1 + random.below(8);
  spec.files.action = FileRules::kNothing;
  spec.files.opens_at_set_up = false;
  spec.files.most_open = 1 + random.below(3);
  for (uint64_t left = 1 + random.below(4); left > 0; --left) {
    spec.regions.push_back({nullptr, kSmall * random.below(3), kSmall * (4 + random.below(20))});
  }
  spec.directions[kWrite] = {.weight = 1,
                             .block_sizes = {{kSmall, 1}, {kSmall * (1 + static_cast<uint32_t>(random.below(4))), 1}}};

  ScriptSpec& script = spec.script.emplace();
  PassesSpec& passes = script.passes.emplace();
  passes.lanes[kWrite] = {kSmall, kSmall, static_cast<double>(random.below(2)), 0, {}};
  passes.files_in_turn = random.below(2) == 0;
  passes.file_run = 1 + random.below(3);
  passes.fsync_every = random.below(4);
  CheckSpec& check = script.check.emplace();
  check.mode = CheckSpec::kOwnWrites;
  check.digest = find_digest("crc32c");
  check.checks_sequence = true;
  check.batch = check.backlog = random.below(2) * 5;
  return spec;
}

std::unique_ptr<Job> play(const JobSpec& spec, MemoryEngine& engine) { return run_loop<ScriptSource>(spec, engine); }

std::string hex_of(std::string_view name, std::string_view text) {
  const Digest digest = find_digest(name);
  std::array<uint8_t, Digest::kLargest> sum{};
  digest.compute({reinterpret_cast<const uint8_t*>(text.data()), text.size()}, sum.data());
  std::string hex;
  for (const uint8_t byte : std::span(sum).first(8))
    hex += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  return hex;
}

}  // namespace

TEST_CASE("a script writes each byte of its regions once a loop and none outside, and reads all of them back") {
  Random random(11);
  for (int round = 0; round < 200; ++round) {
    JobSpec spec = any_writer(random);
    const uint64_t loops = spec.script->passes->loops = 1 + random.below(2);
    MemoryEngine engine(spec);
    const auto job = play(spec, engine);
    CAPTURE(round);
    REQUIRE(!job->outcome().failure);
    for (size_t file = 0; file < spec.regions.size(); ++file) {
      std::vector<unsigned> expected(spec.regions[file].offset);
      expected.resize(expected.size() + spec.regions[file].size, loops);
      REQUIRE(engine.writes_to[file] == expected);
    }
    CHECK(job->recorder.total(kRead).bytes == job->recorder.total(kWrite).bytes);
  }
}

TEST_CASE("writes that land on each other raise no false alarm") {
  Random random(12);
  for (int round = 0; round < 200; ++round) {
    JobSpec spec = any_writer(random);
    PassesSpec& passes = *spec.script->passes;
    passes.lanes[kWrite].random_share = 1;
    passes.visits_once = false;
    passes.ios = 100;
    spec.script->check->may_overlap = true;
    MemoryEngine engine(spec);
    const auto job = play(spec, engine);
    CAPTURE(round);
    CHECK(!job->outcome().failure);
    CHECK(job->counters.verified_blocks > 0);
  }
}

TEST_CASE("one flipped bit fails the job, at the block that holds it") {
  Random random(13);
  for (int round = 0; round < 200; ++round) {
    const JobSpec spec = any_writer(random);
    MemoryEngine engine(spec);
    engine.flipped_at = spec.regions[0].offset + random.below(spec.regions[0].size);
    const Failure failure = play(spec, engine)->outcome().failure.value_or(Failure("none", 0));
    CAPTURE(round);
    CHECK(failure.error == EILSEQ);
    CHECK(engine.flipped_at - failure.offset < spec.largest_block());
  }
}

// The first eight bytes of the sums that the standards give for "abc".
TEST_CASE("the standard digests give their published sums") {
  const std::map<std::string_view, std::string_view> sums{{"sha3-224", "e642824c3f8cf24a"},
                                                          {"sha3-256", "3a985da74fe225b2"},
                                                          {"sha3-384", "ec01498288516fc9"},
                                                          {"sha3-512", "b751850b1a57168a"}};
  for (const auto& [name, sum] : sums) CHECK(hex_of(name, "abc") == sum);
}

}  // namespace iodyno
