#pragma once

#include <utility>
#include <vector>

#include "engines/io.h"

namespace iodyno {

// Completes every I/O at once and moves nothing: what is left is the cost of the loop.
template <bool Synchronous>
class NullEngine {
 public:
  static constexpr bool kSynchronous = Synchronous;

  explicit NullEngine(unsigned depth) : queued_(depth) {}

  void queue(Io& io) { queued_[kSynchronous ? 0 : count_++] = &io; }
  unsigned exchange(const Wanted& /*wanted*/) { return kSynchronous ? 1 : std::exchange(count_, 0); }

  template <class Take>
  void reap(unsigned ready, Take take) {
    for (unsigned i = 0; i < ready; ++i) take(*queued_[i], queued_[i]->length);
  }

 private:
  std::vector<Io*> queued_;
  unsigned count_ = 0;
};

}  // namespace iodyno
