#pragma once

#include <sys/stat.h>
#include <sys/syscall.h>

#include <cstdio>
#include <cstring>
#include <string_view>
#include <vector>

#include "os/linux/descriptor.h"

namespace iodyno::files {

// An empty path means `at` itself. The bare call, because glibc's own would need version 2.33.
inline int status_at(int at, const char* path, struct stat& status) {
  constexpr int kFlags = AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW;
#ifdef SYS_newfstatat
  return static_cast<int>(syscall(SYS_newfstatat, at, path, &status, kFlags));
#else
  return fstatat(at, path, &status, kFlags);
#endif
}

inline struct stat status_of(int fd) {
  struct stat status {};
  checked(status_at(fd, "", status), "fstat");
  return status;
}

inline int open_folder(int at, const char* path) {
  return openat(at, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

inline bool is_about_the_name(int error) {
  return error == ENOENT || error == ENOTDIR || error == EEXIST || error == EISDIR || error == ENOTEMPTY;
}

// The system calls of opendir and readdir, without their allocation.
class FolderReader {
 public:
  // Until `visit` returns false.
  template <class Visit>
  void read(const Descriptor& folder, Visit visit) {
    status_of(folder.get());
    while (true) {
      const long length = syscall(SYS_getdents64, folder.get(), buffer_.data(), buffer_.size());
      if (length == 0 || (length < 0 && errno == ENOENT)) return;  // ENOENT: another player has removed it
      checked(length, "getdents");
      for (const char* entry = buffer_.data(); entry < buffer_.data() + length;) {
        if (!visit(entry + kNameAt)) return;
        uint16_t size = 0;
        std::memcpy(&size, entry + kSizeAt, sizeof size);
        entry += size;
      }
    }
  }

 private:
  // In the kernel's struct linux_dirent64.
  static constexpr size_t kSizeAt = 16;
  static constexpr size_t kNameAt = 19;

  std::vector<char> buffer_ = std::vector<char>(32768);
};

inline int unless_gone(int result, const char* call) {
  return result < 0 && errno == ENOENT ? result : checked(result, call);
}

// "." can never be renamed, and the kernel looks for a change of mount before it says so. A device number would miss a
// bind mount, and statx tells mounts apart only from Linux 5.8.
inline bool share_a_mount(const Descriptor& one, const Descriptor& other) {
  return renameat(one.get(), ".", other.get(), ".") == 0 || errno != EXDEV;
}

// Removes what a folder holds, following no link and entering no mount. Players that do so at once share the work,
// since each passes over what another has taken. `carry_on` is asked after each entry, and may end it early.
template <class CarryOn>
bool empty_folder(const Descriptor& folder, FolderReader& reader, bool keep_folders, CarryOn& carry_on,
                  unsigned depth = 0) {
  // A load that renames folders into each other could nest them until the stack ran out.
  constexpr unsigned kDeepest = 512;
  if (depth > kDeepest) throw Failure("removeTree", ELOOP);
  // Some filesystems skip entries when a folder changes while it is read.
  std::vector<std::string> names;
  reader.read(folder, [&](std::string_view name) {
    if (name != "." && name != "..") names.emplace_back(name);
    return true;
  });
  for (const std::string& name : names) {
    if (unlinkat(folder.get(), name.c_str(), 0) < 0 && errno != ENOENT) {
      if (errno != EISDIR) throw Failure("unlink", errno);
      const Descriptor inner(unless_gone(open_folder(folder.get(), name.c_str()), "open"));
      if (inner && !share_a_mount(inner, folder)) continue;
      if (inner && !empty_folder(inner, reader, keep_folders, carry_on, depth + 1)) return false;
      if (inner && !keep_folders) unless_gone(unlinkat(folder.get(), name.c_str(), AT_REMOVEDIR), "rmdir");
    }
    if (!carry_on()) return false;
  }
  return true;
}

}  // namespace iodyno::files
