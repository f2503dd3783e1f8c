#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "engines/io.h"
#include "job/byte_pattern.h"
#include "verify/digest.h"

// The twin of Script in src/plan/script.ts, which explains the fields.
namespace iodyno {

struct Popularity {
  enum Kind : uint8_t { kUniform, kZipf, kPareto, kNormal, kZoned };
  struct Zone {
    double weight;
    double share;
    uint64_t bytes;  // in place of the share, if not 0
  };
  Kind kind = kUniform;
  double skew = 0;
  std::optional<double> centre;
  std::vector<Zone> zones;
};

struct Lane {
  uint32_t size_step = 0;  // not 0: any multiple of it between the two block sizes
  uint32_t alignment = 1;
  double random_share = 0;
  double bytes_per_second = 0;
  Popularity popularity;
};

struct PassesSpec {
  std::array<Lane, kDirections> lanes;
  uint64_t loops = 1;  // kNever: until the time is up
  uint64_t bytes = kNever;
  uint64_t ios = kNever;
  bool repeats_to_amount = false;
  bool wraps = false;
  bool same_each_pass = true;

  bool visits_once = true;
  bool trims_first = false;
  bool sizes_by_order = false;
  bool shrinks_last = false;
  int64_t skip = 0;
  uint64_t run = 1;
  bool run_stays = false;
  uint64_t zone_size = 0;
  uint64_t zone_range = 0;
  uint64_t zone_skip = 0;

  bool files_in_turn = true;
  Popularity file_popularity;
  uint64_t file_run = 1;

  uint64_t fsync_every = 0;
  uint64_t fdatasync_every = 0;
  uint64_t sync_range_every = 0;
};

struct CheckSpec {
  enum Mode : uint8_t { kNone, kOwnWrites, kEveryRead, kEarlierWrites };
  Mode mode = kNone;
  std::optional<Digest> digest;  // empty: the pattern alone, with no header
  bool pretends = false;
  uint32_t interval = 0;
  uint32_t header_offset = 0;
  BytePattern pattern;
  uint32_t pattern_interval = 0;
  bool checks_sequence = false;
  bool checks_seed = false;
  bool may_overlap = false;
  uint64_t backlog = 0;
  uint64_t batch = 0;
  uint16_t job_number = 0;
  std::optional<std::string> dump_folder;
};

struct LatencyTarget {
  uint64_t ns = 0;
  uint64_t window_ns = 0;
  double percent = 100;
  bool keeps_seeking = false;
};

struct SampleLogSpec {
  enum Kind : uint8_t { kWhole, kSubmission, kCompletion, kBandwidth, kCount, kKinds };
  std::array<std::string, kKinds> paths;  // empty for none
  bool with_offset = false;
  bool with_issue_time = false;
  std::string priority;
  std::optional<int> epoch_clock;
};

struct ScriptSpec {
  std::optional<PassesSpec> passes;
  std::string replay;  // without passes: the file of ReplayRecords
  std::optional<CheckSpec> check;
  std::optional<LatencyTarget> latency_target;
  SampleLogSpec logs;

  unsigned low_depth = UINT32_MAX;
  bool serializes_overlap = false;
  bool fills_device = false;
  unsigned sync_range_flags = 0;
  std::array<uint64_t, kDirections> longest_ns{kNever, kNever, kNever};
  std::array<std::vector<int>, 3> forgiven;  // errnos of reads, of writes and of checks
};

}  // namespace iodyno
