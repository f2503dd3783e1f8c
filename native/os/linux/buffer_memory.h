#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>

#include "os/linux/file.h"
#include "os/linux/mapping.h"

namespace iodyno {

enum class HugePages : uint8_t { kAuto, kSystem, kRequired, kNever };

// Mirrors MemoryOptions in src/plan/job-spec.ts.
struct MemoryOptions {
  bool shared = false;
  HugePages huge_pages = HugePages::kAuto;
  uint64_t huge_page_size = 0;  // 0 for no reserved huge pages
  std::string directory;
  uint32_t misalignment = 0;
};

// What a job's buffers got.
struct BufferPages {
  uint64_t bytes = 0;
  std::optional<uint64_t> huge_bytes;  // on pages of 2 MiB or more; empty if unknown
};

// Page-aligned memory for I/O buffers, touched beforehand so that no page fault is timed.
class BufferMemory {
 public:
  // `spare_bytes` of the size never bring huge pages, so that writes get the same pages as reads.
  BufferMemory(size_t size, const MemoryOptions& options, size_t spare_bytes = 0) {
    const size_t page = page_size();
    const bool is_required = options.huge_pages == HugePages::kRequired;
    const size_t length = is_required ? round_up(size, kHugePage) : size;
    const bool is_large = size - spare_bytes >= kHugePage;
    const bool asks = is_required || (options.huge_pages == HugePages::kAuto && is_large);
    const size_t alignment = asks ? kHugePage : page;
    // At least a page at the end gets no advice. So the kernel cannot merge the buffers with another job's, and no
    // transparent huge page holds both. Reserved pages come aligned, and are too few to waste.
    mapping_ = map(options.huge_page_size != 0 ? length : length + alignment, options);
    const auto address = reinterpret_cast<uintptr_t>(mapping_.data());
    start_ = mapping_.data() + (options.huge_page_size != 0 ? 0 : round_up(address, alignment) - address);
    advise(length, asks, options.huge_pages == HugePages::kNever || (!asks && !is_large && spare_bytes != 0));

    pages_.bytes = size;
    if (const auto huge = find_huge_bytes(length, options)) pages_.huge_bytes = std::min<uint64_t>(*huge, size);
    if (is_required && pages_.huge_bytes != size) throw Failure("transparent_huge_pages", ENOMEM);
    for (size_t at = 0; at < size; at += page) touch(at);
  }

  [[nodiscard]] uint8_t* data() const { return start_; }
  [[nodiscard]] BufferPages pages() const { return pages_; }
  void leak() { mapping_.leak(); }

 private:
  static constexpr size_t kHugePage = 2 << 20;

  void advise(size_t length, bool asks, bool forbids) {
    // Huge pages reach the device as fewer segments.
    if (asks) madvise(start_, length, MADV_HUGEPAGE);
    // This fails only on a kernel that has no transparent huge pages.
    if (forbids) madvise(start_, length, MADV_NOHUGEPAGE);
    // A host that forks must not share pages with I/O in flight.
    madvise(start_, length, MADV_DONTFORK);
  }

  void touch(size_t at) { static_cast<volatile uint8_t*>(start_)[at] = 0; }

  [[nodiscard]] std::optional<bool> is_resident(size_t at) const {
    unsigned char state = 0;
    if (mincore(start_ + at, 1, &state) < 0) return std::nullopt;
    return (state & 1) != 0;
  }

  // For untouched memory. An aligned 2 MiB is one page if touching its first byte brings in its last. This works on
  // any kernel, where /proc/self/smaps would walk all of the host's heap for each job.
  std::optional<uint64_t> find_huge_bytes(size_t length, const MemoryOptions& options) {
    // A file's pages can be resident without being huge.
    if (!options.directory.empty()) return std::nullopt;
    if (options.huge_page_size != 0) return length;
    uint64_t huge_bytes = 0;
    const auto address = reinterpret_cast<uintptr_t>(start_);
    for (size_t at = round_up(address, kHugePage) - address; at + kHugePage <= length; at += kHugePage) {
      const size_t last = at + kHugePage - page_size();
      // Under mlockall, every page is there already.
      if (is_resident(last).value_or(true)) return std::nullopt;
      touch(at);
      if (is_resident(last).value_or(false)) huge_bytes += kHugePage;
    }
    return huge_bytes;
  }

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
  BufferPages pages_;
};

}  // namespace iodyno
