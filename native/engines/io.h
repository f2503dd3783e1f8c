#pragma once

#include <sys/uio.h>

#include <array>
#include <concepts>
#include <cstdint>

#include "os/linux/event.h"
#include "stats/relaxed.h"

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

  // The plain loop touches none of these.
  uint64_t submitted_ns = 0;  // when the call that submitted it returned; 0 if it had ended by then
  iovec vector{};
  uint32_t opening = 0;  // differs each time that its file is opened
  bool is_check = false;
  bool is_in_flight = false;

  [[nodiscard]] uint8_t* next_byte() const { return buffer + moved; }
  [[nodiscard]] uint64_t next_offset() const { return offset + moved; }
  [[nodiscard]] uint32_t remaining() const { return length - moved; }
  const iovec* as_vector() { return &(vector = {next_byte(), remaining()}); }
};

// The completions that one exchange is after.
struct Wanted {
  unsigned at_least = 1;
  unsigned at_most = UINT32_MAX;
  uint64_t timeout_ns = kNever;
};

// exchange() submits what is queued, waits for the completions that are wanted, and says how many are ready. reap()
// then hands over that many, each with its bytes or -errno; the receiver may queue it again.
template <class E>
concept Engine = requires(E engine, Io& io, const Wanted& wanted, unsigned ready, void (*take)(Io&, int64_t)) {
  { E::kSynchronous } -> std::convertible_to<bool>;
  engine.queue(io);
  { engine.exchange(wanted) } -> std::same_as<unsigned>;
  engine.reap(ready, take);
};

}  // namespace iodyno
