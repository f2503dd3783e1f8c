#include <doctest/doctest.h>

#include <cstring>

#include "job/data.h"
#include "test/support.h"
#include "verify/crc32c.h"
#include "verify/sector_codec.h"

namespace iodyno {
namespace {

using Block = std::vector<uint8_t>;

constexpr VerifyCheckpoint kTrail{
    {.stamp = 77, .seed = 5, .offset = 0, .blocks = 9, .block_size = kBlock, .jobs = 1}, 0, 20, true};
constexpr BlockIdentity kIdentity{8192, 2};

Block block_of(BlockIdentity identity, const VerifyCheckpoint& checkpoint = kTrail) {
  Block block(kBlock);
  Random seeds(identity.offset + identity.generation);
  Noise(seeds).fill(block.data(), block.size());
  SectorCodec::stamp(block, checkpoint, identity);
  return block;
}

std::string kind_of(const Block& block, const VerifyCheckpoint& checkpoint = kTrail) {
  return SectorCodec::check(block, checkpoint, kIdentity).value_or(BadBlock{"sound", 0}).kind;
}

Block with_tail_of(Block block, const Block& other) {
  std::copy(other.begin() + 1536, other.end(), block.begin() + 1536);
  return block;
}

// Another format, of one byte a block.
struct GenerationCodec {
  static void stamp(std::span<uint8_t> block, const VerifyCheckpoint& /*checkpoint*/, BlockIdentity identity) {
    block[0] = identity.generation;
  }
  static std::optional<BadBlock> check(std::span<uint8_t> block, const VerifyCheckpoint& /*checkpoint*/,
                                       BlockIdentity identity) {
    return block[0] == identity.generation ? std::nullopt : std::optional(BadBlock{"stale", identity.offset});
  }
  template <class Found>
  static bool scan(std::span<uint8_t> /*bytes*/, uint64_t /*offset*/, const Found& /*found*/) {
    return true;
  }
};

}  // namespace

TEST_CASE("CRC32C gives the published sums, with and without the CPU's help") {
  // RFC 3720, appendix B.4: 32 zeros, 32 bytes of 0xff, and the bytes 0 to 31.
  std::array<uint8_t, 9 * 96> bytes{};
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = i % 96 < 32 ? 0 : i % 96 < 64 ? 0xff : i % 32;
  for (const auto sum_with : {crc32c_of_pieces, portable_crc32c_of_pieces}) {
    std::array<uint32_t, 27> sums{};
    sum_with(bytes.data(), 32, 32, sums);
    for (size_t i = 0; i < sums.size(); ++i) CHECK(sums[i] == std::array{0x8a9136aaU, 0x62a8ab43U, 0x46dd794eU}[i % 3]);
  }
}

TEST_CASE("a flipped bit anywhere makes a block corrupt") {
  Block block = block_of(kIdentity);
  CHECK(kind_of(block) == "sound");
  for (size_t at = 0; at < block.size(); ++at) {
    block[at] ^= 1U << (at % 8);
    REQUIRE(kind_of(block) == "corrupt");
    block[at] ^= 1U << (at % 8);
  }
}

TEST_CASE("each way of going wrong has its name") {
  VerifyCheckpoint other_run = kTrail;
  other_run.run.stamp = 76;
  CHECK(kind_of(Block(kBlock)) == "corrupt");
  CHECK(kind_of(block_of({4096, 2})) == "misdirected");
  CHECK(kind_of(block_of({8192, 1})) == "stale");
  CHECK(kind_of(block_of(kIdentity, other_run)) == "stale");
  CHECK(kind_of(with_tail_of(block_of(kIdentity), block_of({8192, 1}))) == "torn");
  CHECK(kind_of(with_tail_of(block_of(kIdentity, other_run), block_of(kIdentity))) == "torn");
  CHECK(kind_of(with_tail_of(block_of(kIdentity), Block(kBlock))) == "torn");
  Block holed = block_of(kIdentity);
  std::memset(&holed[1024], 0, 512);
  CHECK(kind_of(holed) == "corrupt");
}

TEST_CASE("a writer that was cut short may have gone further than it recorded") {
  VerifyCheckpoint unsealed = kTrail;
  unsealed.finalized = false;
  CHECK(kind_of(block_of({8192, 3}), unsealed) == "sound");
  CHECK(kind_of(with_tail_of(block_of({8192, 3}), block_of(kIdentity)), unsealed) == "sound");
  CHECK(kind_of(block_of({8192, 1}), unsealed) == "stale");
}

TEST_CASE("the verifier works with another codec, and finds exactly the write that was lost") {
  const Region region{nullptr, 0, 9};
  std::array<uint8_t, 9> disk{};
  std::vector<Io> places(1);
  Io& io = places[0];
  io.length = 1;
  VerifyCheckpoint checkpoint{{.blocks = 9, .block_size = 1, .jobs = 1, .permuted = true}};
  uint64_t lost_at = 0;
  Verifier<GenerationCodec> writer({VerifySpec::kStamp, checkpoint}, region, places);
  for (checkpoint.settled = 0; checkpoint.settled < 22; ++checkpoint.settled) {
    if (writer.at_end_of_pass()) writer.begin_next_pass();
    writer.assign_offset(io);
    io.buffer = &disk.at(io.offset);
    if (checkpoint.settled == 20) {
      lost_at = io.offset;
    } else {
      writer.stamp(io);
    }
    writer.completed(io);
  }
  Verifier<GenerationCodec> checker({VerifySpec::kCheck, checkpoint}, region, places);
  for (size_t i = 0; i < disk.size(); ++i) {
    checker.assign_offset(io);
    io.buffer = &disk.at(io.offset);
    checker.completed(io);
  }
  const VerifyResult findings = checker.take_result();
  REQUIRE(findings.bad_count == 1);
  CHECK(findings.bad[0].offset == lost_at);
}

TEST_CASE("a sum made in strands is the one made byte by byte, at any length") {
  Random random(5);
  std::vector<uint8_t> bytes(20'000);
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random.next());
  for (size_t length = 0; length < bytes.size(); length += 1 + length / 9) {
    uint32_t expected = 0;
    portable_crc32c_of_pieces(bytes.data(), 0, length, {&expected, 1});
    CHECK(uninverted_crc32c({bytes.data(), length}) == ~expected);
  }
}

}  // namespace iodyno
