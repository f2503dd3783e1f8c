#pragma once

#include "engines/io.h"

namespace iodyno {

// The next thing that a scripted job does. All but kIo happen on a drained queue.
struct Step {
  enum Kind : uint8_t { kIo, kFsync, kFdatasync, kSyncRange, kPause, kEndOfPass };

  Kind kind = kIo;
  Op op = kRead;
  bool is_check = false;
  uint32_t file = 0;
  uint32_t length = 0;
  uint64_t offset = 0;  // of a pause: its length in ns
  uint64_t due_ns = 0;
  uint64_t sequence = kNever;
};

}  // namespace iodyno
