#pragma once

#include <aio.h>

#include <span>
#include <utility>
#include <vector>

#include "engines/io.h"
#include "system/descriptor.h"

namespace iodyno {

// The C library's aio_read and aio_write. glibc serves them from a pool of threads, one request of a file at a time.
class PosixAioEngine {
 public:
  static constexpr bool kSynchronous = false;

  PosixAioEngine(unsigned depth, std::span<const Descriptor> files);

  void queue(Io& io) { queued_.push_back(&io); }
  unsigned exchange(const Wanted& wanted);

  template <class Take>
  void reap(unsigned /*ready*/, Take take) {
    for (const auto& [io, result] : ready_) take(*io, result);
    ready_.clear();
  }

 private:
  struct Request : aiocb {
    Io* io;
  };

  void submit();
  void collect(unsigned at_most);

  std::span<const Descriptor> files_;
  std::vector<Request> requests_;
  std::vector<aiocb*> free_;
  std::vector<aiocb*> in_flight_;
  std::vector<Io*> queued_;
  std::vector<std::pair<Io*, int64_t>> ready_;
};

}  // namespace iodyno
