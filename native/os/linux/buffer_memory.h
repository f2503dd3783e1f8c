#pragma once

#include <string>
#include <tuple>

#include "os/linux/file.h"
#include "os/linux/mapping.h"

namespace iodyno {

// Mirrors MemoryOptions in src/plan/job-spec.ts.
struct MemoryOptions {
  bool shared = false;
  uint64_t huge_page_size = 0;  // 0 for no reserved huge pages
  std::string directory;
  uint32_t misalignment = 0;
};

// Page-aligned memory for I/O buffers, touched beforehand so that no page fault is timed.
class BufferMemory {
 public:
  BufferMemory(size_t size, const MemoryOptions& options) {
    constexpr size_t kHugePage = 2 << 20;
    const size_t page = page_size();
    const size_t alignment = size >= kHugePage ? kHugePage : page;
    mapping_ = map(size + alignment - page, options);
    const auto address = reinterpret_cast<uintptr_t>(mapping_.data());
    start_ = mapping_.data() + (round_up(address, alignment) - address);
    // Huge pages reach the device as fewer segments. A host that forks must not share pages with I/O in flight.
    if (size >= kHugePage) madvise(start_, size, MADV_HUGEPAGE);
    madvise(start_, size, MADV_DONTFORK);
    for (size_t at = 0; at < size; at += page) static_cast<volatile uint8_t*>(start_)[at] = 0;
  }

  [[nodiscard]] uint8_t* data() const { return start_; }
  void leak() { mapping_.leak(); }

 private:
  static Mapping map(size_t size, const MemoryOptions& options) {
    constexpr int kAccess = PROT_READ | PROT_WRITE;
    const bool is_huge = options.huge_page_size != 0;
    if (is_huge) size = round_up(size, options.huge_page_size);
    if (options.directory.empty()) {
      const int flags = (options.shared ? MAP_SHARED : MAP_PRIVATE) | (is_huge ? MAP_HUGETLB : 0);
      return {is_huge ? "huge_pages" : "allocate", size, kAccess, flags | MAP_ANONYMOUS};
    }
    const std::shared_ptr<File> backing = File::locate(options.directory)->create("");
    std::ignore = backing->grow(size, true);
    return {"allocate", size, kAccess, MAP_SHARED, backing->descriptor().get()};
  }

  Mapping mapping_;
  uint8_t* start_ = nullptr;
};

}  // namespace iodyno
