#pragma once

#include <cerrno>
#include <utility>
#include <vector>

#include "engines/io.h"

namespace iodyno {

// For an engine whose I/O is one call that blocks.
class OneAtATime {
 public:
  static constexpr bool kSynchronous = true;

  void queue(Io& io) { io_ = &io; }

  template <class Take>
  void reap(unsigned /*ready*/, Take take) {
    take(*io_, result_);
  }

 protected:
  // Takes what the call returned, with errno still set, and gives the number of I/Os that are ready.
  unsigned returned(int64_t result) {
    result_ = result < 0 ? -errno : result;
    return 1;
  }

  Io* io_ = nullptr;

 private:
  int64_t result_ = 0;
};

// For an engine with no ring, which keeps its own lists of what is to go and what has come back.
class WithLists {
 public:
  static constexpr bool kSynchronous = false;

  void queue(Io& io) { queued_.push_back(&io); }

  template <class Take>
  void reap(unsigned /*ready*/, Take take) {
    for (const auto& [io, result] : ready_) take(*io, result);
    ready_.clear();
  }

 protected:
  explicit WithLists(unsigned depth) {
    queued_.reserve(depth);
    ready_.reserve(depth);
  }

  std::vector<Io*> queued_;
  std::vector<std::pair<Io*, int64_t>> ready_;
};

}  // namespace iodyno
