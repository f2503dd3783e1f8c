#include "os/linux/extents.h"

#include <linux/fiemap.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <vector>

#include "os/linux/mapping.h"

namespace iodyno {
namespace {

std::optional<Gaps> gaps_by_extent_map(int fd, uint64_t offset, uint64_t end, uint32_t flags) {
  constexpr uint32_t kExtentsPerCall = 512;
  std::vector<uint64_t> storage((sizeof(fiemap) + kExtentsPerCall * sizeof(fiemap_extent)) / sizeof(uint64_t));
  auto* map = reinterpret_cast<fiemap*>(storage.data());
  Gaps gaps{.holes = end - offset};
  for (uint64_t at = offset; at < end;) {
    map->fm_start = at;
    map->fm_length = end - at;
    map->fm_flags = flags;
    map->fm_extent_count = kExtentsPerCall;
    if (ioctl(fd, FS_IOC_FIEMAP, map) < 0) return std::nullopt;
    const uint64_t before = at;
    for (uint32_t i = 0; i < map->fm_mapped_extents; ++i) {
      const fiemap_extent& extent = map->fm_extents[i];
      const uint64_t from = std::clamp<uint64_t>(extent.fe_logical, at, end);
      at = std::clamp<uint64_t>(extent.fe_logical + extent.fe_length, from, end);
      gaps.holes -= at - from;
      if ((extent.fe_flags & FIEMAP_EXTENT_UNWRITTEN) != 0) gaps.unwritten += at - from;
      if ((extent.fe_flags & FIEMAP_EXTENT_SHARED) != 0) gaps.shared += at - from;
    }
    if (at == before) break;
  }
  return gaps;
}

Gaps gaps_by_seeking(int fd, uint64_t offset, uint64_t end) {
  Gaps gaps;
  for (uint64_t at = offset; at < end;) {
    const off_t hole = lseek(fd, static_cast<off_t>(at), SEEK_HOLE);
    if (hole < 0 || static_cast<uint64_t>(hole) >= end) break;
    const off_t data = lseek(fd, hole, SEEK_DATA);
    at = data <= hole ? end : std::min(end, static_cast<uint64_t>(data));
    gaps.holes += at - static_cast<uint64_t>(hole);
  }
  return gaps;
}

}  // namespace

Gaps find_gaps(const Descriptor& file, uint64_t offset, uint64_t size) {
  std::optional<Gaps> gaps = gaps_by_extent_map(file.get(), offset, offset + size, 0);
  // An extent with dirty data in the page cache still shows as unwritten.
  if (gaps && gaps->unwritten > 0) gaps = gaps_by_extent_map(file.get(), offset, offset + size, FIEMAP_FLAG_SYNC);
  return gaps ? *gaps : gaps_by_seeking(file.get(), offset, offset + size);
}

std::optional<double> cached_share(const Descriptor& file, uint64_t offset, uint64_t size) {
  constexpr uint64_t kWindows = 64;
  constexpr uint64_t kWindowPages = 256;
  // mincore reports every page as cached to a caller who may not write the file.
  if (faccessat(AT_FDCWD, file.path().c_str(), W_OK, AT_EACCESS) != 0) return std::nullopt;
  const uint64_t page = page_size();
  const uint64_t pages = round_up(offset % page + size, page) / page;
  const uint64_t step = std::max(kWindowPages, pages / kWindows);
  std::vector<unsigned char> resident;
  uint64_t sampled = 0;
  uint64_t cached = 0;
  for (uint64_t first = 0; first < pages; first += step) {
    resident.resize(std::min(kWindowPages, pages - first));
    const size_t length = resident.size() * page;
    try {
      const Mapping window("mmap", length, PROT_READ, MAP_SHARED, file.get(), (offset / page + first) * page);
      if (mincore(window.data(), length, resident.data()) < 0) return std::nullopt;
    } catch (const Failure&) {
      return std::nullopt;
    }
    sampled += resident.size();
    for (const unsigned char flags : resident) cached += flags & 1U;
  }
  return sampled == 0 ? 0 : static_cast<double>(cached) / static_cast<double>(sampled);
}

}  // namespace iodyno
