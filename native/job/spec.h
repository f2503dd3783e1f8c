#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engines/io.h"
#include "engines/tuning.h"
#include "system/file.h"
#include "verify/writing.h"

// One thread's orders. The twin of JobSpec in src/plan/job-spec.ts, which explains the fields and guards their ranges.
namespace iodyno {

enum class EngineKind : uint8_t { kUring, kAio, kSync, kNull };
enum class Distribution : uint8_t { kSequential, kPermutation, kUniform, kZipf, kPareto };

struct Region {
  std::shared_ptr<File> file;  // none for the null engine
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct BlockSize {
  uint32_t size = 0;
  double weight = 1;
};

struct Direction {
  double weight = 0;  // 0 if the job does not go this way
  std::vector<BlockSize> block_sizes;
  double iops = 0;              // 0 for no limit
  double bytes_per_second = 0;  // 0 for no limit
};

struct DataShape {
  bool zeros = false;
  double compressible = 0;  // 0 to 1
  double duplicate = 0;     // 0 to 1
};

struct JobSpec {
  unsigned group = 0;
  std::vector<unsigned> waits_for;
  bool background = false;
  std::optional<unsigned> cpu;

  EngineKind engine = EngineKind::kNull;
  unsigned depth = 1;
  Tuning tuning;
  int open_flags = 0;
  std::vector<Region> regions;

  std::array<Direction, kDirections> directions;
  Distribution distribution = Distribution::kSequential;
  double skew = 0;
  uint64_t seed = 0;
  uint64_t hot_seed = 0;
  DataShape data;
  bool poisson = false;
  double phase = 0;

  uint64_t warmup_ns = 0;
  uint64_t duration_ns = kNever;
  uint64_t ios = kNever;
  uint64_t bytes = kNever;

  uint64_t sync_every = 0;  // writes; 0 for never
  bool sync_at_end = false;
  bool sync_data_only = false;

  std::optional<VerifySpec> verify;

  [[nodiscard]] bool does(Op op) const { return directions[op].weight > 0; }

  // Of the I/Os that need a buffer.
  [[nodiscard]] uint32_t largest_block() const {
    uint32_t largest = 0;
    for (const Op op : {kRead, kWrite}) {
      for (const BlockSize& block : directions[op].block_sizes) largest = std::max(largest, block.size);
    }
    return largest;
  }
};

}  // namespace iodyno
