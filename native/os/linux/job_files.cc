#include "os/linux/job_files.h"

#include <linux/stat.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "os/linux/facts.h"
#include "os/linux/mapped_copy.h"

namespace iodyno {
namespace {

constexpr mode_t kFileMode = 0644;
constexpr mode_t kDirectoryMode = 0755;

template <class Call>
void call_or_throw(const char* name, Call call) {
  checked(retry_on_eintr(call), name);
}

int open_flags(const OpenMode& mode) {
  constexpr std::array kSyncFlags{0, O_SYNC, O_DSYNC};
  return (mode.writable ? O_RDWR : O_RDONLY) | (mode.create ? O_CREAT : 0) | (mode.direct ? O_DIRECT : 0) |
         kSyncFlags[static_cast<size_t>(mode.sync)];
}

}  // namespace

Descriptor try_open_for_io(const std::string& path, const OpenMode& mode) {
  return Descriptor::try_open(AT_FDCWD, path, open_flags(mode), kFileMode);
}

Descriptor open_for_io(const std::string& path, const OpenMode& mode) {
  return try_open_for_io(path, mode).or_throw("open");
}

Descriptor try_create_new(const std::string& path, const OpenMode& mode) {
  return Descriptor::try_open(AT_FDCWD, path, open_flags(mode) | O_CREAT | O_EXCL, kFileMode);
}

Descriptor perform_path_action(PathAction action, const std::string& path) {
  const char* name = path.c_str();
  alignas(8) std::array<uint8_t, 256> status{};
  switch (action) {
    case PathAction::kCreate:
      return open_for_io(path, {.writable = true, .create = true});
    case PathAction::kStat:
    case PathAction::kLstat: {
      const int flags = action == PathAction::kLstat ? AT_SYMLINK_NOFOLLOW : 0;
      call_or_throw("stat", [&] { return syscall(SYS_newfstatat, AT_FDCWD, name, status.data(), flags); });
      break;
    }
    case PathAction::kStatx:
      call_or_throw("statx", [&] { return syscall(SYS_statx, AT_FDCWD, name, 0, STATX_BASIC_STATS, status.data()); });
      break;
    case PathAction::kUnlink:
      call_or_throw("unlink", [&] { return unlink(name); });
      break;
    case PathAction::kMkdir:
      call_or_throw("mkdir", [&] { return mkdir(name, kDirectoryMode); });
      break;
    default:
      call_or_throw("rmdir", [&] { return rmdir(name); });
  }
  return {};
}

bool is_device_path(const std::string& path) {
  const std::string_view kind = stat_path(path).kind;
  return kind == "device" || kind == "character";
}

void unlink_if_present(const std::string& path) {
  if (unlink(path.c_str()) < 0 && errno != ENOENT) throw Failure("unlink", errno);
}

void extend_file(const Descriptor& file, Allocation allocation, uint64_t size) {
  const int fd = file.get();
  const off_t from = lseek(fd, 0, SEEK_END);
  const off_t length = static_cast<off_t>(size) - from;
  if (allocation == Allocation::kNone || from < 0 || length <= 0) return;
  if (allocation == Allocation::kTruncate)
    return call_or_throw("ftruncate", [&] { return ftruncate(fd, from + length); });
  if (allocation == Allocation::kPosix) {
    if (const int error = posix_fallocate(fd, from, length); error != 0) throw Failure("fallocate", error);
    return;
  }
  const int mode = allocation == Allocation::kKeepSize ? FALLOC_FL_KEEP_SIZE : 0;
  if (retry_on_eintr([&] { return fallocate(fd, mode, from, length); }) < 0 && errno != EOPNOTSUPP && errno != ENOSYS) {
    throw Failure("fallocate", errno);
  }
}

void empty_file(const Descriptor& file) {
  call_or_throw("ftruncate", [&] { return ftruncate(file.get(), 0); });
}

void advise_file(const Descriptor& file, Advice advice) {
  constexpr std::array kAdvice{POSIX_FADV_NORMAL, POSIX_FADV_RANDOM, POSIX_FADV_SEQUENTIAL, POSIX_FADV_NOREUSE};
  posix_fadvise(file.get(), 0, 0, kAdvice[static_cast<size_t>(advice)]);
}

void set_write_hint(const Descriptor& file, uint64_t hint) {
  call_or_throw("write_hint", [&] { return fcntl(file.get(), F_SET_RW_HINT, &hint); });
}

Mapping map_file(const Descriptor& file, uint64_t size, bool writable, Advice advice, bool huge_pages) {
  catch_mapping_faults();
  if (writable) extend_file(file, Allocation::kTruncate, size);
  if (lseek(file.get(), 0, SEEK_END) < static_cast<off_t>(size)) throw Failure("mmap", ENXIO);
  Mapping mapping("mmap", size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, file.get());
  constexpr std::array kAdvice{MADV_NORMAL, MADV_RANDOM, MADV_SEQUENTIAL, MADV_NORMAL};
  madvise(mapping.data(), size, kAdvice[static_cast<size_t>(advice)]);
  if (huge_pages) madvise(mapping.data(), size, MADV_HUGEPAGE);
  return mapping;
}

void drop_mapped_pages(const Mapping& mapping, uint64_t size) {
  if (mapping.data() != nullptr) madvise(mapping.data(), size, MADV_DONTNEED);
}

void sync_file(const Descriptor& file, SyncCall call) {
  if (call == SyncCall::kFsync) return call_or_throw("fsync", [&] { return fsync(file.get()); });
  call_or_throw("fdatasync", [&] { return fdatasync(file.get()); });
}

void sync_range(const Descriptor& file, uint64_t offset, uint64_t size, unsigned flags) {
  call_or_throw("sync_file_range", [&] {
    return sync_file_range(file.get(), static_cast<off_t>(offset), static_cast<off_t>(size), flags);
  });
}

size_t read_next(const Descriptor& file, std::span<std::byte> buffer, const char* purpose) {
  return checked(retry_on_eintr([&] { return read(file.get(), buffer.data(), buffer.size()); }), purpose);
}

}  // namespace iodyno
