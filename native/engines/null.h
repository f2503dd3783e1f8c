#pragma once

#include <utility>
#include <vector>

#include "engines/bases.h"

// These complete every I/O at once and move nothing: what is left is the cost of the loop.
namespace iodyno {

class NullEngine : public OneAtATime {
 public:
  unsigned exchange(const Wanted& /*wanted*/) { return returned(io_->remaining()); }
};

class QueuedNullEngine {
 public:
  static constexpr bool kSynchronous = false;

  explicit QueuedNullEngine(unsigned depth) : queued_(depth) {}

  void queue(Io& io) { queued_[count_++] = &io; }
  unsigned exchange(const Wanted& /*wanted*/) { return std::exchange(count_, 0); }

  template <class Take>
  void reap(unsigned ready, Take take) {
    for (unsigned i = 0; i < ready; ++i) take(*queued_[i], queued_[i]->length);
  }

 private:
  std::vector<Io*> queued_;
  unsigned count_ = 0;
};

}  // namespace iodyno
