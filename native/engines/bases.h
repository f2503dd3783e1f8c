#pragma once

#include <cerrno>
#include <utility>
#include <vector>

#include "engines/tuning.h"

namespace iodyno {

// Base of an engine whose I/O is one blocking call.
class BlockingEngine {
 public:
  static constexpr bool kSynchronous = true;

  void queue(Io& io) { io_ = &io; }

  template <class Take>
  void reap(unsigned /*ready*/, Take take) {
    take(*io_, result_);
  }

 protected:
  // Stores the call's return value, or -errno, and returns the number of I/Os that are ready.
  unsigned store_result(int64_t result) {
    result_ = result < 0 ? -errno : result;
    return 1;
  }

  Io* io_ = nullptr;

 private:
  int64_t result_ = 0;
};

// Base of an engine with no ring, which keeps its own lists of queued and completed I/Os.
class ListEngine {
 public:
  static constexpr bool kSynchronous = false;

  void queue(Io& io) { queued_.push_back(&io); }

  template <class Take>
  void reap(unsigned /*ready*/, Take take) {
    for (const auto& [io, result] : ready_) take(*io, result);
    ready_.clear();
  }

 protected:
  explicit ListEngine(unsigned depth) {
    queued_.reserve(depth);
    ready_.reserve(depth);
  }

  std::vector<Io*> queued_;
  std::vector<std::pair<Io*, int64_t>> ready_;
};

}  // namespace iodyno
