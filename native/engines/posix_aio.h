#pragma once

#include <aio.h>

#include <span>
#include <vector>

#include "engines/bases.h"
#include "os/linux/descriptor.h"

namespace iodyno {

// The C library's aio_read and aio_write. glibc serves them from a pool of threads, one request of a file at a time.
class PosixAioEngine : public WithLists {
 public:
  PosixAioEngine(unsigned depth, std::span<const Descriptor> files);

  unsigned exchange(const Wanted& wanted);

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
};

}  // namespace iodyno
