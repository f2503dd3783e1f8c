#pragma once

#include <cstdint>
#include <optional>

#include "os/linux/descriptor.h"

namespace iodyno {

// Bytes of a range that a write would have to allocate. The first two sorts read as zeros, without the disk.
struct Gaps {
  uint64_t holes = 0;
  uint64_t unwritten = 0;  // allocated, and never written
  uint64_t shared = 0;     // with a copy or a snapshot
};

Gaps gaps_in(const Descriptor& file, uint64_t offset, uint64_t size);

// The share of a range that is in the page cache, from a sample of it. Empty where the kernel will not say.
std::optional<double> cached_share(const Descriptor& file, uint64_t offset, uint64_t size);

}  // namespace iodyno
