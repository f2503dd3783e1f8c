#pragma once

#include <array>
#include <concepts>
#include <cstdint>

#include "stats/relaxed.h"
#include "system/event.h"

namespace iodyno {

class Histogram;

enum Op : uint8_t { kRead, kWrite, kTrim, kSync };
inline constexpr unsigned kDirections = 3;
inline constexpr unsigned kOps = 4;
inline constexpr std::array<const char*, kOps> kOpNames{"read", "write", "trim", "sync"};

// One place in a job's queue.
struct alignas(64) Io {
  uint8_t* buffer = nullptr;
  Relaxed<uint64_t> offset;
  Relaxed<uint64_t> issued_ns;  // 0 while the place is free
  uint64_t due_ns = 0;          // under a rate
  uint64_t sequence = 0;        // under verify
  Histogram* sink = nullptr;
  uint32_t length = 0;
  uint32_t moved = 0;  // by short transfers so far
  uint32_t file = 0;   // an index into the job's files
  uint16_t buffer_group = 0;
  Relaxed<Op> op;

  [[nodiscard]] uint8_t* next_byte() const { return buffer + moved; }
  [[nodiscard]] uint64_t next_offset() const { return offset + moved; }
  [[nodiscard]] uint32_t remaining() const { return length - moved; }
};

// exchange() submits what is queued, waits for a completion if `wait` (no longer than the time-out), and says how many
// are ready. reap() then hands over that many, each with its bytes or -errno; the receiver may queue it again.
template <class E>
concept Engine = requires(E engine, Io& io, bool wait, uint64_t timeout_ns, unsigned ready,
                          void (*take)(Io&, int64_t)) {
  { E::kSynchronous } -> std::convertible_to<bool>;
  engine.queue(io);
  { engine.exchange(wait, timeout_ns) } -> std::same_as<unsigned>;
  engine.reap(ready, take);
};

}  // namespace iodyno
