#pragma once

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <array>
#include <span>
#include <vector>

#include "engines/bases.h"
#include "os/linux/facts.h"

namespace iodyno {

// Discards a device's blocks, or punches a hole in a file. Returns the length, or -1 with errno set.
inline int64_t trim(const Descriptor& file, bool is_device, const Io& io) {
  const std::array<uint64_t, 2> range{io.offset, io.length};
  const int status = is_device ? ioctl(file.get(), BLKDISCARD, range.data())
                               : fallocate(file.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                                           static_cast<off_t>(range[0]), io.length);
  return status < 0 ? -1 : int64_t{io.length};
}

// pread, pwrite and trim, one at a time.
class SyncEngine : public BlockingEngine {
 public:
  static constexpr bool kHasPlainLoop = true;

  explicit SyncEngine(const EngineSetup& setup) : files_(setup.files) {
    // A file that is opened later, by path, must not have holes punched in it. Taken for a device, its trims fail.
    for (const Descriptor& file : files_) is_device_.push_back(!file || is_block_device(file));
  }

  unsigned exchange(const ReapRequest& /*wanted*/) {
    const Io& io = *io_;
    const int fd = files_[io.file].get();
    // Through syscall(): in a threaded process, glibc's wrappers add two atomic operations for cancellation.
    return store_result(io.op == kTrim ? trim(files_[io.file], is_device_[io.file], io)
                                       : syscall(io.op == kRead ? SYS_pread64 : SYS_pwrite64, fd, io.next_byte(),
                                                 size_t{io.remaining()}, io.next_offset()));
  }

 private:
  std::span<const Descriptor> files_;
  std::vector<bool> is_device_;
};

}  // namespace iodyno
