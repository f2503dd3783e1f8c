#pragma once

#include <cstdint>

namespace iodyno {

// The twin of FileRules in src/plan/script.ts, which explains the fields.
struct FileRules {
  enum Action : uint8_t { kOpen, kNothing, kCreate, kStat, kLstat, kStatx, kUnlink, kMkdir, kRmdir };
  enum Allocation : uint8_t { kNoAllocation, kIfPossible, kPosix, kKeepSize, kTruncate };
  enum Advice : uint8_t { kNoAdvice, kRandom, kSequential, kNoReuse };
  enum Locking : uint8_t { kNoLock, kExclusive, kReadWrite };

  Action action = kOpen;
  Allocation allocation = kNoAllocation;
  Advice advice = kNoAdvice;
  Locking locking = kNoLock;
  bool opens_at_set_up = true;
  bool creates = false;
  bool maps = false;
  bool maps_huge_pages = false;
  bool drops_cache = false;
  bool syncs_on_close = false;
  bool drops_cache_on_close = false;
  bool unlinks_each_pass = false;
  uint64_t write_hint = 0;
  uint64_t most_open = UINT64_MAX;
};

}  // namespace iodyno
