#pragma once

#include <utility>
#include <vector>

#include "engines/bases.h"

// These engines complete every I/O at once and transfer nothing, which leaves only the cost of the loop.
namespace iodyno {

class NullEngine : public BlockingEngine {
 public:
  static constexpr bool kHasPlainLoop = true;

  explicit NullEngine(const EngineSetup& /*setup*/) {}

  unsigned exchange(const ReapRequest& /*wanted*/) { return store_result(io_->remaining()); }
};

class QueuedNullEngine {
 public:
  static constexpr bool kSynchronous = false;
  static constexpr bool kHasPlainLoop = true;

  explicit QueuedNullEngine(const EngineSetup& setup) : queued_(setup.depth) {}

  void queue(Io& io) { queued_[count_++] = &io; }
  unsigned exchange(const ReapRequest& /*wanted*/) { return std::exchange(count_, 0); }

  template <class Take>
  void reap(unsigned ready, Take take) {
    for (unsigned i = 0; i < ready; ++i) take(*queued_[i], queued_[i]->length);
  }

 private:
  std::vector<Io*> queued_;
  unsigned count_ = 0;
};

}  // namespace iodyno
