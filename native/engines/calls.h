#pragma once

#include <sys/uio.h>

#include <cstring>
#include <span>

#include "engines/bases.h"
#include "engines/tuning.h"
#include "job/random.h"
#include "os/linux/descriptor.h"
#include "os/linux/mapping.h"

namespace iodyno {

// The other ways to do one I/O at a time.
class CallEngine : public OneAtATime {
 public:
  CallEngine(std::span<const Descriptor> files, std::span<const Mapping> mappings, const Tuning& tuning)
      : files_(files), mappings_(mappings), tuning_(tuning) {}

  unsigned exchange(const Wanted& /*wanted*/) {
    return returned(perform(*io_, files_[io_->file].get(), static_cast<off_t>(io_->next_offset())));
  }

 private:
  int64_t perform(const Io& io, int fd, off_t offset) {
    const bool reads = io.op == kRead;
    const iovec vector{io.next_byte(), io.remaining()};
    switch (tuning_.call) {
      case Call::kSeek:
        return seek_and_transfer(io, fd, offset);
      case Call::kVector:
        return (reads ? preadv : pwritev)(fd, &vector, 1, offset);
      case Call::kVectorWithFlags: {
        const bool polls = tuning_.polled_share > 0 && random_.fraction() < tuning_.polled_share;
        const unsigned flags = tuning_.flags_for(io.op) | (polls ? RWF_HIPRI : 0);
        return syscall(reads ? SYS_preadv2 : SYS_pwritev2, fd, &vector, 1, offset, 0, flags);
      }
      case Call::kCopy:
        return copy(io);
      case Call::kAllocate: {
        constexpr std::array kModes{FALLOC_FL_KEEP_SIZE, 0, FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE};
        return fallocate(fd, kModes[io.op], offset, io.length) < 0 ? -1 : int64_t{io.length};
      }
      default:
        return ftruncate(fd, offset) < 0 ? -1 : int64_t{io.length};
    }
  }

  int64_t seek_and_transfer(const Io& io, int fd, off_t offset) {
    const bool is_there = io.file == last_file_ && offset == position_ && io.opening == last_opening_;
    position_ = -1;
    if (!is_there && lseek(fd, offset, SEEK_SET) < 0) return -1;
    const int64_t moved = syscall(io.op == kRead ? SYS_read : SYS_write, fd, io.next_byte(), size_t{io.remaining()});
    last_file_ = io.file;
    last_opening_ = io.opening;
    if (moved >= 0) position_ = offset + moved;
    return moved;
  }

  [[nodiscard]] int64_t copy(const Io& io) const {
    uint8_t* mapped = mappings_[io.file].data() + io.offset;
    std::memcpy(io.op == kRead ? io.buffer : mapped, io.op == kRead ? mapped : io.buffer, io.length);
    if (!tuning_.copies_uncached) return io.length;
    const size_t into_page = io.offset % page_size();
    if (io.op == kWrite && msync(mapped - into_page, io.length + into_page, MS_SYNC) < 0) return -1;
    return madvise(mapped - into_page, io.length + into_page, MADV_DONTNEED) < 0 ? -1 : int64_t{io.length};
  }

  std::span<const Descriptor> files_;
  std::span<const Mapping> mappings_;
  Tuning tuning_;
  Random random_{0};
  uint32_t last_file_ = 0;
  uint32_t last_opening_ = 0;
  off_t position_ = -1;
};

}  // namespace iodyno
