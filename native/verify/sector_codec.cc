#include "verify/sector_codec.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "verify/crc32c.h"

namespace iodyno {
namespace {

static_assert(std::endian::native == std::endian::little, "the stored format is little-endian");

constexpr size_t kSector = 512;
constexpr size_t kSummedFrom = 8;
constexpr uint32_t kMagic = 0x56444f49;  // "IODV"
constexpr uint16_t kVersion = 1;
constexpr uint16_t kStartsBlock = 1;
constexpr uint16_t kPermuted = 2;
constexpr uint16_t kSealed = 4;

struct [[gnu::may_alias]] Sector {
  uint32_t magic;
  uint32_t sum;
  uint16_t version;
  uint16_t flags;
  uint32_t generation;
  uint64_t offset;
  // These describe the trail in a block's first sector, and are payload in the others.
  uint64_t seed;
  uint64_t region_offset;
  uint64_t region_blocks;
  uint64_t settled;
  uint32_t block_size;
  uint16_t jobs;
  uint16_t job;
  uint64_t min_settled;
  std::array<uint8_t, 432> payload;
  uint64_t stamp;  // at the far end, so that a sector whose head is damaged is still known for ours
};
static_assert(sizeof(Sector) == kSector);

// Calls visit(index, sum) for each sector.
template <class Visit>
void with_sums(std::span<const uint8_t> block, Visit visit) {
  std::array<uint32_t, 8> sums{};
  const size_t sectors = block.size() / kSector;
  for (size_t first = 0; first < sectors; first += sums.size()) {
    const size_t count = std::min(sums.size(), sectors - first);
    crc32c_of_pieces(&block[first * kSector + kSummedFrom], kSector, kSector - kSummedFrom, {sums.data(), count});
    for (size_t i = 0; i < count; ++i) visit(first + i, sums[i]);
  }
}

// How many of a block's sectors are of each sort.
struct Census {
  size_t current = 0;
  size_t outdated = 0;  // whole and in place, but from another write
  size_t damaged = 0;
  size_t foreign = 0;     // no trace of a stamp
  size_t boundaries = 0;  // between foreign sectors and others
  std::optional<uint64_t> intended_offset;
};

Census take_census(std::span<const uint8_t> block, const VerifyCheckpoint& checkpoint, BlockIdentity identity) {
  const auto* sectors = reinterpret_cast<const Sector*>(block.data());
  // A writer that was cut short may have begun the next write to this block, and got any part of the way.
  const auto is_current = [&](const Sector& sector) {
    const auto ahead = static_cast<int32_t>(sector.generation - identity.generation);
    return sector.stamp == checkpoint.run.stamp && (checkpoint.finalized ? ahead == 0 : ahead >= 0);
  };
  Census census;
  bool last_was_foreign = false;
  with_sums(block, [&](size_t index, uint32_t sum) {
    const Sector& sector = sectors[index];
    const bool foreign = sector.magic != kMagic && sector.stamp != checkpoint.run.stamp;
    if (index > 0 && foreign != last_was_foreign) ++census.boundaries;
    last_was_foreign = foreign;
    if (foreign) {
      ++census.foreign;
    } else if (sector.magic != kMagic || sector.sum != sum) {
      ++census.damaged;
    } else if (sector.offset != identity.offset + index * kSector) {
      census.intended_offset = census.intended_offset.value_or(sector.offset);
    } else if (!is_current(sector)) {
      ++census.outdated;
    } else {
      ++census.current;
    }
  });
  return census;
}

}  // namespace

void SectorCodec::stamp(std::span<uint8_t> block, const VerifyCheckpoint& checkpoint, BlockIdentity identity) {
  auto* sectors = reinterpret_cast<Sector*>(block.data());
  const VerifyRun& run = checkpoint.run;
  for (size_t index = 0; index < block.size() / kSector; ++index) {
    Sector& sector = sectors[index];
    sector.magic = kMagic;
    sector.version = kVersion;
    sector.flags = 0;
    sector.generation = identity.generation;
    sector.offset = identity.offset + index * kSector;
    sector.stamp = run.stamp;
  }
  Sector& first = sectors[0];
  first.flags = kStartsBlock | (run.permuted ? kPermuted : 0) | (checkpoint.finalized ? kSealed : 0);
  first.seed = run.seed;
  first.region_offset = run.offset;
  first.region_blocks = run.blocks;
  first.settled = checkpoint.settled;
  first.min_settled = checkpoint.min_settled;
  first.block_size = run.block_size;
  first.jobs = static_cast<uint16_t>(run.jobs);
  first.job = static_cast<uint16_t>(checkpoint.job);
  with_sums(block, [sectors](size_t index, uint32_t sum) { sectors[index].sum = sum; });
}

std::optional<BadBlock> SectorCodec::check(std::span<const uint8_t> block, const VerifyCheckpoint& checkpoint,
                                           BlockIdentity identity) {
  const size_t sectors = block.size() / kSector;
  const Census census = take_census(block, checkpoint, identity);
  if (census.current == sectors) return std::nullopt;
  if (census.intended_offset) return BadBlock{"misdirected", identity.offset, *census.intended_offset};
  if (census.outdated == sectors) return BadBlock{"stale", identity.offset};
  // A write that stopped part of the way leaves what was there before at one end, stamped or not.
  const bool torn = census.damaged == 0 && census.current > 0 && census.boundaries <= 1;
  return BadBlock{torn ? "torn" : "corrupt", identity.offset};
}

bool SectorCodec::scan(std::span<const uint8_t> bytes, uint64_t offset,
                       const std::function<void(const VerifyCheckpoint&)>& found) {
  bool all_known = true;
  for (size_t at = 0; at + kSector <= bytes.size(); at += kSector) {
    const auto& sector = *reinterpret_cast<const Sector*>(&bytes[at]);
    if (sector.magic != kMagic || (sector.version == kVersion && (sector.flags & kStartsBlock) == 0)) continue;
    with_sums(bytes.subspan(at, kSector), [&](size_t /*index*/, uint32_t sum) {
      if (sum != sector.sum) return;
      if (sector.version != kVersion) all_known = false;
      if (sector.version != kVersion || sector.offset != offset + at) return;
      const VerifyRun run{sector.stamp,      sector.seed, sector.region_offset,           sector.region_blocks,
                          sector.block_size, sector.jobs, (sector.flags & kPermuted) != 0};
      found({run, sector.job, sector.settled, (sector.flags & kSealed) != 0, sector.min_settled});
    });
  }
  return all_known;
}

}  // namespace iodyno
