#pragma once

#include <cstdint>
#include <optional>

#include "engines/io.h"

namespace iodyno {

enum class Call : uint8_t { kSeek, kVector, kVectorWithFlags, kCopy, kAllocate, kTruncate };

// The twin of Tuning in src/plan/job-spec.ts, which explains the fields.
struct Tuning {
  struct Reaping {
    unsigned at_least;
    unsigned at_most;
  };

  unsigned submit_batch = 0;  // 0 adapts
  std::optional<Reaping> reaping{};
  std::optional<bool> fixed_buffers;  // empty: if the kernel allows
  bool fixed_files = true;
  bool sq_poll = false;
  std::optional<unsigned> sq_poll_cpu{};
  bool io_poll = false;
  uint64_t force_async = 0;
  bool vectored = false;

  bool no_wait = false;
  bool atomic = false;
  bool uncached = false;

  Call call = Call::kSeek;
  double polled_share = 0;
  bool copies_uncached = false;

  // By value, since the headers at hand may be older than the kernel.
  [[nodiscard]] unsigned flags_for(Op op) const {
    return (no_wait ? 0x08U : 0) | (atomic && op == kWrite ? 0x40U : 0) | (uncached ? 0x80U : 0);
  }
};

}  // namespace iodyno
