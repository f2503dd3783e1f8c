#pragma once

#include <cstdint>
#include <optional>

namespace iodyno {

struct Tuning {
  unsigned submit_batch = 0;          // 0 adapts
  std::optional<bool> fixed_buffers;  // empty: if the kernel allows
  bool sq_poll = false;
  bool io_poll = false;
  uint64_t force_async = 0;  // every Nth I/O goes to a kernel worker; 0 for none
};

}  // namespace iodyno
