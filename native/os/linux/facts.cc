#include "os/linux/facts.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include <array>
#include <climits>
#include <cstring>

namespace iodyno {
namespace {

// Fields that older headers lack, at their offsets in the kernel's struct statx.
constexpr unsigned kWantMountId = 0x1000;
constexpr unsigned kWantDirectAlignment = 0x2000;
constexpr unsigned kWantSubvolume = 0x8000;
constexpr unsigned kWantAtomicWrites = 0x10000;
constexpr unsigned kWantDirectReadAlignment = 0x20000;
constexpr size_t kMountIdAt = 0x90;
constexpr size_t kDirectOffsetAlignmentAt = 0x9c;
constexpr size_t kAtomicWriteMinAt = 0xa8;
constexpr size_t kAtomicWriteMaxAt = 0xac;
constexpr size_t kDirectReadOffsetAlignmentAt = 0xb4;

template <class Field>
Field field_at(const struct statx& status, size_t offset) {
  Field value{};
  std::memcpy(&value, reinterpret_cast<const char*>(&status) + offset, sizeof value);
  return value;
}

struct statx read_statx(const Descriptor& target) {
  struct statx status {};
  const unsigned wanted = STATX_BASIC_STATS | kWantMountId | kWantDirectAlignment | kWantSubvolume | kWantAtomicWrites |
                          kWantDirectReadAlignment;
  checked(stat_extended(target.get(), "", AT_EMPTY_PATH, wanted, status), "fstat");
  return status;
}

std::string format_device(const struct statx& status, bool own_number) {
  return std::to_string(own_number ? status.stx_rdev_major : status.stx_dev_major) + ":" +
         std::to_string(own_number ? status.stx_rdev_minor : status.stx_dev_minor);
}

std::string format_identity(const struct statx& status) {
  if (S_ISBLK(status.stx_mode)) return format_device(status, true);
  return format_device(status, false) + "/" + std::to_string(status.stx_ino);
}

const char* kind_name(mode_t mode) {
  if (S_ISREG(mode)) return "file";
  if (S_ISDIR(mode)) return "dir";
  if (S_ISBLK(mode)) return "device";
  return S_ISCHR(mode) ? "character" : "other";
}

int access_error(const Descriptor& target, int mode) {
  return faccessat(AT_FDCWD, target.path().c_str(), mode, AT_EACCESS) == 0 ? 0 : errno;
}

void probe_direct_io(const Descriptor& opened, Facts& facts) {
  facts.direct = fcntl(opened.get(), F_SETFL, O_DIRECT) == 0;
  const struct statx status = read_statx(opened);
  if ((status.stx_mask & kWantAtomicWrites) != 0) {
    facts.atomic_write_min = field_at<uint32_t>(status, kAtomicWriteMinAt);
    facts.atomic_write_max = field_at<uint32_t>(status, kAtomicWriteMaxAt);
  }
  if ((status.stx_mask & kWantDirectAlignment) == 0) {
    // btrfs reports none, and needs its block size. Under an overlay, only its subvolume id shows that it is btrfs.
    if ((status.stx_mask & kWantSubvolume) != 0) facts.direct_alignment = static_cast<uint32_t>(facts.filesystem_block);
    return;
  }
  facts.direct_alignment = field_at<uint32_t>(status, kDirectOffsetAlignmentAt);
  if ((status.stx_mask & kWantDirectReadAlignment) != 0) {
    facts.direct_read_alignment = field_at<uint32_t>(status, kDirectReadOffsetAlignmentAt);
  }
  // ext4 with data=journal accepts O_DIRECT but still uses the page cache. Only this field reveals that.
  if (facts.direct_alignment == 0) facts.direct = false;
}

void probe_directory(const Descriptor& directory, Facts& facts) {
  facts.write_error = access_error(directory, W_OK | X_OK);
  if (facts.write_error != 0) return;
  const Descriptor probe = Descriptor::try_open(directory.get(), ".", O_TMPFILE | O_RDWR, 0600);
  if (probe) {
    probe_direct_io(probe, facts);
  } else if (errno != EOPNOTSUPP && errno != EISDIR) {
    facts.write_error = errno;
  }
}

void probe_file_or_device(const Descriptor& target, bool device, Facts& facts) {
  facts.write_error = access_error(target, W_OK);
  const Descriptor opened = Descriptor::try_open(AT_FDCWD, target.path(), O_RDONLY);
  if (!opened) {
    facts.read_error = errno;
    return;
  }
  probe_direct_io(opened, facts);
  if (!device) return;
  int sector = 0;
  int read_only = 0;
  checked(ioctl(opened.get(), BLKGETSIZE64, &facts.size), "ioctl");
  checked(ioctl(opened.get(), BLKSSZGET, &sector), "ioctl");
  checked(ioctl(opened.get(), BLKROGET, &read_only), "ioctl");
  facts.direct_alignment = static_cast<uint32_t>(sector);
  if (read_only != 0) facts.write_error = EROFS;
}

}  // namespace

long stat_extended(int at, const char* path, int flags, unsigned wanted, struct statx& status) {
  const long result = retry_on_eintr([&] { return syscall(SYS_statx, at, path, flags, wanted, &status); });
  if (result == 0 || (errno != ENOSYS && errno != EPERM && errno != EINVAL && errno != EOPNOTSUPP)) return result;
  struct stat basic {};
  // A raw system call, because glibc's wrapper would need version 2.33.
  if (retry_on_eintr([&] { return syscall(SYS_newfstatat, at, path, &basic, flags); }) < 0) return -1;
  status = {};
  status.stx_mode = static_cast<uint16_t>(basic.st_mode);
  status.stx_ino = basic.st_ino;
  status.stx_size = static_cast<uint64_t>(basic.st_size);
  status.stx_dev_major = major(basic.st_dev);
  status.stx_dev_minor = minor(basic.st_dev);
  status.stx_rdev_major = major(basic.st_rdev);
  status.stx_rdev_minor = minor(basic.st_rdev);
  return 0;
}

std::string read_identity(const Descriptor& target) { return format_identity(read_statx(target)); }

PathStatus stat_path(const std::string& path) {
  if (path.find('\0') != std::string::npos) return {.error = EINVAL};  // the kernel would see a shorter path
  struct statx status {};
  const auto stat = [&](int flags) {
    return stat_extended(AT_FDCWD, path.c_str(), AT_NO_AUTOMOUNT | flags, STATX_BASIC_STATS, status);
  };
  if (stat(0) < 0) {
    if (errno != ENOENT) return {.error = errno};
    return {.kind = stat(AT_SYMLINK_NOFOLLOW) < 0 ? "missing" : "dangling"};
  }
  return {.kind = kind_name(status.stx_mode),
          .size = S_ISREG(status.stx_mode) ? status.stx_size : 0,
          .identity = format_identity(status),
          .device = format_device(status, S_ISBLK(status.stx_mode) || S_ISCHR(status.stx_mode))};
}

bool is_block_device(const Descriptor& target) { return S_ISBLK(read_statx(target).stx_mode); }

Facts read_facts(const Descriptor& target) {
  const struct statx status = read_statx(target);
  Facts facts;
  facts.identity = format_identity(status);
  facts.device = format_device(status, S_ISBLK(status.stx_mode));
  facts.compressed = (status.stx_attributes & STATX_ATTR_COMPRESSED) != 0;
  facts.encrypted = (status.stx_attributes & STATX_ATTR_ENCRYPTED) != 0;
  if ((status.stx_mask & kWantMountId) != 0) facts.mount_id = field_at<uint64_t>(status, kMountIdAt);

  std::array<char, PATH_MAX> path{};
  const ssize_t length = checked(readlink(target.path().c_str(), path.data(), path.size()), "readlink /proc/self/fd");
  facts.real_path.assign(path.data(), static_cast<size_t>(length));

  if (struct statvfs space{}; !S_ISBLK(status.stx_mode) && fstatvfs(target.get(), &space) == 0) {
    facts.capacity = space.f_blocks * space.f_frsize;
    facts.free = space.f_bavail * space.f_frsize;
    facts.filesystem_block = space.f_bsize;
  }

  if (S_ISDIR(status.stx_mode)) {
    facts.kind = "dir";
    probe_directory(target, facts);
  } else if (S_ISREG(status.stx_mode)) {
    facts.kind = "file";
    facts.size = status.stx_size;
    probe_file_or_device(target, false, facts);
  } else if (S_ISBLK(status.stx_mode)) {
    facts.kind = "device";
    probe_file_or_device(target, true, facts);
  }
  return facts;
}

}  // namespace iodyno
