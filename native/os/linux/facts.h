#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "os/linux/descriptor.h"

namespace iodyno {

// Properties of a target that Node cannot read, or could only read by blocking.
struct Facts {
  const char* kind = "other";  // "dir", "file", "device" or "other"
  std::string identity;        // equal for two paths to the same file or device
  std::string real_path;
  uint64_t size = 0;
  std::string device;  // major:minor of the device itself, or of the one that holds the filesystem
  uint64_t mount_id = 0;
  uint64_t capacity = 0;
  uint64_t free = 0;
  uint64_t filesystem_block = 0;
  int read_error = 0;                  // errno
  int write_error = 0;                 // errno
  std::optional<bool> direct;          // unknown for a directory without O_TMPFILE
  uint32_t direct_alignment = 0;       // 0 if the kernel does not report it
  uint32_t direct_read_alignment = 0;  // likewise
  uint32_t atomic_write_min = 0;       // 0 without RWF_ATOMIC
  uint32_t atomic_write_max = 0;
  bool compressed = false;
  bool encrypted = false;
};

// Read-only. For a directory, describes the files that would be created in it.
Facts read_facts(const Descriptor& target);

std::string read_identity(const Descriptor& target);
bool is_block_device(const Descriptor& target);

struct PathStatus {
  std::string_view kind = "missing";  // or "dangling", "file", "dir", "device", "character", "other"
  int error = 0;                      // errno, if stat failed with anything but ENOENT
  uint64_t size = 0;                  // of a regular file
  std::string identity{};
  std::string device{};  // as in Facts, but a character device gives its own number
};

// Follows symbolic links, and opens nothing.
PathStatus stat_path(const std::string& path);

// statx, or the part of its answer that fstatat has, where a kernel before 4.11 or a seccomp profile refuses statx.
long stat_extended(int at, const char* path, int flags, unsigned wanted, struct statx& status);

}  // namespace iodyno
