#pragma once

#include "job/pacer.h"

namespace iodyno {

// The next thing that a GeneralSource does. Every kind but kIo and kAwaitTrace runs on a drained queue.
struct Step {
  enum Kind : uint8_t { kIo, kFsync, kFdatasync, kSyncRange, kPause, kAwaitTrace, kEndOfPass };

  Kind kind = kIo;
  Op op = kRead;
  bool is_verify = false;
  bool is_timed = false;  // its response time counts from `due_ns`
  uint32_t file = 0;
  uint32_t length = 0;
  uint64_t offset = 0;  // for a pause or a wait, its length in ns
  uint64_t due_ns = 0;
  Schedule* schedule = nullptr;  // if the I/O has a rate; replaces `due_ns`
  uint64_t sequence = kNever;

  [[nodiscard]] uint64_t when_ns() const { return schedule != nullptr ? schedule->due_ns() : due_ns; }
};

}  // namespace iodyno
