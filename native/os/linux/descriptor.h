#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "os/linux/failure.h"

namespace iodyno {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  // Returns an invalid descriptor, with errno set, on failure.
  static Descriptor try_open(int directory, const std::string& path, int flags, mode_t mode = 0) {
    return Descriptor(retry_on_eintr([&] { return openat(directory, path.c_str(), flags | O_CLOEXEC, mode); }));
  }

  static Descriptor open(const std::string& path, int flags) {
    return try_open(AT_FDCWD, path, flags).or_throw("open");
  }

  // Creates the file if it is missing. `call` names a failure.
  static Descriptor open_to_append(const std::string& path, const char* call) {
    return try_open(AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT, 0644).or_throw(call);
  }

  Descriptor or_throw(const char* call) && {
    checked(fd_, call);
    return std::move(*this);
  }

  // A path to the open file itself, even if the file is unnamed or its name has been reused.
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(fd_); }
  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

  // The start of a /proc or /sys file; empty if it cannot be read.
  [[nodiscard]] std::string text() const {
    std::array<char, 4096> buffer{};
    const ssize_t length = fd_ < 0 ? 0 : read(fd_, buffer.data(), buffer.size());
    return {buffer.data(), length > 0 ? static_cast<size_t>(length) : 0};
  }

  // Writes at the file position. Returns -1, with errno set, on failure.
  [[nodiscard]] int write_all(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = retry_on_eintr([&] { return write(fd_, bytes.data(), bytes.size()); });
      if (written < 0) return -1;
      bytes.remove_prefix(static_cast<size_t>(written));
    }
    return 0;
  }

 private:
  int fd_ = -1;
};

inline std::string read_text(const std::string& path) { return Descriptor::try_open(AT_FDCWD, path, O_RDONLY).text(); }

}  // namespace iodyno
