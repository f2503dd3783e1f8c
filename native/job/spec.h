#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engines/io.h"
#include "engines/tuning.h"
#include "job/file_rules.h"
#include "os/linux/file.h"
#include "sources/spec.h"
#include "verify/spec.h"

// One thread's orders. The twin of JobSpec in src/plan/job-spec.ts, which explains the fields and guards their ranges.
namespace iodyno {

enum class EngineKind : uint8_t { kUring, kAio, kSync, kNull, kPosixAio, kVectored, kCalls };
enum class Distribution : uint8_t { kSequential, kPermutation, kUniform, kZipf, kPareto };

struct Region {
  std::shared_ptr<File> file;  // none if it is opened by name, or not at all
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t reach = 0;  // from the offset to the end of the file, if that is further
  std::string name{};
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
  double compressible = 0;   // 0 to 1
  double duplicate = 0;      // 0 to 1
  uint32_t chunk = 4096;     // each has its compressible share; 0 for the whole block
  BytePattern filler{};      // in place of zeros
  uint64_t working_set = 0;  // blocks that duplicates are drawn from; 0 repeats the last original
  uint64_t working_set_seed = 0;
};

struct ThinkSpec {
  uint64_t ns = 0;
  uint64_t spin_ns = 0;
  uint64_t blocks = kNever;
  uint64_t work_ns = kNever;
  uint64_t cycles = 0;
  bool counts_issues = false;
  bool moves_schedule = false;
};

struct Memory {
  bool shared = false;
  uint64_t huge_page = 0;  // the size of the reserved huge pages that it takes; 0 for none
  std::string folder;      // a file in it backs the buffers
  uint32_t misalignment = 0;
};

struct JobSpec {
  unsigned group = 0;
  std::vector<unsigned> waits_for;
  bool background = false;
  bool ends_others = false;
  bool fails_alone = false;
  std::vector<unsigned> cpus;
  std::optional<int> nice;
  std::optional<int> io_priority;

  EngineKind engine = EngineKind::kNull;
  unsigned depth = 1;
  Tuning tuning;
  int open_flags = 0;
  std::vector<Region> regions;
  FileRules files;
  Memory memory;

  std::array<Direction, kDirections> directions;
  Distribution distribution = Distribution::kSequential;
  double skew = 0;
  uint64_t seed = 0;
  uint64_t hot_seed = 0;
  DataShape data;
  bool poisson = false;
  double phase = 0;
  ThinkSpec think;

  uint64_t warmup_ns = 0;
  uint64_t duration_ns = kNever;
  uint64_t ios = kNever;
  uint64_t bytes = kNever;
  uint64_t lap_ios = 0;

  uint64_t sync_every = 0;  // writes; 0 for never
  bool sync_at_end = false;
  bool sync_data_only = false;

  std::optional<VerifySpec> verify;
  std::optional<ScriptSpec> script;
  std::string trace_path;
  bool in_detail = false;
  bool fine_intervals = false;

  [[nodiscard]] bool does(Op op) const { return directions[op].weight > 0; }

  [[nodiscard]] bool engine_can_trim() const {
    return engine == EngineKind::kSync || engine == EngineKind::kNull ||
           (engine == EngineKind::kCalls && tuning.call == Call::kAllocate);
  }

  [[nodiscard]] double total(double Direction::*field) const {
    return directions[kRead].*field + directions[kWrite].*field + directions[kTrim].*field;
  }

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
