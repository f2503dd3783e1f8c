#pragma once

#include <cstdint>

namespace iodyno {

// One workload's verified writes: all that is needed to know, later, what each block should hold.
struct VerifyRun {
  uint64_t stamp = 0;  // microseconds since 1970 at its start; tells it from every other writing
  uint64_t seed = 0;
  uint64_t offset = 0;
  uint64_t blocks = 0;
  uint32_t block_size = 0;
  uint32_t jobs = 0;
  bool permuted = false;
};

// What one job of a writing had done, as far as is known.
struct VerifyCheckpoint {
  VerifyRun run;
  uint32_t job = 0;
  uint64_t settled = 0;      // its first this many writes had completed
  bool finalized = false;    // and it made no more
  uint64_t min_settled = 0;  // in a seal: every job of the writing had settled at least this many
};

struct VerifySpec {
  enum Mode : uint8_t {
    kStamp,     // write blocks that describe themselves
    kFinalize,  // rewrite the job's first block, to record how far the job got
    kCheck,     // read back what the trail says was written
    kScan,      // read anything, and collect the trails in it
  };
  Mode mode = kStamp;
  VerifyCheckpoint checkpoint;
};

struct BadBlock {
  const char* kind;  // "corrupt", "misdirected", "stale" or "torn"
  uint64_t offset;
  uint64_t intended_offset = 0;  // of a misdirected block
  uint32_t file = 0;
};

}  // namespace iodyno
