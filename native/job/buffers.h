#pragma once

#include <sys/uio.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "job/data.h"
#include "os/linux/mapping.h"

namespace iodyno {

// One page-aligned buffer for each place in the queue, touched so that no page fault is timed.
class Buffers {
 public:
  Buffers(std::span<Io> places, uint32_t largest_block, const Memory& memory = {}) {
    constexpr size_t kHugePage = 2 << 20;
    constexpr size_t kLargestGroup = 1 << 30;  // what io_uring registers as one buffer
    const size_t page = page_size();
    const size_t stride = round_up(round_up(std::max(largest_block, 1U), Noise::kStep) + memory.misalignment, page);
    const size_t size = stride * places.size();
    const size_t alignment = size >= kHugePage ? kHugePage : page;

    mapping_ = map(size + alignment - page, memory);
    const auto address = reinterpret_cast<uintptr_t>(mapping_.data());
    uint8_t* start = mapping_.data() + (round_up(address, alignment) - address);
    // Huge pages reach the device as fewer segments. A host that forks must not share pages with I/O in flight.
    if (size >= kHugePage) madvise(start, size, MADV_HUGEPAGE);
    madvise(start, size, MADV_DONTFORK);
    for (size_t at = 0; at < size; at += page) static_cast<volatile uint8_t*>(start)[at] = 0;

    for (Io& io : places) {
      if (groups_.empty() || groups_.back().iov_len + stride > kLargestGroup) groups_.push_back({start, 0});
      io.buffer = std::exchange(start, start + stride) + memory.misalignment;
      io.buffer_group = static_cast<uint16_t>(groups_.size() - 1);
      groups_.back().iov_len += stride;
    }
  }

  [[nodiscard]] std::span<const iovec> groups() const { return groups_; }

  // For when the kernel may still write to them.
  void leak() { mapping_.leak(); }

 private:
  static Mapping map(size_t size, const Memory& memory) {
    constexpr int kAccess = PROT_READ | PROT_WRITE;
    if (memory.huge_page != 0) size = round_up(size, memory.huge_page);
    if (memory.folder.empty()) {
      const int flags = (memory.shared ? MAP_SHARED : MAP_PRIVATE) | (memory.huge_page != 0 ? MAP_HUGETLB : 0);
      return {memory.huge_page != 0 ? "huge_pages" : "allocate", size, kAccess, flags | MAP_ANONYMOUS};
    }
    const std::shared_ptr<File> backing = File::locate(memory.folder)->create("");
    std::ignore = backing->grow(size, true);
    return {"allocate", size, kAccess, MAP_SHARED, backing->descriptor().get()};
  }

  Mapping mapping_;
  std::vector<iovec> groups_;
};

}  // namespace iodyno
